"""Prints the remarks and the models of a source: `models.py PLUGIN LEVEL SOURCE [FLAG...]`."""

import sys
from pathlib import Path

from bench.nest_programs import before_vectoriser
from bench.options import Options
from bench.passes import opt
from bench.tools import scratch

plugin, level, source, *flags = sys.argv[1:]
with scratch() as folder:
    (module := folder / "input.ll").write_text(before_vectoriser(Path(source), level, *flags))
    printing = ["-pass-remarks-missed=rust-scops", "-disable-output"]
    print(opt(Options(Path(plugin)), "print<rust-scops>", module, *printing).stderr)
