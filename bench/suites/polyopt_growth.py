"""How the compile time and memory of rust-polyopt grow with its input."""

from bench.options import Options
from bench.passes import scaling
from bench.suites.scops_time import (
    LOOPS,
    bodies,
    inner_regions,
    inner_swaps,
    named,
    nests,
    regions,
    swaps,
)


def run(options: Options) -> None:
    shapes = bodies() | named({nests: 16, regions: 40, inner_regions: 40})
    scaling(options, f"{LOOPS},rust-polyopt<always;outline>", shapes)
    shapes = named({swaps: 4, inner_swaps: 3}) | {"swaps, past the limit": (swaps, 60)}
    scaling(options, f"{LOOPS},rust-polyopt-unswap", shapes)
