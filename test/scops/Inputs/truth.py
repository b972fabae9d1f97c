"""Compares models with traces of random nests: `truth.py PLUGIN FIRST_SEED COUNT`.

Each nest is compiled twice: unoptimised with a line of output for each access, and optimised for
its model. An event is a write to an array, with the set of cells read since the last one.
"""

import json
import math
import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from types import CodeType
from typing import Any

from bench.nest_programs import before_vectoriser
from bench.options import Options
from bench.passes import opt
from bench.tools import execute, llvm, scratch

Cell = tuple[str, int]
Event = tuple[Cell, frozenset[Cell]]
Names = dict[str, Any]

SIZES = [(1, 1, 40), (2, 5, 33), (5, 3, 32), (7, 6, 35), (4, 8, 47)]
REACH = 24
"""No counter is further from 0."""

PRELUDE = """
#include <stdio.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#ifdef TRACE
double cells[3][1 << 17];
static double *note(char kind, char array, double *cell) {
  printf("%c %c %ld\\n", kind, array, (cell - cells[array - 'a']) * 8);
  return cell;
}
#define READ(array, cell) *note('r', *#array, &cell)
#define WRITE(array, cell, value) { double new = value; *note('w', *#array, &cell) = new; }
#else
#define READ(array, cell) cell
#define WRITE(array, cell, value) cell = value;
#endif
"""


class Nest:
    """A random function. Its subscripts lie in 0..31, and its counters in 0..11."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.index = self.random.choice(["int", "int", "long", "unsigned", "unsigned long"])
        self.forms = {name: self.random.choice(["vla", "fixed", "flat", "cube"]) for name in "abc"}
        types = {"vla": "[][p]", "fixed": "[][36]", "flat": "[]", "cube": "[][p][p]"}
        arrays = ", ".join(f"double {name}{types[form]}" for name, form in self.forms.items())
        sizes = ", ".join(f"{self.index} {name}" for name in "nmp")
        self.text = f"void f{seed}({sizes}, {arrays}) {{\n{self.loop([], None)}}}\n"

    def loop(self, outer: list[str], total: str | None) -> str:
        pick, i = self.random.choice, "ijkl"[len(outer)]
        o, size = pick(outer or ["0"]), pick("nm")
        ranges = [("0", size), ("0", size), ("1", size), ("1", f"{size} + 1")]
        if outer:
            ranges += [("0", o), ("0", f"{o} + 1"), (o, size), (f"{o} + 1", size)]
            ranges += [(o, f"MIN({o} + 3, {size})")]
        if outer and "unsigned" not in self.index:
            ranges += [(f"MAX({o} - 2, 0)", size), ("0", f"{size} - {o}")]
        low, end = pick(ranges)
        heads = [f"{i} = {low}; {i} < {end}; {i} += {step}" for step in (1, 1, 1, 1, 2, 3)]
        if "unsigned" not in self.index:
            heads += [f"{i} = {end} - 1; {i} >= {low}; {i}--"] * 2
        inside = [*outer, i]
        nests = len(inside) < pick([2, 3, 3]) and not total
        items = [self.item(inside, total, nests and at == 0) for at in range(pick([1, 1, 2]))]
        self.random.shuffle(items)
        return f"for ({self.index} {pick(heads)}) {{\n{''.join(items)}}}\n"

    def item(self, counters: list[str], total: str | None, nests: bool) -> str:
        pick, array = self.random.choice, self.random.choice("abc")
        if total:
            return f"{total} += {self.read(pick('abc'), counters)};\n"
        cell = self.cell(array, counters)
        # Reading another array, which may be the same memory, keeps every store alive.
        other = self.read(pick([name for name in "abc" if name != array]), counters)
        if nests and self.random.random() < 0.3:
            summed = f"double s = 0;\n{self.loop(counters, 's')}"
            return f"{{ {summed}WRITE({array}, {cell}, s * {other}) }}\n"
        if nests:
            return self.loop(counters, None)
        own = pick([f"READ({array}, {cell})", self.read(array, counters)])
        x, y = pick(counters), pick(counters)
        guards = [f"{x} < {y} + 2", f"{x} != {y} + 1", f"({x} + {y}) % 3 == 1", f"{x} + {y} >= m"]
        guard = f"if ({pick(guards)}) " if self.random.random() < 0.25 else ""
        return f"{guard}WRITE({array}, {cell}, {own} / 3 - {other})\n"

    def read(self, array: str, counters: list[str]) -> str:
        return f"READ({array}, {self.cell(array, counters)})"

    def cell(self, array: str, counters: list[str]) -> str:
        def subscript() -> str:
            x, y = self.random.choice(counters), self.random.choice(counters)
            return self.random.choice([x, x, x, f"{x} + 1", f"{x} + {y}", f"2 * {x}", "n - 1", "0"])

        if self.forms[array] == "flat":
            return f"{array}[({subscript()}) * p + {subscript()}]"
        count = 3 if self.forms[array] == "cube" else 2
        return array + "".join(f"[{subscript()}]" for _ in range(count))


@cache
def compiled(text: str) -> CodeType:
    return compile(text.replace("true", "True").replace("false", "False"), "isl", "eval")


def value(text: str, names: Names) -> Any:
    """isl's notation for forms and constraints is Python's too."""
    return eval(compiled(text), {"floor": math.floor}, names)


def points(constraints: list[str], depth: int, names: Names, level: int = 0) -> Iterator[Names]:
    later = [each for each in constraints if re.search(rf"\bi[{level}-9]\b", each)]
    if all(value(each, names) for each in constraints if each not in later):
        if level == depth:
            yield names
        for counter in range(-REACH, REACH) if level < depth else ():
            yield from points(later, depth, {**names, f"i{level}": counter}, level + 1)


def image(relation: str) -> tuple[str, str]:
    """The name of a map's target, and its coordinates as a Python list."""
    name, bracket, rest = relation.rpartition(" -> ")[2].removesuffix(" }").partition("[")
    return name, bracket + rest


