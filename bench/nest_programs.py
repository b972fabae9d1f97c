"""The loop-nest kernels in `bench/nests`, built into one program for each toolchain."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from bench.cache import cached, digest
from bench.kernels import Timings, Toolchain, link, measure
from bench.options import Options
from bench.passes import default_pipeline
from bench.tools import BENCH, execute, llvm, progress, scratch

NESTS = BENCH / "nests"

EXACT = Toolchain().plus("-ffp-contract=off")
POLLY = ("-mllvm", "-polly")
POLLY_STRIPMINE = (*POLLY, "-mllvm", "-polly-vectorizer=stripmine")


def sources(options: Options) -> list[Path]:
    """The files of the kernels whose `FAMILY/NAME` is selected."""
    return [each for each in sorted(NESTS.glob("*/*")) if options.selects(case_of(each))]


def case_of(source: Path) -> str:
    return f"{source.parent.name}/{source.stem}"


def before_vectoriser(source: Path, level: str, *flags: str) -> str:
    """The IR of a source as it reaches the passes on loop nests in `default<level>`."""
    if source.suffix == ".rs":
        emit = ["rustc", "--edition=2021", "--crate-type=lib", f"-Copt-level={level[1]}"]
        emit += ["-Ccodegen-units=1", "-Cno-prepopulate-passes", "--emit=llvm-ir"]
    else:
        emit = [str(llvm("clang")), f"-{level}", f"-I{BENCH / 'include'}", "-S", "-emit-llvm"]
        emit += ["-fno-discard-value-names", "-Xclang", "-disable-llvm-passes"]
    with scratch() as folder:
        execute(*emit, *flags, source, "-o", early := folder / "early.ll")
        inlining = ["-inline-threshold=250"] * (level == "O3")
        return execute(llvm("opt"), _first_half(level), *inlining, "-S", early).stdout


@cache
def _first_half(level: str) -> str:
    last = "lower-constant-intrinsics"
    return f"-passes={default_pipeline(level, {}).partition(last)[0]}{last},loop-simplify)"


def compiled(toolchain: Toolchain, source: Path, folder: Path) -> Path:
    """An object file. Those of the plugin's peers are kept, because Polly takes minutes."""
    if any(flag.startswith("-fpass-plugin") for flag in toolchain.flags):
        toolchain.compile(source, output := folder / f"{source.name}.o")
        return output
    inputs = [source, *sorted((BENCH / "include").iterdir())]
    version = str(llvm("clang").stat().st_mtime_ns)
    key = digest(repr(toolchain), version, *(each.read_bytes() for each in inputs))
    return cached(f"nests/{source.name}-{key}.o", lambda out: toolchain.compile(source, out))


def time_all(
    options: Options, toolchains: Mapping[str, Toolchain], *sizes: str
) -> dict[str, Timings]:
    """The times at each size. Every output bit must be as in the first toolchain's."""
    kernels = sources(options)
    cases = {each.stem: case_of(each) for each in kernels}
    with scratch() as folder:
        builds = {}
        for index, (name, toolchain) in enumerate(toolchains.items()):
            progress(f"building with {name}")
            objects = [compiled(toolchain, each, folder) for each in kernels]
            driver = compiled(Toolchain(flags=("-O2",)), NESTS / "driver.c", folder)
            builds[name] = link([driver, *objects], folder / str(index))
        # gcc 12 fuses the arithmetic of complex products despite -ffp-contract=off.
        unchecked = [name for name, toolchain in toolchains.items() if toolchain.gcc]
        results = {}
        for size in sizes:
            progress(f"timing at size {size}")
            times = measure(builds, size, rounds=options.rounds, unchecked=unchecked)
            results[size] = {cases[name]: row for name, row in times.items()}
    return results
