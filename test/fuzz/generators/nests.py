"""Affine loop nests, with random sizes, pitches, overlaps, element types and source forms."""

from random import Random

from fuzz.program import PAGE, WORDS, Input, Program

ELEMENTS = {"double": 8, "float": 4, "u32": 4, "u64": 8, "u8": 1}
FILLS = {"double": "DOUBLES", "float": "FLOATS"}
FIXED_PITCH = 80
# Subscripts are shifted by this much, so that a neighbour's is never negative.
MARGIN = 2


class Writer:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.element = random.choice(["double", "double", *ELEMENTS])
        self.index = random.choice([WORDS[0], *WORDS])
        self.form = random.choice(["vla", "vla", "flat", "flat", "fixed", "rows"])
        self.mutation = random.choice([0, 0, 0.05, 0.2])
        self.counters: list[str] = []

    def declarations(self) -> list[str]:
        lines = [f"typedef {self.element} T; typedef {self.index} I;", "T s = 0, c = 3;"]
        lines.append(f"T *row = (T *)C_ + {MARGIN};")
        for name in "ABC":
            shifted = f"(T *){name}_ + {MARGIN} * pitch + {MARGIN}"
            row = f"{name}_rows[r] = (T *){name}_ + r * pitch + {MARGIN};"
            rows = f"T *{name}_rows[80]; for (int r = 0; r < 80; r++) {row}"
            lines.append(
                {
                    "vla": f"T (*{name})[pitch] = (void *)({shifted});",
                    "fixed": f"T (*{name})[{FIXED_PITCH}] = (void *)({shifted});",
                    "flat": f"T *{name} = {shifted};",
                    "rows": f"{rows} T **{name} = {name}_rows + {MARGIN}; poke({name}_rows, 0);",
                }[self.form]
            )
        return lines

    def mutates(self) -> bool:
        return self.random.random() < self.mutation

    def at(self, array: str, row: str, column: str) -> str:
        """An element. A mutation changes it in a way that moves the dependences."""
        if self.mutates():
            array = self.random.choice("ABC")
        if self.mutates():
            row, column = column, row
        row, column = (self.subscript(each) for each in (row, column))
        return (
            f"{array}[({row}) * pitch + {column}]"
            if self.form == "flat"
            else f"{array}[{row}][{column}]"
        )

    def subscript(self, text: str) -> str:
        if not self.mutates():
            return text
        return self.random.choice(
            [f"{text} + 1", f"{text} - 1", "0", self.random.choice(self.counters)]
        )

    def loop(self, counter: str, low: str, high: str) -> str:
        """The head of a loop. The caller closes it."""
        outer = [each for each in self.counters if each != counter]
        if outer and self.mutates():
            other = self.random.choice(outer)
            band = f"({other} + 9 < {high} ? {other} + 9 : {high})"
            low, high = self.random.choice([(other, high), (low, other), (other, band)])
        self.counters = [*outer, counter]
        if self.mutates():
            return f"for (I {counter} = {high}; {counter}-- > {low};) {{"
        step = self.random.choice([2, 3]) if self.mutates() else 1
        return f"for (I {counter} = {low}; {counter} < {high}; {counter} += {step}) {{"

    def loops(self, *specs: tuple[str, str, str]) -> str:
        order = list(specs)
        if all(low in "01" for _, low, _ in specs) and self.random.random() < 0.3:
            self.random.shuffle(order)
        return " ".join(self.loop(*spec) for spec in order)

    def scale(self, value: str) -> str:
        """Keeps floating-point values finite, so that an error stays visible."""
        return f"({value}) * (T)0.21" if self.element in FILLS else f"({value}) * 3u"

    def fold(self, target: str, left: str, right: str) -> str:
        product, total = self.scale(f"1u * {left} * {right}"), f"(T)({left} + {right})"
        forms = [f"{target} += {product};", f"{target} -= {product};"] * 3
        forms.append(f"{target} = {target} < {total} ? {target} : {total};")
        forms.append(f"{target} = {self.scale(target)} + {total};")
        forms.append(f"if ({left} > {right}) {target} += {right};")
        if self.element not in FILLS:
            forms.append(f"{target} += {right} ? {left} / {right} : 1;")
        statement = self.random.choice(forms)
        if self.mutates():
            one, other = self.random.choices(self.counters, k=2)
            guards = [f"if ({one} != {other})", f"if ({one} + {other} < n)", f"if ({one} % 2)"]
            check = f"if ((u64){one} >= (u64)limit) fail(1);"
            statement = f"{self.random.choice([*guards, check, check])} {statement}"
        return statement

    def product(self) -> str:
        x, y, z = self.random.sample("ABC", 3)
        operands = [(x, "i", "k"), (y, "k", "j")]
        operands = [
            self.random.choice([each, each, (each[0], each[2], each[1])]) for each in operands
        ]
        if self.random.random() < 0.5:
            head = self.loops(("i", "0", "n"), ("j", "0", "m"), ("k", "0", "p"))
            fold = self.fold(self.at(z, "i", "j"), *(self.at(*each) for each in operands))
            return f"{head} {fold} }}}}}}"
        head = self.loop("i", "0", "n") + self.loop(
            "j", "0", self.random.choice(["m", "m", "i + 1"])
        )
        cell = self.at(z, "i", "j")
        total = self.random.choice([cell, "s"])
        start = f"{total} = {self.random.choice(['0', self.scale(cell)])};"
        inner = self.loop("k", "0", self.random.choice(["p", "p", "i", "j"]))
        fold = self.fold(total, *(self.at(*each) for each in operands))
        return f"{head} {start} {inner} {fold} }} {cell} = {total} + c; }}}}"

    def matrix_vector(self) -> str:
        head = self.loop("i", "0", "n")
        row = self.random.choice([self.at("C", "0", "i"), "s"])
        result = self.at("C", "0", "i")
        inner = self.loop("j", "0", self.random.choice(["m", "m", "i"]))
        vector = self.random.choice("BBC")
        lines = [self.fold(row, self.at("A", "i", "j"), self.at(vector, "0", "j"))]
        if self.random.random() < 0.4:
            lines.append(
                self.fold(self.at("C", "1", "j"), self.at("A", "i", "j"), self.at("B", "1", "i"))
            )
        root = f"sqrt({row})" if self.element in FILLS and self.random.random() < 0.2 else row
        return f"{head} {row} = 0; {inner} {' '.join(lines)} }} {result} = {root}; }}"

    def factorisation(self) -> str:
        if self.random.random() < 0.5:
            head = self.loop("k", "0", "n")
            low = self.random.choice(["k + 1", "0"])
            head += self.loop("i", low, "n")
            pivot = f"{self.at('A', 'i', 'k')} = {self.scale(self.at('A', 'i', 'k'))};" * (
                low != "0"
            )
            inner = self.loop("j", low, "n")
            fold = self.fold(self.at("A", "i", "j"), self.at("A", "i", "k"), self.at("A", "k", "j"))
            return f"{head} {pivot} {inner} {fold} }}}}}}"
        text = self.loop("i", "0", "n")
        for low, high, depth in [("0", "i", "j"), ("i", "n", "i")][: self.random.randint(1, 2)]:
            text += self.loop("j", low, high)
            cell, diagonal = self.at("A", "i", "j"), self.at("A", "j", "j")
            text += self.loop("k", "0", depth)
            other = self.at("A", *self.random.choice(["kj", "kj", "jk"]))
            text += f"{self.fold(cell, self.at('A', 'i', 'k'), other)} }}"
            text += f"{cell} = {self.scale(f'{cell} + {diagonal}')}; }}" if low == "0" else "}"
            self.counters = ["i"]
        return text + "}"

    def stencil(self) -> str:
        text = "for (I t = 0; t < steps; t++) {"
        pairs = self.random.choice([["AB", "BA"], ["AA"], ["AB"], ["AB", "CB", "BC"], ["AB"]])
        flat = self.random.random() < 0.2
        for source, target in map(tuple, pairs):
            self.counters = []
            rows = [] if flat else [("i", "1", "n")]
            text += self.loops(*rows, ("j", "1", "m"))
            offsets = self.random.sample([(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1)], 4)
            row = "1" if flat else "i"
            terms = (self.at(source, f"{row} + {y}", f"j + {x}") for y, x in offsets)
            text += f"{self.at(target, row, 'j')} = {self.scale(' + '.join(terms))};" + "}" * (
                2 - flat
            )
        swap = "__auto_type old = A; A = B; B = old;" * (pairs == ["AB"])
        return text + swap + "}"

    def wavefront(self) -> str:
        head = self.loop("i", "1", "n") + "s = c;" + self.loop("j", "1", "m")
        total = f"s = {self.scale('s')} + {self.at('A', 'i', 'j')};"
        left = self.random.choice(["s", *[self.at("B", "i", "j - 1")] * 2])
        above = self.at("B", "i - 1", self.random.choice(["j", "j", "j - 1", "j + 1"]))
        value = self.scale(f"{self.scale(f'{above} + {left}')} + {self.at('A', 'i', 'j')}")
        return f"{head} {total * (left == 's')} {self.at('B', 'i', 'j')} = {value}; }}}}"

    def sweep(self) -> str:
        head = self.loops(("i", "0", "n"), ("j", "1", "m"))
        down = self.random.random() < 0.4
        cell, before = (
            ("j", "i") if down else ("i", "j"),
            ("j - 1", "i") if down else ("i", "j - 1"),
        )
        value = self.scale(f"{self.at('B', *before)} + {self.at('A', *cell)}")
        if self.random.random() < 0.3:
            head += f"s = {self.scale('s')} + {self.at('A', *cell)};"
            value = "s"
        return f"{head} {self.at('B', *cell)} = {value}; }}}}"

    def through_a_row(self) -> str:
        text = self.loop("i", "0", "n") + self.loop("j", "0", "m")
        cell = self.at("C", "0", "j") if self.mutates() else f"row[{self.subscript('j')}]"
        text += f"{cell} = c;" + self.loop("k", "0", "p")
        text += self.fold(cell, self.at("A", "i", "k"), self.at("B", "k", "j")) + "}}"
        self.counters = ["i"]
        return f"{text} {self.loop('j', '0', 'm')} {self.at('A', 'i', 'j')} = {cell}; }}}}"

    def interval(self) -> str:
        self.counters = ["i"]
        head = "for (I i = n; i-- > 0;) {" + self.loop("j", "i + 1", "n")
        cell = self.at("A", "i", "j")
        inner = self.loop("k", "i + 1", "j")
        fold = self.fold(cell, self.at("A", "i", "k"), self.at("A", "k + 1", "j"))
        return f"{head} {inner} {fold} }}}}}}"

    def convolution(self) -> str:
        head = self.loop("i", "0", "n") + self.loop("j", "0", "m")
        cell = self.at("C", "i", "j")
        inner = self.loop("k", "0", "steps") + self.loop(
            "l", "0", self.random.choice(["steps", "3"])
        )
        fold = self.fold("s", self.at("A", "i + k", "j + l"), self.at("B", "k", "l"))
        return f"{head} s = 0; {inner} {fold} }}}} {cell} = s; }}}}"


