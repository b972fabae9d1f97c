"""Loop nests with and without the plugin: large, in cache, at powers of two, and tiny."""

from bench.nest_programs import EXACT, time_all
from bench.options import Options
from bench.table import Ratio, Table

SIZES = ("large", "cached", "power-of-two", "12", "4", "3")


def run(options: Options) -> None:
    # Where a tiny loop happens to lie in a cache line changes its time by up to a half.
    clang = EXACT.plus("-falign-functions=64", "-falign-loops=64")
    toolchains = {"clang": clang, "plugin": clang.with_plugin(options.plugin)}
    results = time_all(options, toolchains, *SIZES)
    table = Table("Speed over clang -O3 -ffp-contract=off, by size", "kernel", *SIZES)
    for case in results["large"]:
        rows = (results[size][case] for size in SIZES)
        table.add(case, *(Ratio(row["clang"] / row["plugin"]) for row in rows))
    table.show()
