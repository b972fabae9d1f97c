"""The compile time that the plugin and Polly add to each loop-nest kernel."""

from functools import partial

from bench.kernels import Toolchain
from bench.nest_programs import POLLY, POLLY_STRIPMINE, case_of, sources
from bench.options import Options
from bench.table import Seconds, Table
from bench.tools import in_turns, progress, scratch


def run(options: Options) -> None:
    clang = Toolchain()
    others = {
        "Polly adds": clang.plus(*POLLY),
        "Polly stripmine adds": clang.plus(*POLLY_STRIPMINE),
        "the plugin adds": clang.with_plugin(options.plugin),
    }
    table = Table("Processor time of clang -O3 -march=native", "kernel", "clang", *others)
    rows = []
    with scratch() as folder:
        for source in (each for each in sources(options) if each.suffix != ".rs"):
            progress(case_of(source))
            toolchains = {"clang": clang, **others}.items()
            jobs = {name: partial(each.compile, source, folder / "o") for name, each in toolchains}
            base, *rest = (min(times) for times in in_turns(jobs, options.rounds).values())
            rows.append([base, *(max(time - base, 0) for time in rest)])
            table.add(case_of(source), *map(Seconds, rows[-1]))
    if rows:
        table.add("all", *(Seconds(sum(column)) for column in zip(*rows, strict=True)))
    table.show()
