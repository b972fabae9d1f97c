"""One trial: programs, a pipeline, and the comparison of their results with a reference's."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from bench.tools import Arg, BenchError, execute, llvm
from fuzz import pipelines
from fuzz.generators import GENERATORS
from fuzz.program import source

INPUTS = Path(__file__).parent / "Inputs"
SOURCES = [*GENERATORS, "csmith", "stress"]
_C_FLAGS = [
    "-w",
    "-fno-strict-aliasing",
    "-ffp-contract=off",
    f"-I{INPUTS}",
    "-I/usr/include/csmith",
]
_UNDEFINED = "signed-integer-overflow,shift,integer-divide-by-zero,float-cast-overflow,vla-bound"
_CSMITH_FLAGS = ["--max-funcs", "4", "--max-block-depth", "4", "--no-volatile-pointers"]
_TIMEOUT = 120


@dataclass(frozen=True)
class Tools:
    plugin: Path
    harness: Path
    """The object file of Inputs/harness.c."""


@dataclass
class Outcome:
    programs: int = 0
    """Those that had a defined result to compare, or, from llvm-stress, that compiled."""
    rewrites: Counter[str] = field(default_factory=Counter)
    failure: str = ""
    culprits: list[str] = field(default_factory=list)
    """The programs whose results differ."""
    is_upstream: bool = False
    """Whether LLVM fails in the same way without our passes."""


@dataclass(frozen=True)
class Trial:
    """`seed` fixes the pipeline, and each of `members` one program.

    Programs from our own generators share a file, because starting the tools takes longer than
    compiling one of them.
    """

    generator: str
    seed: int
    members: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.generator}-{self.seed}"

    @property
    def pipeline(self) -> pipelines.Pipeline:
        return pipelines.choose(Random(str(self)), self.generator)

    def run(self, tools: Tools, folder: Path) -> Outcome:
        """Leaves input.ll, output.bc and the programs' outputs in `folder`."""
        outcome = Outcome()
        module = self.write(folder)
        expected = self.reference(tools, folder)
        if expected is None:
            return outcome
        try:
            remarks = folder / "remarks.yaml"
            flags = [f"-pass-remarks-output={remarks}", "-pass-remarks-filter=rust-"]
            actual = self.results(tools, self.optimise(tools, module, folder, *flags), folder)
        except BenchError as error:
            outcome.failure = str(error)
        else:
            done = re.findall(r"!Passed\nPass: +(\S+)\nName: +(\S+)", remarks.read_text())
            outcome.rewrites.update(" ".join(each) for each in done)
            wrong = sorted(set(expected.splitlines()) - set(actual.splitlines()))
            outcome.culprits = list(dict.fromkeys(line.split()[0] for line in wrong))
            if wrong:
                outcome.failure = f"wrong result, where the reference has: {wrong[0]}"
        defined = {line.split()[0] for line in expected.splitlines() if "undefined" not in line}
        outcome.programs = len(defined) if self.generator in GENERATORS else 1
        if outcome.failure:
            outcome.is_upstream = self.stock_results(tools, module, folder) != expected
        return outcome

    def write(self, folder: Path) -> Path:
        module, program = folder / "input.ll", folder / "program.c"
        if self.generator == "stress":
            execute(llvm("llvm-stress"), f"-seed={self.seed}", "-size=300", "-o", module)
            return module
        if self.generator == "csmith":
            execute("csmith", "--seed", str(self.seed), *_CSMITH_FLAGS, "-o", program, cwd=folder)
        else:
            names = (f"{self}-{member}" for member in self.members)
            generate = GENERATORS[self.generator]
            program.write_text(source({name: generate(Random(name)) for name in names}))
        unoptimised = ["-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"]
        flags = [*_C_FLAGS, *self.pipeline.clang_flags, *unoptimised]
        execute(llvm("clang"), *flags, program, "-o", module)
        return module

    def reference(self, tools: Tools, folder: Path) -> str | None:
        """What the unoptimised program prints, or `None` if it runs for too long."""
        if self.generator == "stress":
            return ""
        traps = [f"-fsanitize={_UNDEFINED}", f"-fsanitize-trap={_UNDEFINED}"]
        flags = [*_C_FLAGS, *(traps if self.generator in GENERATORS else [])]
        executable = self.link(tools, folder, *flags, folder / "program.c")
        try:
            expected = execute(executable, timeout=2 if self.generator == "csmith" else 60).stdout
        except BenchError:
            return None
        (folder / "expected.txt").write_text(expected)
        return expected

    def optimise(self, tools: Tools, module: Path, folder: Path, *flags: Arg) -> Path:
        output = folder / "output.bc"
        ours = [f"-load-pass-plugin={tools.plugin}", f"-passes={self.pipeline.text}"]
        command = [*ours, *self.pipeline.options, *flags, module, "-o", output]
        execute(llvm("opt"), *command, timeout=_TIMEOUT)
        return output

    def stock_results(self, tools: Tools, module: Path, folder: Path) -> str | None:
        try:
            output = folder / "stock.bc"
            execute(llvm("opt"), f"-passes={self.pipeline.stock}", module, "-o", output)
            return self.results(tools, output, folder)
        except BenchError:
            return None

    def results(self, tools: Tools, module: Path, folder: Path) -> str:
        if self.generator == "stress":
            return ""
        # The optimising back end is what acts on flags and alignments, but it takes longer.
        level = "-O1" if self.pipeline.text.startswith("default") or self.seed % 4 == 0 else "-O0"
        executable = self.link(tools, folder, level, "-Xclang", "-disable-llvm-passes", module)
        return execute(executable, folder / "expected.txt", timeout=_TIMEOUT).stdout

    def link(self, tools: Tools, folder: Path, *inputs: Arg) -> Path:
        harness = [tools.harness] if self.generator in GENERATORS else []
        executable = folder / "program"
        linking = ["-fuse-ld=lld", "-lm", "-o", str(executable)]
        execute(llvm("clang"), "-w", *inputs, *harness, *linking, timeout=_TIMEOUT)
        return executable


def build_harness(folder: Path) -> Path:
    harness = folder / "harness.o"
    flags = ["-O2", "-w", "-fno-strict-aliasing", "-c"]
    execute(llvm("clang"), *flags, INPUTS / "harness.c", "-o", harness)
    return harness
