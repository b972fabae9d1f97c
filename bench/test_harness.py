"""The harness must not report a figure that it did not measure, nor miss a wrong result."""

import unittest
from pathlib import Path

from bench.kernels import measure
from bench.passes import default_pipeline
from bench.table import Change, Ratio, Seconds, Table
from bench.tools import BenchError, execute, scratch


def measure_printed(**outputs: str) -> dict[str, dict[str, Seconds]]:
    with scratch() as folder:
        builds: dict[str, Path] = {name: folder / name for name in outputs}
        for name, script in builds.items():
            script.write_text(f"#!/bin/sh\nprintf '{outputs[name]}'\n")
            script.chmod(0o700)
        return measure(builds, rounds=2)


class HarnessTest(unittest.TestCase):
    def test_the_fastest_time_counts(self) -> None:
        timings = measure_printed(old="a b 2 ff\na b 3 ff\n", new="a b 1 ff\n")
        self.assertEqual(timings, {"a b": {"old": 2, "new": 1}})

    def test_a_different_checksum_is_an_error(self) -> None:
        with self.assertRaisesRegex(BenchError, "new computes fe, not ff"):
            measure_printed(old="a 2 ff\n", new="a 1 fe\n")

    def test_a_missing_case_is_an_error(self) -> None:
        with self.assertRaisesRegex(BenchError, "b: no result from new"):
            measure_printed(old="a 2 ff\nb 2 ff\n", new="a 1 ff\n")

    def test_a_command_that_hangs_is_stopped(self) -> None:
        with self.assertRaisesRegex(BenchError, "took over"):
            execute("sleep", "60", timeout=0.05)

    def test_ratio_columns_end_with_their_geomean(self) -> None:
        table = Table("title", "case", "time", "speed-up", "size")
        table.add("a", Seconds(0.002), Ratio(2), Change(1.21))
        table.add("b", Seconds(3), Ratio(8), Change(1))
        self.assertRegex(str(table), r"2\.00 ms")
        self.assertRegex(str(table), r"\| geomean \| +\| +4\.00x \| \+10\.0% \|$")

    def test_every_run_of_a_pass_is_replaced(self) -> None:
        pipeline = default_pipeline("O2", {"sroa": "ours"})
        self.assertIn("ours<preserve-cfg>", pipeline)
        self.assertNotIn("sroa", pipeline)