def predicted(model: Any, sizes: Names) -> list[Event]:
    arrays = {array["name"]: array for array in model["arrays"]}
    instances = []
    for statement in model["statements"]:
        instance, _, domain = statement["domain"].partition("{ ")[2][:-2].partition(" : ")
        parts = domain[1:-1].split(") or (") if ") or (" in domain else [domain]
        depth, time = instance.count("i"), image(statement["schedule"])[1]
        found = (each for part in parts for each in points(part.split(" and "), depth, sizes))
        instances += [{tuple(value(time, each)): (statement, each) for each in found}]
    events: list[Event] = []
    reads: set[Cell] = set()
    for _, (statement, point) in sorted(each for some in instances for each in some.items()):
        for access in statement["accesses"]:
            name, subscripts = image(access["relation"])
            if (array := arrays[name])["kind"] == "memory":
                pairs = zip(value(subscripts, point), array["dimensions"], strict=True)
                offset = sum(at * checked_stride(at, each, sizes) for at, each in pairs)
                cell = (array["base"][1:], array["offset"] + offset)
                if access["kind"] == "read":
                    reads.add(cell)
                else:
                    events.append((cell, frozenset(reads)))
                    reads = set()
    return events


def checked_stride(subscript: int, dimension: Any, sizes: Names) -> int:
    low, high = ([value(each, sizes) for each in dimension[end]] for end in ("lowest", "highest"))
    assert min(low) <= subscript <= max(high), f"{subscript} is outside {dimension} at {sizes}"
    return int(value(dimension["stride"], sizes))


