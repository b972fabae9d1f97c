"""Machine instructions in unrolled strided kernels after rust-slsr and slsr, on five back ends."""

import re
from itertools import product
from statistics import geometric_mean

from bench.options import Options
from bench.passes import opt
from bench.table import Change, Table
from bench.tools import BENCH, execute, llvm, progress, scratch

KERNELS = BENCH / "slsr" / "strided.c"
INDEX_TYPES = ("int", "long")

_FUNCTION = re.compile(r"-- Begin function (\w+)(.*?)-- End function", re.DOTALL)
# Labels and PTX's declarations start a line or have a dot first; PTX's guards start with `@`.
_INSTRUCTION = re.compile(r"^\t[a-z@]", re.MULTILINE)

BACK_ENDS = {
    "NVPTX": ("--target=nvptx64-nvidia-cuda", "-march=sm_80", "--cuda-feature=+ptx80"),
    "AMDGPU": ("--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib"),
    "x86-64": ("--target=x86_64-linux-gnu",),
    "AArch64": ("--target=aarch64-linux-gnu",),
    "RISC-V": ("--target=riscv64-linux-gnu",),
}

Counts = dict[str, dict[str, int]]
"""Instructions by kernel, and then by back end."""


def count(options: Options, pipeline: str, *flags: str) -> Counts:
    """What `llc` emits for the kernels after `clang -O2` with `flags`, and then `pipeline`."""
    counts: Counts = {}
    with scratch() as folder:
        emitted, reduced = folder / "emitted.bc", folder / "reduced.bc"
        for (back_end, target), index in product(BACK_ENDS.items(), INDEX_TYPES):
            clang = ["-O2", f"-DINDEX={index}", "-c", "-emit-llvm", *target, *flags]
            execute(llvm("clang"), *clang, KERNELS, "-o", emitted)
            opt(options, pipeline, emitted, "-o", reduced)
            assembly = execute(llvm("llc"), "-O2", reduced, "-o", "-").stdout
            for kernel, body in _FUNCTION.findall(assembly):
                if options.selects(kernel):
                    row = counts.setdefault(f"{kernel}, {index}", {})
                    row[back_end] = len(_INSTRUCTION.findall(body))
    return counts


def compare(title: str, old: Counts, new: Counts) -> None:
    absolute = Table(f"Instructions after slsr / {title}", "kernel", *BACK_ENDS)
    relative = Table(f"Change from slsr to {title}", "kernel", *BACK_ENDS, "all")
    for kernel in sorted(old):
        pairs = [(old[kernel][each], new[kernel][each]) for each in BACK_ENDS]
        changes = [Change(after / before) for before, after in pairs]
        absolute.add(kernel, *(f"{before} / {after}" for before, after in pairs))
        relative.add(kernel, *changes, Change(geometric_mean(changes)))
    absolute.show()
    relative.show()


def run(options: Options) -> None:
    progress("slsr")
    # Upstream's pass leaves the values that it replaces for a later pass to delete.
    upstream = count(options, "slsr,dce")
    progress("rust-slsr")
    compare("rust-slsr, on stock -O2 IR", upstream, count(options, "rust-slsr"))
    progress("the plugin in clang")
    plugin = f"-fpass-plugin={options.plugin}"
    compare("clang -O2 with the plugin", upstream, count(options, "verify", plugin))
