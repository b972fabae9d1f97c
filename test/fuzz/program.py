"""A generated C function with its inputs, and the file that holds several of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

PAGE = 4096


@dataclass(frozen=True)
class Integer:
    """One of the integer types in harness.h."""

    bits: int
    signed: bool

    def __str__(self) -> str:
        return f"{'i' if self.signed else 'u'}{self.bits}"

    @property
    def least(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def greatest(self) -> int:
        return self.least + (1 << self.bits) - 1

    def near_limit(self, random: Random, distance: int) -> int:
        """A value within `distance` of a place where signed or unsigned arithmetic wraps."""
        limit = random.choice([0, 1 << self.bits - 1, 1 << self.bits, 1 << 31, 1 << 32])
        return limit + random.randint(-distance, distance)


I32, U32, I64, U64 = WORDS = [Integer(bits, sign) for bits in (32, 64) for sign in (True, False)]
INTEGERS = [Integer(bits, sign) for bits in (8, 16) for sign in (True, False)] + WORDS


@dataclass(frozen=True)
class Input:
    """`struct input` in harness.h."""

    numbers: Sequence[int]
    at: Sequence[int] = (0, 1024, 2048)
    size: int = PAGE
    fill: str = "BYTES"

    def __str__(self) -> str:
        numbers = ", ".join(f"{number % 2**64}ull" for number in self.numbers)
        return f"{{{self.fill}, {self.size}, {{{', '.join(map(str, self.at))}}}, {{{numbers}}}}}"


@dataclass(frozen=True)
class Program:
    """A function of three pointers and up to six integers, that returns a u64."""

    parameters: str
    body: Sequence[str]
    inputs: Sequence[Input]


def source(programs: dict[str, Program]) -> str:
    """A C file for harness.c, from programs by their names."""
    lines = ['#include "harness.h"']
    rows = []
    for name, program in programs.items():
        function = name.replace("-", "_")
        lines += [f"PROGRAM {function}({program.parameters}) {{", *program.body, "}"]
        numbers = (f"n[{index}]" for index in range(program.parameters.count(",") - 2))
        lines.append(f"CALLER({function}, {', '.join(numbers)})")
        inputs = ",\n".join(map(str, program.inputs))
        lines.append(f"static const struct input {function}_inputs[] = {{\n{inputs}}};")
        rows.append(f'{{"{name}", {function}_call, {len(program.inputs)}, {function}_inputs}},')
    return "\n".join([*lines, "const struct program programs[] = {", *rows, "{0}};\n"])