def generate(random: Random) -> Program:
    writer = Writer(random)
    kinds = [writer.product, writer.wavefront] * 3 + [writer.factorisation] * 2
    kinds += [writer.stencil] * 7 + [writer.through_a_row] * 6
    kinds += [writer.matrix_vector, writer.sweep, writer.interval, writer.convolution]
    body = writer.declarations()
    for kind in random.choices(kinds, k=random.choice([1, 1, 1, 2, 3])):
        writer.counters = []
        body.append(kind())
    if random.random() < 0.3:
        body.append("*(T *)C_ = s;")
    numbers = ", ".join(
        f"{writer.index} {name}" for name in ("n", "m", "p", "pitch", "steps", "limit")
    )
    inputs = [_input(random, writer, odd=number >= 3) for number in range(7)]
    return Program(f"void *A_, void *B_, void *C_, {numbers}", [*body, "return 0;"], inputs)


def _input(random: Random, writer: Writer, odd: bool) -> Input:
    sizes = [random.choice([32, 33, 47, 48, 64, 65, random.randint(16, 68)]) for _ in range(3)]
    pitch = max(sizes) + random.choice([0, 1, 4, 9])
    limit = 99
    oddity = random.choice(["size", "size", "pitch", "overlap", "limit"]) if odd else ""
    if oddity == "size":
        sizes[random.randrange(3)] = random.choice([0, 1, 2, 3, 5, 9, -1 * writer.index.signed])
    elif oddity == "pitch":
        pitch = random.choice([1, pitch // 2, max(sizes) - 1])
    elif oddity == "limit":
        limit = random.randrange(max(sizes))
    if writer.form == "fixed":
        pitch = FIXED_PITCH
    element = ELEMENTS[writer.element]
    extent = (82 * pitch + 90) * element
    at = [0, extent, 2 * extent]
    if oddity == "overlap":
        moved, fixed = random.sample(range(3), 2)
        rows = random.choice([0, 0, 1, 5, sizes[0] - 1])
        at[moved] = at[fixed] + (rows * pitch + random.randrange(3)) * element
    numbers = [*sizes, pitch, random.choice([1, 2, 5, 8]), limit]
    size = (max(at) + extent + PAGE - 1) // PAGE * PAGE
    return Input(numbers, at, size, FILLS.get(writer.element, "BYTES"))
