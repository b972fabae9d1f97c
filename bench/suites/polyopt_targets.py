"""Loop nests with and without the plugin at -O2, on baseline x86-64 and on AVX2."""

from bench.kernels import Toolchain
from bench.nest_programs import time_all
from bench.options import Options
from bench.table import Ratio, Table

TARGETS = {"-O2": (2, "native"), "x86-64": (3, "x86-64"), "AVX2": (3, "x86-64-v3")}


def run(options: Options) -> None:
    rows: dict[str, list[Ratio]] = {}
    for level, cpu in TARGETS.values():
        flags = (f"-O{level}", f"-march={cpu}", "-ffp-contract=off")
        clang = Toolchain(flags, (f"-Copt-level={level}", f"-Ctarget-cpu={cpu}"))
        toolchains = {"clang": clang, "plugin": clang.with_plugin(options.plugin)}
        for case, times in time_all(options, toolchains, "large")["large"].items():
            rows.setdefault(case, []).append(Ratio(times["clang"] / times["plugin"]))
    table = Table("Speed over clang with the same flags", "kernel", *TARGETS)
    for case, ratios in rows.items():
        table.add(case, *ratios)
    table.show()
