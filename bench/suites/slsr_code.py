"""Machine instructions in unrolled strided kernels after rust-slsr and slsr, on five back ends."""

import re
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from bench.options import Options
from bench.passes import opt
from bench.table import Change, Table
from bench.tools import BENCH, execute, llvm, progress, scratch

KERNELS = BENCH / "slsr" / "strided.c"
INDEX_TYPES = ("int", "long")
PEER, OURS = "slsr", "rust-slsr"

_FUNCTION = re.compile(r"-- Begin function (\w+)(.*?)-- End function", re.DOTALL)
# Labels and PTX's declarations start a line or have a dot first; PTX's guards start with `@`.
_INSTRUCTION = re.compile(r"^\t[a-z@]", re.MULTILINE)


@dataclass(frozen=True)
class BackEnd:
    name: str
    flags: tuple[str, ...]

    def emit(self, index: str, module: Path) -> None:
        """Writes the kernels' IR as stock -O2 leaves it."""
        flags = ["-O2", f"-DINDEX={index}", "-c", "-emit-llvm", *self.flags]
        execute(llvm("clang"), *flags, KERNELS, "-o", module)


BACK_ENDS = (
    BackEnd("NVPTX", ("--target=nvptx64-nvidia-cuda", "-march=sm_80", "--cuda-feature=+ptx80")),
    BackEnd("AMDGPU", ("--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib")),
    BackEnd("x86-64", ("--target=x86_64-linux-gnu",)),
    BackEnd("AArch64", ("--target=aarch64-linux-gnu",)),
    BackEnd("RISC-V", ("--target=riscv64-linux-gnu",)),
)


def instruction_counts(options: Options, pipeline: str, module: Path) -> dict[str, int]:
    """How many instructions `llc` emits for each function after `pipeline`."""
    reduced = module.with_suffix(".reduced.bc")
    # Upstream's pass leaves the values that it replaces for a later pass to delete.
    opt(options, f"{pipeline},dce", module, "-o", reduced)
    assembly = execute(llvm("llc"), "-O2", reduced, "-o", "-").stdout
    return {name: len(_INSTRUCTION.findall(body)) for name, body in _FUNCTION.findall(assembly)}


def run(options: Options) -> None:
    counts: dict[str, list[tuple[int, int]]] = {}
    with scratch() as folder:
        module = folder / "kernels.bc"
        for back_end in BACK_ENDS:
            progress(back_end.name)
            for index in INDEX_TYPES:
                back_end.emit(index, module)
                old, new = (instruction_counts(options, each, module) for each in (PEER, OURS))
                for kernel in filter(options.selects, old):
                    counts.setdefault(f"{kernel}, {index}", []).append((old[kernel], new[kernel]))

    names = [back_end.name for back_end in BACK_ENDS]
    absolute = Table(f"Instructions after {PEER} / after {OURS}", "kernel", *names)
    relative = Table(f"Change from {PEER} to {OURS}", "kernel", *names, "all")
    for kernel, pairs in sorted(counts.items()):
        changes = [Change(new / old) for old, new in pairs]
        absolute.add(kernel, *(f"{old} / {new}" for old, new in pairs))
        relative.add(kernel, *changes, Change(geometric_mean(changes)))
    absolute.show()
    relative.show()
