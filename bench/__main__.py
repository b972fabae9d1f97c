"""Compares the plugin with its peers, and prints the results as Markdown tables."""

import argparse
import importlib
import pkgutil
import sys
import time
from pathlib import Path

from bench import suites
from bench.options import Options
from bench.tools import BenchError


def main() -> int:
    names = (each.name for each in pkgutil.iter_modules(suites.__path__))
    known = {name.replace("_", "-"): name for name in names if not name.startswith("_")}
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help="a name, or its start (default: all)"
    )
    parser.add_argument("--list", action="store_true", help="describe the suites and stop")
    parser.add_argument("--only", default="", metavar="REGEX", help="run only matching cases")
    parser.add_argument("--rounds", type=int, default=Options.rounds, help="the fastest counts")
    parser.add_argument("--plugin", type=Path, help="measure this build, not a fresh release one")
    arguments = parser.parse_args()

    chosen: list[str] = []
    for prefix in arguments.suites or [""]:
        matches = [prefix] if prefix in known else [n for n in known if n.startswith(prefix)]
        if not matches:
            parser.error(f"no suite starts with '{prefix}'; there are: {', '.join(known)}")
        chosen += matches
    if not arguments.list and not (arguments.plugin and arguments.plugin.is_file()):
        parser.error(f"there is no plugin at {arguments.plugin}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    failed = False
    for number, name in enumerate(chosen, 1):
        suite = importlib.import_module(f"{suites.__name__}.{known[name]}")
        summary = (suite.__doc__ or "").partition("\n")[0]
        if arguments.list:
            print(f"{name:24} {summary}")
            continue
        print(f"\n## {name} ({number} of {len(chosen)}): {summary}", flush=True)
        start = time.perf_counter()
        try:
            suite.run(Options(arguments.plugin.resolve(), arguments.rounds, arguments.only))
        except BenchError as error:
            print(f"{name} failed: {error}", file=sys.stderr)
            failed = True
        print(f"\n{name} took {time.perf_counter() - start:.0f} s", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
