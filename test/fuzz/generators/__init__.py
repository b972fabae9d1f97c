"""Generators of programs that trigger our rewrites, which Csmith's rarely do."""

from collections.abc import Callable
from random import Random

from fuzz.generators import addresses, counters, nests, objects
from fuzz.program import Program

GENERATORS: dict[str, Callable[[Random], Program]] = {
    "addresses": addresses.generate,
    "objects": objects.generate,
    "counters": counters.generate,
    "nests": nests.generate,
}
