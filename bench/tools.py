"""Where things are, and how to run and measure a command."""

import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parent.parent
BENCH = ROOT / "bench"

Arg = str | Path
K = TypeVar("K")
V = TypeVar("V")


class BenchError(Exception):
    """A benchmark cannot go on: a tool failed, or two builds gave different results."""


@dataclass(frozen=True)
class Finished:
    """A command that exited with status 0."""

    stdout: str
    stderr: str
    seconds: float
    """Processor time, user and system, its children's included."""
    wall_seconds: float
    peak_bytes: int


def execute(
    *command: Arg,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float = 1800,
) -> Finished:
    """Runs a command to its end, with `env` added to the environment."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        try:
            child = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                cwd=cwd,
                env={**os.environ, **(env or {})},
            )
        except FileNotFoundError as error:
            raise BenchError(f"{words[0]} is missing; run `scripts/setup bench`") from error
        watchdog = threading.Timer(timeout, child.kill)
        watchdog.start()
        try:
            # Unlike `Popen.wait`, this gives the time and peak memory of this child alone.
            _, status, usage = os.wait4(child.pid, 0)
        finally:
            watchdog.cancel()
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        stdout, stderr = (stream.read().decode(errors="replace") for stream in (out, err))
    if child.returncode:
        how = f"took over {timeout:g} s" if wall >= timeout else f"exited with {child.returncode}"
        raise BenchError(f"{shlex.join(words)}\n{how}\n{stderr[-4000:]}")
    return Finished(stdout, stderr, usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * 1024)


@cache
def _llvm_bin() -> Path:
    return Path(execute(os.environ.get("LLVM_CONFIG", "llvm-config-22"), "--bindir").stdout.strip())


def llvm(tool: str) -> Path:
    """The path of an LLVM 22 tool, such as `opt` or `clang++`."""
    return _llvm_bin() / tool


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder that is deleted at the end of the `with` block."""
    with tempfile.TemporaryDirectory(prefix="geppasses-bench-") as folder:
        yield Path(folder)


def progress(message: str) -> None:
    """Says what is running, on stderr, so that stdout holds only results."""
    print(f"  .. {message}", file=sys.stderr, flush=True)


def in_turns(jobs: Mapping[K, Callable[[], V]], rounds: int) -> dict[K, list[V]]:
    """Runs the jobs in turn, `rounds` times, so that a noisy spell hits all of them alike."""
    results: dict[K, list[V]] = {key: [] for key in jobs}
    for _ in range(rounds):
        for key, job in jobs.items():
            results[key].append(job())
    return results
