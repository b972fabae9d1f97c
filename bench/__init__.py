"""Benchmarks of the plugin against its peers. Run them through `scripts/bench`."""
