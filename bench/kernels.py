"""Building programs several ways, and timing them with their results compared.

A timed program prints one line for each case: `NAME SECONDS CHECKSUM`. `include/measure.h` does
that for C and C++. Rust kernels are `extern "C"` functions that a C or C++ driver calls.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bench.table import Ratio, Seconds, Table
from bench.tools import BENCH, Arg, BenchError, execute, in_turns, llvm

Timings = dict[str, dict[str, Seconds]]
"""The fastest time of each case, by case and then by build."""


@dataclass(frozen=True)
class Toolchain:
    """One way to compile."""

    flags: tuple[str, ...] = ("-O3", "-march=native")
    rust_flags: tuple[str, ...] = ("-Copt-level=3", "-Ctarget-cpu=native")
    gcc: bool = False

    def plus(self, *flags: str) -> "Toolchain":
        return replace(self, flags=(*self.flags, *flags))

    def with_plugin(self, plugin: Path) -> "Toolchain":
        rust_flags = (*self.rust_flags, f"-Zllvm-plugins={plugin}")
        return replace(self.plus(f"-fpass-plugin={plugin}"), rust_flags=rust_flags)

    def compile(self, source: Path, output: Path) -> Seconds:
        """Compiles C or C++ to an object, or Rust to a static library. Gives the time it took."""
        command: list[Arg]
        if source.suffix == ".rs":
            library = ["--edition=2021", "--crate-type=staticlib", "--crate-name=kernels"]
            command = ["rustc", *library, "-Ccodegen-units=1", *self.rust_flags]
        else:
            gnu, clang = ("g++", "clang++") if source.suffix == ".cpp" else ("gcc", "clang")
            command = [gnu if self.gcc else llvm(clang), "-c", "-I", BENCH / "include", *self.flags]
        return Seconds(execute(*command, source, "-o", output, env=UNSTABLE_RUSTC).seconds)

    def build(self, sources: Sequence[Path], executable: Path) -> Path:
        """Compiles each source on its own, and links them."""
        objects = [Path(f"{executable}.{index}.o") for index in range(len(sources))]
        for source, output in zip(sources, objects, strict=True):
            self.compile(source, output)
        return link(objects, executable)


UNSTABLE_RUSTC = {"RUSTC_BOOTSTRAP": "1"}
"""The environment in which a stable rustc takes `-Zllvm-plugins`."""


def link(inputs: Sequence[Arg], executable: Path) -> Path:
    execute(llvm("clang++"), "-fuse-ld=lld", *inputs, "-o", executable)
    return executable


def measure(
    builds: Mapping[str, Path], *arguments: Arg, rounds: int, unchecked: Collection[str] = ()
) -> Timings:
    """Runs the builds in turn. Each checksum must equal the first build's, unless `unchecked`."""
    jobs = {name: partial(execute, executable, *arguments) for name, executable in builds.items()}
    timings: Timings = {}
    expected: dict[str, str] = {}
    for build, runs in in_turns(jobs, rounds).items():
        for line in (line for run in runs for line in run.stdout.splitlines()):
            case, seconds, checksum = line.rsplit(maxsplit=2)
            if build not in unchecked and expected.setdefault(case, checksum) != checksum:
                raise BenchError(f"{case}: {build} computes {checksum}, not {expected[case]}")
            times = timings.setdefault(case, {})
            time = Seconds(seconds)
            times[build] = min(times.get(build, time), time)
    for case, times in timings.items():
        if missing := builds.keys() - times.keys():
            raise BenchError(f"{case}: no result from {', '.join(sorted(missing))}")
    return timings


def show_speedups(title: str, timings: Timings) -> None:
    """Prints each case's times, and the speed of each build over the first."""
    if not timings:
        return
    base, *others = builds = list(next(iter(timings.values())))
    table = Table(title, "case", *builds, *(f"{build} speed-up" for build in others))
    for case, times in timings.items():
        table.add(case, *times.values(), *(Ratio(times[base] / times[each]) for each in others))
    table.show()
