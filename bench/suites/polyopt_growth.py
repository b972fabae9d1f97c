"""How the compile time and memory of rust-polyopt grow with its input."""

from bench.options import Options
from bench.passes import scaling
from bench.suites.scops_time import SIZES, inner_regions, inner_swaps, named, nests, regions, swaps


def run(options: Options) -> None:
    sizes = SIZES | {nests: 16, regions: 40, inner_regions: 40}
    scaling(options, "rust-polyopt<always;outline>", named(sizes))
    scaling(options, "rust-polyopt-unswap", named({swaps: 60, inner_swaps: 60}))
