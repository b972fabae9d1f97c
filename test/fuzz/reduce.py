"""Saves a failure, and shrinks it with llvm-reduce, which runs this module as its test."""

import contextlib
import shlex
import sys
from dataclasses import replace
from pathlib import Path

from bench.tools import BenchError, execute, llvm, scratch
from fuzz.trial import DEBUG_INFO_MATTERS, Outcome, Tools, Trial, debug_info_matters


def save(trial: Trial, outcome: Outcome, tools: Tools, folder: Path, seconds: float) -> None:
    """Writes one failing program to `folder`, with the command that compiles it."""
    folder.mkdir(parents=True, exist_ok=True)
    with scratch() as work:
        trial = _alone(trial, outcome, tools, work)
    outcome = trial.run(tools, folder)
    command = shlex.join(trial.opt(tools))
    (folder / "failure.txt").write_text(f"{command} input.ll -S\n\n{outcome.failure}\n")
    if seconds <= 0:
        return
    kind = "crash" if outcome.failure.startswith(str(llvm("opt"))) else "result"
    kind = "debug" if outcome.failure == DEBUG_INFO_MATTERS else kind
    test = ["-m", __name__, kind, trial.generator, trial.seed, tools.plugin, tools.harnesses]
    flags = [f"--test={sys.executable}", *(f"--test-arg={word}" for word in test)]
    # It writes each smaller input as it goes, so running out of time loses nothing.
    with contextlib.suppress(BenchError):
        execute(
            llvm("llvm-reduce"), *flags, "input.ll", "-o", "reduced.ll", cwd=folder, timeout=seconds
        )


def _alone(trial: Trial, outcome: Outcome, tools: Tools, folder: Path) -> Trial:
    """Narrows a trial to one program that fails, if one does so by itself."""
    suspects = [each for each in trial.members if f"{trial}-{each}" in outcome.culprits]
    named = [each for each in trial.members if f"_{trial.seed}_{each}'" in outcome.failure]
    alone = (replace(trial, members=(each,)) for each in suspects or named or trial.members)
    return next((each for each in alone if each.run(tools, folder).failure), trial)


def _still_fails(kind: str, trial: Trial, tools: Tools, module: Path, folder: Path) -> bool:
    try:
        output = trial.optimise(tools, module, folder)
    except BenchError:
        return kind == "crash"
    if kind != "result":
        return kind == "debug" and debug_info_matters(trial.opt(tools), module, folder)
    # Reducing may bring in undefined behaviour; then stock LLVM will seldom agree with itself.
    (folder / "expected.txt").touch()
    expected = trial.results(tools, module, folder)
    is_sound = "crashed" not in expected and trial.stock_results(tools, module, folder) == expected
    return is_sound and trial.results(tools, output, folder) != expected


def main(kind: str, generator: str, seed: str, plugin: str, harnesses: str, module: str) -> int:
    trial, tools = Trial(generator, int(seed), ()), Tools(Path(plugin), Path(harnesses))
    with scratch() as folder, contextlib.suppress(BenchError):
        return 0 if _still_fails(kind, trial, tools, Path(module), folder) else 1
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
