"""Loop nests at large sizes under clang, Polly, gcc and the plugin, with every bit compared."""

from dataclasses import replace
from statistics import geometric_mean

from bench.kernels import Toolchain, show_speedups
from bench.nest_programs import EXACT, POLLY, POLLY_STRIPMINE, time_all
from bench.options import Options
from bench.table import Ratio, Table

OTHERS = ("Polly", "Polly stripmine", "gcc", "plugin")


def run(options: Options) -> None:
    toolchains = {
        "clang": EXACT,
        "Polly": EXACT.plus(*POLLY),
        "Polly stripmine": EXACT.plus(*POLLY_STRIPMINE),
        "gcc": replace(EXACT, gcc=True),
        "plugin": EXACT.with_plugin(options.plugin),
    }
    columns = (*OTHERS, "plugin over the better Polly")
    table = Table("Speed over clang -O3 -ffp-contract=off", "kernel", "clang", *columns)
    families: dict[str, list[list[Ratio]]] = {}
    for case, times in time_all(options, toolchains, "large")["large"].items():
        polly = min(times["Polly"], times["Polly stripmine"])
        ratios = [Ratio(times["clang"] / times[name]) for name in OTHERS]
        ratios.append(Ratio(polly / times["plugin"]))
        table.add(case, times["clang"], *ratios)
        families.setdefault(case.partition("/")[0], []).append(ratios)
    table.show()

    means = Table("The same, by family", "family", *columns)
    for family, rows in families.items():
        means.add(family, *(Ratio(geometric_mean(each)) for each in zip(*rows, strict=True)))
    means.show()

    fused = {"clang": Toolchain(), "plugin": Toolchain().with_plugin(options.plugin)}
    show_speedups("With clang's default contraction", time_all(options, fused, "large")["large"])
