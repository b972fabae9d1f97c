"""The allocas that rust-sroa and sroa leave in the real programs, and the instructions."""

from bench.options import Options
from bench.passes import opt, statistics
from bench.programs import PROGRAMS, Stage
from bench.table import Change, Table
from bench.tools import progress, scratch

_INSTCOMBINE = "instcombine<no-verify-fixpoint>"


def run(options: Options) -> None:
    counts = ("allocas, sroa", "ours", "with exact-copies", "instructions, sroa", "ours")
    title = "Allocas after the pass, and instructions after instcombine too"
    table = Table(title, "program", "IR", *counts, "change")
    for stage in (Stage.FRONTEND, Stage.INLINED):
        for program in filter(lambda each: options.selects(each.name), PROGRAMS):
            progress(f"{program.name}, {stage.value}")
            allocas, totals = [], []
            for name in ("sroa", "rust-sroa"):
                with scratch() as folder:
                    split, combined = folder / "split.bc", folder / "combined.bc"
                    opt(options, name, program.ir(stage), "-o", split)
                    opt(options, _INSTCOMBINE, split, "-o", combined)
                    allocas.append(statistics(split)["alloca"])
                    totals.append(statistics(combined)["total"])
            with scratch() as folder:
                opt(
                    options, "rust-sroa<exact-copies>", program.ir(stage), "-o", folder / "exact.bc"
                )
                allocas.append(statistics(folder / "exact.bc")["alloca"])
            table.add(program.name, stage.value, *allocas, *totals, Change(totals[1] / totals[0]))
    table.show()