def traces(nests: dict[int, Nest], folder: Path) -> Iterator[list[Event]]:
    arrays = ", ".join(f"(void *)cells[{at}]" for at in range(3))
    calls = (
        f'f{seed}({n}, {m}, {p}, {arrays}); puts("end");' for seed in nests for n, m, p in SIZES
    )
    text = f'#include "nests.c"\nint main(void) {{ {" ".join(calls)} }}\n'
    (folder / "main.c").write_text(text)
    execute(llvm("clang"), "-DTRACE", folder / "main.c", "-o", folder / "main")
    for run in execute(folder / "main").stdout.split("end\n")[:-1]:
        events: list[Event] = []
        reads: set[Cell] = set()
        for kind, array, offset in map(str.split, run.splitlines()):
            if kind == "r":
                reads.add((array, int(offset)))
            else:
                events.append(((array, int(offset)), frozenset(reads)))
                reads = set()
        yield events


def with_stray_stores(options: Options, module: Path) -> set[str]:
    """The functions in which the optimiser has moved a store out of all loops."""
    loops = opt(options, "print<loops>", module, "-disable-output").stderr.split("Loop info")[1:]
    functions = re.findall(
        r"^define .*?@(\w+)(.*?)^}", module.read_text(), re.DOTALL | re.MULTILINE
    )
    return {
        name
        for (name, body), listed in zip(functions, loops, strict=True)
        for block in body.split("\n\n")
        if "  store " in block and block.partition(":")[0] not in re.findall(r"%([\w.]+)", listed)
    }


def compare(model: Any, sizes: Names, trace: list[Event]) -> str:
    """Says how far a function's model could be compared, or fails."""
    if model is None:
        return "not modelled whole"
    if any(each["value"][1:] not in sizes for each in model["parameters"]):
        return "with a derived parameter"
    if any("may-" in each["kind"] for one in model["statements"] for each in one["accesses"]):
        return "with a may-access"
    sizes = {each["name"]: sizes[each["value"][1:]] for each in model["parameters"]}
    if not all(value(each, sizes) for each in model["assumptions"] if "overlap" not in each):
        return "outside the assumptions"
    assert predicted(model, sizes) == trace, f"the model is wrong at {sizes}"
    return "equal" if trace else "empty"


def models(options: Options, module: Path) -> Iterator[Any]:
    """For each function its one model, or `None` if that leaves something out."""
    flags = ["-pass-remarks-missed=rust-scops", "-disable-output"]
    printed = opt(options, "print<rust-scops-json>", module, *flags).stderr
    strays = with_stray_stores(options, module)
    for remarks, line in re.findall(r"^((?:remark.*\n)*)(\{.*)$", printed, re.MULTILINE):
        found = json.loads(line)
        is_whole = not remarks and found["function"] not in strays and len(found["scops"]) == 1
        yield found["scops"][0] if is_whole else None


def main(plugin: str, first: str, count: str) -> None:
    nests = {seed: Nest(seed) for seed in range(int(first), int(first) + int(count))}
    outcomes: Counter[str] = Counter()
    with scratch() as folder:
        (folder / "nests.c").write_text(PRELUDE + "".join(each.text for each in nests.values()))
        expected = list(traces(nests, folder))
        for level in ("O2", "O3"):
            # Peeling would move an iteration out of the model.
            ir = before_vectoriser(folder / "nests.c", level, "-fno-unroll-loops")
            (module := folder / "nests.ll").write_text(ir)
            found = zip(nests.values(), models(Options(Path(plugin)), module), strict=True)
            for ((nest, model), sizes), trace in zip(product(found, SIZES), expected, strict=True):
                try:
                    outcomes[compare(model, dict(zip("nmp", sizes, strict=True)), trace)] += 1
                except AssertionError as error:
                    sys.exit(f"{error}, at -{level}:\n{nest.text}")
    print(dict(outcomes))
    if 2 * outcomes["equal"] < outcomes.total():
        sys.exit("too few runs could be compared")


if __name__ == "__main__":
    main(*sys.argv[1:])
