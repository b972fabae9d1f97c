"""Run time of two real numeric libraries with the plugin."""

from bench.builds import compare_builds
from bench.kernels import Toolchain
from bench.options import Options
from bench.programs import LIBRARIES


def run(options: Options) -> None:
    for library in filter(lambda each: options.selects(each.name), LIBRARIES):
        compare_builds(options, library, Toolchain())
