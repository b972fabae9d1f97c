"""Run times of kernels that index small stack objects, with and without the plugin."""

from bench.kernels import Toolchain, measure, show_speedups
from bench.options import Options
from bench.tools import BENCH, scratch

SOURCES = [BENCH / "scalarrepl" / name for name in ("kernels.c", "main.c")]
# Else a loop that merely moves can gain or lose a cycle, which here is a fifth of its time.
ALIGNED = ("-falign-functions=64", "-falign-loops=64")


def run(options: Options) -> None:
    for target in ("native", "x86-64-v3", "x86-64"):
        stock = Toolchain(("-O3", f"-march={target}", *ALIGNED))
        toolchains = {"clang": stock, "plugin": stock.with_plugin(options.plugin)}
        with scratch() as folder:
            builds = {name: each.build(SOURCES, folder / name) for name, each in toolchains.items()}
            timings = measure(builds, rounds=options.rounds)
        chosen = {case: times for case, times in timings.items() if options.selects(case)}
        show_speedups(f"Run time under -O3 -march={target}; results are identical", chosen)
