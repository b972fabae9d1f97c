"""Private memory left in OpenCL kernels that index small arrays, on NVPTX and AMDGPU."""

import re
from dataclasses import dataclass

from bench.options import Options
from bench.suites.slsr_code import BACK_ENDS
from bench.table import Table
from bench.tools import BENCH, execute, llvm

KERNELS = BENCH / "scalarrepl" / "private.cl"

_BODY = "__clang_ocl_kern_imp_"
_INSTRUCTION = re.compile(r"^\t[a-z@]", re.MULTILINE)
_MEMORY = {
    "NVPTX": {"local": re.compile(r"__local_depot\d+\[(\d+)\]")},
    # AMDGPU's back end moves some arrays to the work-group's memory, which limits occupancy.
    "AMDGPU": {
        "scratch": re.compile(r"; ScratchSize: (\d+)"),
        "LDS": re.compile(r"; LDSByteSize: (\d+)"),
        "VGPRs": re.compile(r"; NumVgprs: (\d+)"),
    },
}


@dataclass(frozen=True)
class Kernel:
    figures: list[int]
    instructions: int


def compile_kernels(back_end: str, *flags: str) -> dict[str, Kernel]:
    names = re.findall(r"^kernel void (\w+)", KERNELS.read_text(), re.MULTILINE)
    target = ("-nogpulib", *BACK_ENDS[back_end])
    assembly = execute(llvm("clang"), "-O3", "-S", *target, *flags, KERNELS, "-o", "-").stdout
    kernels = {}
    for text in assembly.split("-- Begin function ")[1:]:
        # NVPTX keeps a kernel's body in a function of its own, which comes after the kernel.
        name = text.split()[0].removeprefix(_BODY if back_end == "NVPTX" else "")
        if name in names:
            figures = [sum(map(int, each.findall(text))) for each in _MEMORY[back_end].values()]
            kernels[name] = Kernel(figures, len(_INSTRUCTION.findall(text)))
    return kernels


def run(options: Options) -> None:
    for back_end, figures in _MEMORY.items():
        stock = compile_kernels(back_end)
        ours = compile_kernels(back_end, f"-fpass-plugin={options.plugin}")
        title = f"{back_end}, clang -O3 without / with the plugin; memory in bytes"
        table = Table(title, "kernel", *figures, "instructions")
        for name in filter(options.selects, stock):
            old, new = ([*each[name].figures, each[name].instructions] for each in (stock, ours))
            table.add(name, *(f"{one} / {other}" for one, other in zip(old, new, strict=True)))
        table.show()
