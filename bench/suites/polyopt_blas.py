"""A plain triple-loop product with the plugin, against single-threaded OpenBLAS."""

import os
import sys
from pathlib import Path

from bench.cache import cached
from bench.kernels import Toolchain, link, measure
from bench.options import Options
from bench.table import Ratio, Table
from bench.tools import BENCH, execute, scratch

# SciPy's build is current, and has the kernels for all processors.
OPENBLAS = "scipy-openblas32==0.3.34.481.8"
SIZES = ("200", "500", "1000", "2000")


def install(folder: Path) -> None:
    execute(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder, OPENBLAS)


def run(options: Options) -> None:
    library = next(cached(OPENBLAS, install).glob("*/lib/libscipy_openblas*.so"))
    source = BENCH / "polyopt/product.c"
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Under a hypervisor it may not recognise the processor, and settle for 256-bit vectors.
    if "avx512vl" in Path("/proc/cpuinfo").read_text().split():
        os.environ["OPENBLAS_CORETYPE"] = "SkylakeX"
    with scratch() as folder:
        Toolchain().plus("-DOPENBLAS").compile(source, theirs := folder / "blas.o")
        builds = {
            "OpenBLAS": link([theirs, library, f"-Wl,-rpath,{library.parent}"], folder / "blas"),
            "plugin": Toolchain().with_plugin(options.plugin).build([source], folder / "ours"),
        }
        timings = measure(builds, *SIZES, rounds=2 * options.rounds, unchecked=["OpenBLAS"])
    table = Table("Double-precision products, in GFLOP/s", "n", *builds, "share")
    for size, times in timings.items():
        rates = (2 * int(size) ** 3 / time / 1e9 for time in times.values())
        table.add(size, *rates, Ratio(times["OpenBLAS"] / times["plugin"]))
    table.show()
