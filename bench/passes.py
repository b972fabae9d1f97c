"""Running passes through `opt`, and what they cost at compile time."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.options import Options
from bench.programs import PROGRAMS, Stage
from bench.table import Ratio, Seconds, Table
from bench.tools import Arg, BenchError, Finished, execute, in_turns, llvm, progress, scratch

# Passes and analyses go by class names; the bitcode reader's steps, by phrases.
_PASS_TOTAL = re.compile(r"Total [^ <]+(<.*)?")
# What a pipeline runs around the pass that it names.
_PLUMBING = re.compile(r"Adaptor$|PassManager|Proxy|^(LoopSimplify|LCSSA|Verifier)Pass$")


def opt(options: Options, pipeline: str, module: Path, *flags: Arg) -> Finished:
    """Runs `opt` with the plugin loaded."""
    plugin = f"-load-pass-plugin={options.plugin}"
    return execute(llvm("opt"), plugin, f"-passes={pipeline}", module, *flags)


def default_pipeline(level: str, replacements: Mapping[str, str]) -> str:
    """The text of stock `default<level>` with passes renamed, as in `{"sroa": "rust-sroa"}`."""
    printing = [f"-passes=default<{level}>", "-print-pipeline-passes", "-disable-verify"]
    text = execute(llvm("opt"), *printing, "-disable-output").stdout.strip()
    for old, new in replacements.items():
        text, count = re.subn(rf"(?<=[(,]){re.escape(old)}(?=[<,)])", new, text)
        if not count:
            raise BenchError(f"default<{level}> does not run {old}")
    return text


def statistics(module: Path) -> dict[str, int]:
    """Counts a module's instructions by opcode, and all of them under `total`."""
    text = execute(llvm("llvm-dis"), module, "-o", "-").stdout
    opcodes = re.findall(r"^  (?:%\S+ = )?(?:\w*tail )?([a-z]\w*)", text, re.MULTILINE)
    return {"total": len(opcodes)} | {opcode: opcodes.count(opcode) for opcode in set(opcodes)}


@dataclass(frozen=True, order=True)
class Cost:
    """What one run of a pipeline took."""

    seconds: Seconds
    """In the pass, and in the analyses that it asked for."""
    pipeline_seconds: Seconds
    """Also in the pass managers, and in what they prepare for a loop pass."""
    peak_bytes: int
    """Of the whole process."""


def cost(options: Options, pipeline: str, module: Path, *flags: Arg) -> Cost:
    """Times a pipeline by LLVM's own trace, which leaves out reading and verifying the module."""
    with scratch() as folder:
        trace = folder / "trace.json"
        # With a granularity this coarse, the trace holds only a total for each name.
        tracing = ["-time-trace", "-time-trace-granularity=2000000000", f"-time-trace-file={trace}"]
        run = opt(options, pipeline, module, "-disable-verify", "-disable-output", *tracing, *flags)
        events = json.loads(trace.read_text())["traceEvents"]
    totals = {
        event["name"].removeprefix("Total "): event["dur"] / 1e6
        for event in events
        if _PASS_TOTAL.fullmatch(event["name"])
    }
    # A total includes those nested in it, so a pass's own is larger than any of its analyses'.
    own = max((time for name, time in totals.items() if not _PLUMBING.search(name)), default=0)
    return Cost(Seconds(own), Seconds(max(totals.values(), default=0)), run.peak_bytes)


def costs(options: Options, pipelines: Sequence[str], module: Path, *flags: Arg) -> list[Cost]:
    """Times the pipelines side by side, and gives the fastest round of each."""
    jobs = {pipeline: partial(cost, options, pipeline, module, *flags) for pipeline in pipelines}
    return [min(rounds) for rounds in in_turns(jobs, options.rounds).values()]


def compare_on_programs(options: Options, peer: str, ours: str, *stages: Stage) -> None:
    """Prints how much faster our pass is than its peer, on the real programs."""
    title = f"Compile time of {ours} and {peer}, with the analyses that each asks for"
    table = Table(title, "program", "IR", peer, ours, "speed-up", "with pass managers")
    for stage in stages:
        for program in filter(lambda each: options.selects(each.name), PROGRAMS):
            progress(f"{program.name}, {stage.value}")
            old, new = costs(options, [peer, ours], program.ir(stage))
            table.add(
                program.name,
                stage.value,
                old.seconds,
                new.seconds,
                Ratio(old.seconds / new.seconds),
                Ratio(old.pipeline_seconds / new.pipeline_seconds),
            )
    table.show()


def scaling(
    options: Options, pipeline: str, shapes: Mapping[str, tuple[Callable[[int], str], int]]
) -> None:
    """Prints how time and memory grow with ten times the input.

    A shape is a function from a size to the text of an IR module, and the smaller size.
    Memory is the process's peak beyond that for an empty module, so it includes the IR.
    """
    columns = ("shape", "n", "time at n", "time at 10n", "time growth", "memory growth")
    table = Table(f"Growth of {pipeline} with ten times the input", *columns)
    with scratch() as folder:
        module = folder / "input.ll"

        def measure(text: str) -> Cost:
            module.write_text(text)
            return costs(options, [pipeline], module)[0]

        idle = measure("").peak_bytes
        for name, (generate, size) in shapes.items():
            if options.selects(name):
                progress(f"{name}, {size} and {10 * size}")
                small, large = measure(generate(size)), measure(generate(10 * size))
                memory = Ratio((large.peak_bytes - idle) / max(small.peak_bytes - idle, 1))
                time = Ratio(large.seconds / small.seconds)
                table.add(name, size, small.seconds, large.seconds, time, memory)
    table.show()
