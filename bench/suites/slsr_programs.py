"""Size and run time of SQLite and zstd with rust-slsr added to stock -O2, as in clang."""

from bench.builds import code_size, compare_pipeline, machine_code, optimised
from bench.options import Options
from bench.passes import default_pipeline
from bench.programs import SQLITE, ZSTD, Stage
from bench.table import Change, Table


def run(options: Options) -> None:
    early = default_pipeline("O2", {"reassociate": "rust-slsr-widen,reassociate"})
    pipeline = f"{early},function(rust-slsr<min-saving=3>)"
    table = Table("Bytes of machine code", "program", "stock", "ours", "change")
    for program in filter(lambda each: options.selects(each.name), (SQLITE, ZSTD)):
        modules = program.ir(Stage.O2), optimised(options, program, pipeline)
        stock, ours = (code_size(machine_code(module)) for module in modules)
        table.add(program.name, stock, ours, Change(ours / stock))
    table.show()
    compare_pipeline(options, pipeline)
