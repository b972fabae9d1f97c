"""Compiles seeded programs with and without our passes, runs both, and compares the results."""

import argparse
import itertools
import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.table import Table
from bench.tools import BenchError, progress, scratch
from fuzz import reduce
from fuzz.trial import SOURCES, Outcome, Tools, Trial, build_harnesses

# A nest takes far longer to compile than the others.
PROGRAMS_IN_A_FILE = {"addresses": 40, "objects": 40, "counters": 40, "nests": 8}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    add = parser.add_argument
    add(
        "generators", nargs="*", metavar="GENERATOR", help=f"of {', '.join(SOURCES)} (default: all)"
    )
    add("--programs", type=int, default=2000, help="about how many to try (default: 2000)")
    add("--seed", type=int, default=1, help="the first seed (default: 1)")
    add("--jobs", type=int, default=os.cpu_count(), help="trials at a time (default: one a core)")
    add(
        "--failures",
        type=Path,
        default=Path("target/fuzz"),
        metavar="DIR",
        help="where to save them",
    )
    add("--reduce", type=float, default=120, metavar="SECONDS", help="for each failure; 0 skips it")
    add("--stop-after", type=int, default=10, metavar="N", help="failures (default: 10)")
    add("--plugin", type=Path, help="test this build, not a fresh one with assertions")
    arguments = parser.parse_args()
    if unknown := set(arguments.generators) - set(SOURCES):
        parser.error(f"no generator is called {min(unknown)}; there are: {', '.join(SOURCES)}")
    if not (arguments.plugin and arguments.plugin.is_file()):
        parser.error(f"there is no plugin at {arguments.plugin}")
    if min(arguments.programs, arguments.jobs, arguments.stop_after) < 1 or arguments.seed < 0:
        parser.error(
            "--programs, --jobs and --stop-after must be positive, and --seed not negative"
        )
    return arguments


def trials(generators: list[str], first_seed: int, programs: int) -> Iterator[Trial]:
    for seed, generator in ((s, g) for s in itertools.count(first_seed) for g in generators):
        if programs <= 0:
            return
        count = min(PROGRAMS_IN_A_FILE.get(generator, 1), programs)
        programs -= count
        yield Trial(generator, seed, tuple(range(count)))


def hunt(arguments: argparse.Namespace, tools: Tools) -> int:
    def run(trial: Trial) -> tuple[Trial, Outcome]:
        with scratch() as folder:
            return trial, trial.run(tools, folder)

    programs, targets, rewrites = Counter[str](), Counter[str](), Counter[str]()
    failures, upstream, reported = 0, 0, time.monotonic()
    planned = trials(arguments.generators or SOURCES, arguments.seed, arguments.programs)
    pool = ThreadPoolExecutor(arguments.jobs)
    try:
        for trial, outcome in pool.map(run, planned):
            programs[trial.generator] += outcome.programs
            targets[trial.target.name] += outcome.programs
            rewrites += outcome.rewrites
            if outcome.is_upstream:
                upstream += 1
                print(f"{trial} also fails without our passes", flush=True)
            elif outcome.failure:
                failures += 1
                folder = arguments.failures.resolve() / str(trial)
                print(f"{trial} FAILED under {trial.pipeline.text}; see {folder}", flush=True)
                reduce.save(trial, outcome, tools, folder, arguments.reduce)
                if failures >= arguments.stop_after:
                    break
            if time.monotonic() - reported > 10:
                reported = time.monotonic()
                progress(
                    f"{programs.total()} of {arguments.programs} programs, {failures} failures"
                )
    finally:
        pool.shutdown(cancel_futures=True)

    for title, heading, counts in (
        ("Programs", "generator", programs),
        ("Targets", "target", targets),
        ("Rewrites", "kind", rewrites),
    ):
        table = Table(title, heading, "count")
        for name, count in sorted(counts.items()):
            table.add(name, count)
        table.show()
    print(f"\n{programs.total()} programs, {failures} failures, {upstream} in LLVM alone")
    return int(failures > 0)


def main() -> int:
    arguments = parse_arguments()
    try:
        with scratch() as folder:
            return hunt(arguments, Tools(arguments.plugin.resolve(), build_harnesses(folder)))
    except BenchError as error:
        print(f"fuzz: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
