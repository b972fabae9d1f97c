"""Run time of SQLite and zstd through -O2 with every sroa replaced by rust-sroa."""

from bench.builds import compare_pipeline
from bench.options import Options
from bench.passes import default_pipeline


def run(options: Options) -> None:
    compare_pipeline(options, default_pipeline("O2", {"sroa": "rust-sroa"}))
