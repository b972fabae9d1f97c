"""Run time of loops that divide, wrap, clamp or check, with the plugin and without."""

from dataclasses import replace

from bench.kernels import Toolchain, link, measure
from bench.options import Options
from bench.table import Ratio, Table
from bench.tools import BENCH, progress, scratch

FOLDER = BENCH / "indvars"
KERNELS = [FOLDER / f"kernels.{suffix}" for suffix in ("c", "cpp", "rs")]
SIZES = [(4000, period) for period in (1000, 100, 20, 3)] + [(100, 1000), (20, 3), (4, 3), (1, 3)]
"""Trip counts, each with a period."""


def run(options: Options) -> None:
    # Otherwise the place where a loop happens to land can change its speed by a quarter.
    stock = Toolchain().plus("-falign-functions=64")
    stock = replace(stock, rust_flags=(*stock.rust_flags, "-Cllvm-args=-align-all-functions=6"))
    with scratch() as folder:
        driver = folder / "driver.o"
        stock.plus("-O1", "-DMEASURE_SECONDS=0.005").compile(FOLDER / "driver.cpp", driver)
        builds = {}
        for name, toolchain in (("stock", stock), ("plugin", stock.with_plugin(options.plugin))):
            progress(name)
            objects = [folder / f"{name}{source.suffix}.o" for source in KERNELS]
            for source, output in zip(KERNELS, objects, strict=True):
                toolchain.compile(source, output)
            builds[name] = link([driver, *objects], folder / name)
        numbers = [str(number) for size in SIZES for number in size]
        timings = measure(builds, *numbers, rounds=options.rounds)

    title = "Speed over -O3 -march=native, by trip count / period"
    table = Table(title, "kernel", "stock, first size", *(f"{n} / {period}" for n, period in SIZES))
    for kernel in filter(options.selects, dict.fromkeys(case.split()[0] for case in timings)):
        row = [timings[f"{kernel} {n} {period}"] for n, period in SIZES]
        table.add(kernel, row[0]["stock"], *(Ratio(each["stock"] / each["plugin"]) for each in row))
    table.show()
