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
_PLUMBING = re.compile(
    r"Adaptor$|PassManager|Proxy|^(LoopSimplify|LCSSA|Verifier)Pass$|^LoopAnalysis$|^RequireAnalysis"
)
# Smaller differences in a process's peak say nothing, so they count as this much.
_NOISE_BYTES = 2**20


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
    The pass's own memory is the process's peak beyond that of a run which only reads the module.
    Memory with the IR is the peak beyond that for an empty module. Values lose their names, as
    they do in clang and rustc: LLVM's tables of names outgrow the cache whatever the pass does.
    """
    times = ("time at n", "time at 10n", "time growth")
    memory = ("own MiB at n", "at 10n", "own growth", "growth with the IR")
    table = Table(f"Growth of {pipeline} with ten times the input", "shape", "n", *times, *memory)
    with scratch() as folder:
        source, module = folder / "input.ll", folder / "input.bc"

        def measure(text: str) -> tuple[Cost, int]:
            # The parser of text frees much, which would hide what the pass allocates.
            source.write_text(text)
            execute(llvm("opt"), "-passes=strip-nondebug", "-disable-verify", source, "-o", module)
            idle = opt(options, "no-op-module", module, "-disable-verify", "-disable-output")
            return costs(options, [pipeline], module)[0], idle.peak_bytes

        empty = measure("")[0].peak_bytes
        for name, (generate, size) in shapes.items():
            if options.selects(name):
                progress(f"{name}, {size} and {10 * size}")
                runs = [measure(generate(each)) for each in (size, 10 * size)]
                seconds = [run.seconds for run, _ in runs]
                own = [max(run.peak_bytes - idle, _NOISE_BYTES) / 2**20 for run, idle in runs]
                whole = [max(run.peak_bytes - empty, _NOISE_BYTES) for run, _ in runs]
                time, *growth = (Ratio(large / small) for small, large in (seconds, own, whole))
                table.add(name, size, *seconds, time, *own, *growth)
    table.show()
