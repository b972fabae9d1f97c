"""The real programs through -O2 with rust-indvars and rust-sroa standing in: code and run time."""

import re
from pathlib import Path

from bench.builds import code_size, compare_pipeline, machine_code, optimised
from bench.options import Options
from bench.passes import default_pipeline
from bench.programs import PROGRAMS, Stage
from bench.table import Change, Table
from bench.tools import execute, llvm, progress

_COUNTED = {
    "i32 phis and extensions": r"= (phi i32|[sz]ext (nneg )?i32 \S+ to i64)",
    "vectorised loops": r"^vector\.body\d*:",
}


def figures(module: Path) -> dict[str, int]:
    text = execute(llvm("llvm-dis"), module, "-o", "-").stdout
    counts = {name: len(re.findall(each, text, re.MULTILINE)) for name, each in _COUNTED.items()}
    return {"bytes of machine code": code_size(machine_code(module))} | counts


def run(options: Options) -> None:
    pipeline = default_pipeline("O2", {"indvars": "rust-indvars", "sroa": "rust-sroa"})
    tables: dict[str, Table] = {}
    for program in filter(lambda each: options.selects(each.name), PROGRAMS):
        progress(program.name)
        stock, ours = figures(program.ir(Stage.O2)), figures(optimised(options, program, pipeline))
        for name, old in stock.items():
            table = tables.setdefault(name, Table(name, "program", "stock", "ours", "change"))
            table.add(program.name, old, ours[name], Change(ours[name] / old) if old else "")
    for table in tables.values():
        table.show()
    compare_pipeline(options, pipeline)
