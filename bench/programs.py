"""The real programs: their sources at pinned versions, and their IR at three stages."""

import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from bench.cache import cached, crate
from bench.tools import BENCH, Arg, execute, llvm, scratch


class Stage(Enum):
    """How far a program's IR has come."""

    FRONTEND = "frontend"
    """As the front end emits it for -O2, before any pass."""
    INLINED = "inlined"
    """After inlining, before any `sroa`."""
    O2 = "O2"
    """After `default<O2>`."""


_PIPELINES = {Stage.INLINED: "always-inline,cgscc(inline),globaldce", Stage.O2: "default<O2>"}


@dataclass(frozen=True)
class Program:
    """A library from crates.io, and the workload in `bench/workloads` that drives it."""

    name: str
    package: str
    version: str
    patterns: tuple[str, ...]
    """Globs of its source files, from the package's root."""
    workload: str
    flags: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    skip: str = "$^"
    """A regular expression for the names of files that are not part of the library."""

    @property
    def root(self) -> Path:
        return crate(self.package, self.version)

    @property
    def sources(self) -> list[Path]:
        paths = (path for pattern in self.patterns for path in sorted(self.root.glob(pattern)))
        return [path for path in paths if not re.search(self.skip, path.name)]

    @property
    def driver(self) -> Path:
        return BENCH / "workloads" / self.workload

    @property
    def crate_name(self) -> str:
        return self.package.replace("-", "_")

    @property
    def is_rust(self) -> bool:
        return self.driver.suffix == ".rs"

    @property
    def compiler(self) -> list[Arg]:
        """The command that compiles one of its sources, less the level and the files."""
        if self.is_rust:
            library = ["--crate-type=rlib", f"--crate-name={self.crate_name}", "--cap-lints=allow"]
            return ["rustc", *library, "-Ccodegen-units=1", *self.flags]
        clang = llvm("clang++" if self.driver.suffix == ".cpp" else "clang")
        return [clang, "-w", *(f"-I{self.root / each}" for each in self.includes), *self.flags]

    def ir(self, stage: Stage) -> Path:
        """The whole library as one bitcode file."""

        def make(output: Path) -> None:
            if stage is Stage.FRONTEND:
                self._emit(output)
            else:
                passes = f"-passes={_PIPELINES[stage]}"
                execute(llvm("opt"), passes, self.ir(Stage.FRONTEND), "-o", output)

        return cached(f"ir/{self.name}-{self.version}.{stage.value}.bc", make)

    def _emit(self, output: Path) -> None:
        if self.is_rust:
            flags = ["-Copt-level=2", "--emit=llvm-bc", "-Cno-prepopulate-passes"]
        else:
            flags = ["-O2", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"]
        with scratch() as folder:
            parts = {source: folder / f"{source.stem}.bc" for source in self.sources}
            for source, part in parts.items():
                execute(*self.compiler, *flags, source, "-o", part)
            execute(llvm("llvm-link"), *parts.values(), "-o", output)


SQLITE = Program(
    "sqlite", "libsqlite3-sys", "0.41.0", ("sqlite3/sqlite3.c",), "sqlite.c", includes=("sqlite3",)
)
ZSTD = Program(
    "zstd",
    "zstd-sys",
    "2.2.1",
    ("zstd/lib/common/*.c", "zstd/lib/compress/*.c", "zstd/lib/decompress/*.c"),
    "zstd.c",
    flags=("-DZSTD_DISABLE_ASM",),
    includes=("zstd/lib",),
)
ADA = Program(
    "ada",
    "ada-url",
    "4.0.0",
    ("deps/ada.cpp",),
    "ada.cpp",
    flags=("-std=c++20",),
    includes=("deps",),
)
REGEX_SYNTAX = Program(
    "regex-syntax",
    "regex-syntax",
    "0.8.12",
    ("src/lib.rs",),
    "regex_syntax.rs",
    flags=("--edition=2021", '--cfg=feature="std"'),
)

PROGRAMS = (SQLITE, ZSTD, ADA, REGEX_SYNTAX)
"""Ordinary, non-numeric code: a database and a compressor in C, parsers in C++ and Rust."""

# Its headers come from libgsl-dev, because only its own build puts them in one folder.
GSL = Program(
    "gsl-cblas",
    "gsl_rust",
    "0.7.4",
    ("gsl/cblas/[ds]*.c",),
    "cblas.c",
)
OPUS = Program(
    "opus",
    "opusic-sys",
    "0.7.9",
    ("opus/celt/*.c", "opus/silk/*.c", "opus/silk/float/*.c", "opus/src/*.c"),
    "opus.c",
    flags=("-DOPUS_BUILD", "-DVAR_ARRAYS", "-DHAVE_LRINTF"),
    includes=("opus/include", "opus/celt", "opus/silk", "opus/silk/float"),
    skip="demo|compare|mini_kfft",
)

LIBRARIES = (GSL, OPUS)
"""Numeric code: the GNU Scientific Library's BLAS, and the Opus codec in its portable C."""
