"""One trial: programs, a pipeline, and the comparison of their results with a reference's."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from bench.tools import Arg, BenchError, execute, llvm
from fuzz import pipelines, rewrites, targets
from fuzz.generators import GENERATORS
from fuzz.program import source

INPUTS = Path(__file__).parent / "Inputs"
SOURCES = [*GENERATORS, "csmith", "stress"]
DEBUG_INFO_MATTERS = "the code is not the same after -strip-debug"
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
    harnesses: Path
    """A folder with the object file of Inputs/harness.c for each target."""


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
    def target(self) -> targets.Target:
        return targets.choose(Random(f"target of {self}"))

    @property
    def pipeline(self) -> pipelines.Pipeline:
        return pipelines.choose(Random(str(self)), self.generator, self.target)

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
        elif "-g" in self.pipeline.clang_flags and debug_info_matters(
            self.opt(tools), module, folder
        ):
            outcome.failure = DEBUG_INFO_MATTERS
            outcome.is_upstream = debug_info_matters(self.stock_opt(), module, folder)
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
        flags = [*_C_FLAGS, *self.target.flags, *self.pipeline.clang_flags, *unoptimised]
        execute(llvm("clang"), *flags, program, "-o", module)
        if self.generator == "objects":
            # Few cost models have scalable vectors, so no pass that asks one may follow.
            scalable = re.findall(r"rust-\w+", self.pipeline.text) == ["rust-sroa"]
            module.write_text(rewrites.retype_moves(module.read_text(), self.seed, scalable))
        return module

    def reference(self, tools: Tools, folder: Path) -> str | None:
        """What the unoptimised program prints, or `None` if it runs for too long."""
        if self.generator == "stress":
            return ""
        undefined = _UNDEFINED + ",pointer-overflow" * (self.target.name == "i686")
        traps = [f"-fsanitize={undefined}", f"-fsanitize-trap={undefined}"]
        flags = [*_C_FLAGS, *(traps if self.generator in GENERATORS else [])]
        program = self.link(tools, folder, *flags, folder / "program.c")
        try:
            expected = execute(*program, timeout=2 if self.generator == "csmith" else 60).stdout
        except BenchError:
            return None
        (folder / "expected.txt").write_text(expected)
        return expected

    def opt(self, tools: Tools) -> list[str]:
        ours = [f"-load-pass-plugin={tools.plugin}", f"-passes={self.pipeline.text}"]
        return [str(llvm("opt")), *ours, *self.pipeline.options]

    def stock_opt(self) -> list[str]:
        return [str(llvm("opt")), f"-passes={self.pipeline.stock}"]

    def optimise(self, tools: Tools, module: Path, folder: Path, *flags: Arg) -> Path:
        output = folder / "output.bc"
        execute(*self.opt(tools), *flags, module, "-o", output, timeout=_TIMEOUT)
        return output

    def stock_results(self, tools: Tools, module: Path, folder: Path) -> str | None:
        try:
            output = folder / "stock.bc"
            execute(*self.stock_opt(), module, "-o", output)
            return self.results(tools, output, folder)
        except BenchError:
            return None

    def results(self, tools: Tools, module: Path, folder: Path) -> str:
        if self.generator == "stress":
            return ""
        # The optimising back end is what acts on flags and alignments, but it takes longer.
        level = "-O1" if self.pipeline.text.startswith("default") or self.seed % 4 == 0 else "-O0"
        text = rewrites.fix_vectors(execute(llvm("opt"), "-S", "-disable-verify", module).stdout)
        runnable = folder / "runnable.ll"
        runnable.write_text(rewrites.expose_poison(text) if level == "-O0" else text)
        program = self.link(tools, folder, level, "-Xclang", "-disable-llvm-passes", runnable)
        return execute(*program, folder / "expected.txt", timeout=_TIMEOUT).stdout

    def link(self, tools: Tools, folder: Path, *inputs: Arg) -> list[Arg]:
        """Gives the command that runs the program."""
        harness = [tools.harnesses / f"{self.target.name}.o"] * (self.generator in GENERATORS)
        executable = folder / "program"
        linking = [*self.target.flags, "-fuse-ld=lld", "-lm", "-o", str(executable)]
        execute(llvm("clang"), "-w", *inputs, *harness, *linking, timeout=_TIMEOUT)
        return [*self.target.runner, executable]


def debug_info_matters(opt: list[str], module: Path, folder: Path) -> bool:
    """Whether the instructions differ without it. That also shows two runs to be alike."""

    def code(*flags: str) -> str:
        output = folder / "twin.bc"
        execute(*opt, *flags, module, "-o", output, timeout=_TIMEOUT)
        text = execute(llvm("opt"), "-passes=strip", "-S", output).stdout
        return re.sub(r", ![\w.]+ !\d+| *;.*|^!.*\n", "", text, flags=re.MULTILINE).strip()

    return code() != code("-strip-debug")


def build_harnesses(folder: Path) -> Path:
    for name, target in targets.TARGETS.items():
        flags = [*target.flags, "-O2", "-w", "-fno-strict-aliasing", "-c"]
        execute(llvm("clang"), *flags, INPUTS / "harness.c", "-o", folder / f"{name}.o")
    return folder
