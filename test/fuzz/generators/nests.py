"""Affine loop nests, with random sizes, pitches, overlaps, element types and source forms."""

from random import Random

from fuzz.program import INTEGERS, PAGE, WORDS, Input, Program

ELEMENTS = {"double": 8, "float": 4, "u32": 4, "u64": 8, "u8": 1}
FILLS = {"double": "DOUBLES", "float": "FLOATS"}
FIXED_PITCH = 80
ROWS = 80


class Writer:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.element = random.choice(["double", "double", *ELEMENTS])
        self.index = random.choice([WORDS[0], *WORDS])
        self.counter = random.choice(INTEGERS) if random.random() < 0.1 else self.index
        self.form = random.choice(["vla", "vla", "flat", "flat", "fixed", "rows"])
        # Where sizes and pointers are kept. A size in the arena may be overwritten by the loops.
        self.home = random.choice(["locals"] * 7 + ["struct", "struct", "arena"])
        self.mutation = random.choice([0, 0, 0, 0.05, 0.2])
        # Subscripts are shifted by this much, so that a mutated one is never negative.
        self.margin = 2 if self.mutation else 0
        # How many rows and columns past the sizes the loops go.
        self.overhang = 0
        self.counters: list[str] = []

    def declarations(self) -> list[str]:
        lines = [f"typedef {self.element} T; typedef {self.index} I; typedef {self.counter} J;"]
        lines.append(f"T s = 0, r = 1, c = 3, *row = (T *)C_ + {self.margin}; u64 count = 0;")
        for name in "ABC":
            shifted = f"(T *){name}_ + {self.margin} * pitch + {self.margin}"
            row = f"{name}_rows[r] = (T *){name}_ + r * pitch + {self.margin};"
            rows = f"T *{name}_rows[{ROWS}]; for (int r = 0; r < {ROWS}; r++) {row}"
            table = f"T **{name} = {name}_rows + {self.margin}; poke({name}_rows, 0);"
            lines.append(
                {
                    "vla": f"T (*{name})[pitch] = (void *)({shifted});",
                    "fixed": f"T (*{name})[{FIXED_PITCH}] = (void *)({shifted});",
                    "flat": f"T *{name} = {shifted};",
                    "rows": f"{rows} {table}",
                }[self.form]
            )
        if self.home == "struct":
            kind = "void *" if self.form == "vla" else "typeof(A)"
            fields = f"struct {{ I n, m, p, pitch; {kind} A; {kind} B; {kind} C; }}"
            lines.append(f"{fields} fields = {{n, m, p, pitch, A, B, C}}, *g = &fields;")
            lines.append("poke(&g, 0);")
        elif self.home == "arena":
            place = "limit < 99 ? (i64)(limit * (pitch + 1)) : -8"
            cell = f"(T *){self.random.choice('ABC')}_ + ({place})"
            lines.append(f"u8 *size = (u8 *)({cell}); *size = n;")
        return lines

    def named(self, name: str) -> str:
        """A size or an array, from where the program keeps it."""
        if self.home == "struct" and name in ("n", "m", "p", "pitch"):
            return f"g->{name}"
        if self.home == "struct" and name in "ABC":
            return f"((typeof({name}))g->{name})"
        return "(I)(*size & 63)" if self.home == "arena" and name == "n" else name

    def mutates(self) -> bool:
        return self.random.random() < self.mutation

    def at(self, array: str, row: str, column: str) -> str:
        """An element. A mutation changes it in a way that moves the dependences."""
        if self.mutates():
            array = self.random.choice("ABC")
        if self.mutates():
            row, column = column, row
        row, column = (self.subscript(each) for each in (row, column))
        if self.form == "flat":
            return f"{self.named(array)}[({row}) * {self.named('pitch')} + {column}]"
        return f"{self.named(array)}[{row}][{column}]"

    def subscript(self, text: str) -> str:
        if not self.mutates():
            return text
        other = self.random.choice(self.counters)
        rare = self.random.choice([f"({text}) / 2", f"({text}) & 15", f"((u8 *)B_)[{other}] % 16"])
        return self.random.choice([f"{text} + 1", f"{text} - 1", "0", other] * 2 + [rare])

    def loop(self, counter: str, low: str, high: str) -> str:
        """The head of a loop. The caller closes it."""
        outer = [each for each in self.counters if each != counter]
        high = self.named(high)
        if outer and self.mutates():
            other = self.random.choice(outer)
            band = f"({other} + 9 < {high} ? {other} + 9 : {high})"
            low, high = self.random.choice([(other, high), (low, other), (other, band)])
        self.counters = [*outer, counter]
        if self.mutates():
            return f"for (J {counter} = {high}; {counter}-- > {low};) {{"
        step = self.random.choice([2, 3]) if self.mutates() else 1
        tests = [f"{counter} < {high}"] * 12 + [f"{counter} + 1 <= {high}"]
        if low == "0" and step == 1 and self.home != "arena":
            tests.append(f"{counter} != {high}")
        return f"for (J {counter} = {low}; {self.random.choice(tests)}; {counter} += {step}) {{"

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
            leave = self.random.choice(["break", "continue", "continue", "return count"])
            reason = self.random.choice([f"{one} == limit", "limit < 20", f"{left} == {right}"])
            prefixes = [*guards, check, check, f"if ({reason}) {leave};"]
            prefixes += [f"count += {left} < {right};", f"r = {right};"]
            statement = f"{self.random.choice(prefixes)} {statement}"
        return statement

    def call(self, value: str) -> str:
        """Now and then, a function of a value."""
        if self.random.random() < 0.7:
            return value
        calls = [f"(T)(peek(&{self.at('B', '0', '0')}, 0) + {value})"]
        if self.element in FILLS:
            names = ["sqrt", "sqrt", "fabs", "floor", "cos", "log", "tanh"]
            calls += [f"(T)__builtin_{name}({value})" for name in names]
        else:
            calls += [f"(T)__builtin_popcountll({value})", f"(T)__builtin_bswap32({value})"] * 2
        return self.random.choice(calls)

    def product(self) -> str:
        x, y, z = self.random.sample("ABC", 3)
        operands = [(x, "i", "k"), (y, "k", "j")]
        operands = [
            self.random.choice([each, each, (each[0], each[2], each[1])]) for each in operands
        ]
        if self.random.random() < 0.35:
            head = self.loops(("i", "0", "n"), ("j", "0", "m"), ("k", "0", "p"))
            fold = self.fold(self.at(z, "i", "j"), *(self.at(*each) for each in operands))
            return f"{head} {fold} }}}}}}"
        head = self.loop("i", "0", "n") + self.loop(
            "j", "0", self.random.choice(["m", "m", "i + 1"])
        )
        cell = self.at(z, "i", "j")
        total = self.random.choice([cell, "s", "s"])
        start = f"{total} = {self.random.choice(['0', self.scale(cell)])};"
        inner = self.loop("k", "0", self.random.choice(["p", "p", "i", "j"]))
        fold = self.fold(total, *(self.at(*each) for each in operands))
        return f"{head} {start} {inner} {fold} }} {cell} = {self.call(total)} + c; }}}}"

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
        return f"{head} {row} = 0; {inner} {' '.join(lines)} }} {result} = {self.call(row)}; }}"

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
        self.overhang = max(self.overhang, 1)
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
        a, b = ("g->A", "g->B") if self.home == "struct" else ("A", "B")
        return text + f"__auto_type old = {a}; {a} = {b}; {b} = old;" * (pairs == ["AB"]) + "}"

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
        head = f"for (J i = {self.named('n')}; i-- > 0;) {{" + self.loop("j", "i + 1", "n")
        cell = self.at("A", "i", "j")
        inner = self.loop("k", "i + 1", "j")
        fold = self.fold(cell, self.at("A", "i", "k"), self.at("A", "k + 1", "j"))
        return f"{head} {inner} {fold} }}}}}}"

    def convolution(self) -> str:
        self.overhang = 7
        head = self.loop("i", "0", "n") + self.loop("j", "0", "m")
        cell = self.at("C", "i", "j")
        inner = self.loop("k", "0", "steps") + self.loop(
            "l", "0", self.random.choice(["steps", "3"])
        )
        fold = self.fold("s", self.at("A", "i + k", "j + l"), self.at("B", "k", "l"))
        return f"{head} s = 0; {inner} {fold} }}}} {cell} = s; }}}}"

    def pointer_walk(self) -> str:
        """A product whose inner loop steps pointers instead of subscripts."""
        head = self.loop("i", "0", "n") + self.loop("k", "0", "p")
        start = f"T *to = &{self.at('C', 'i', '0')}, *from = &{self.at('B', 'k', '0')};"
        width = self.named("m")
        walks = [
            f"for (T *end = to + {width}; to {test} end; to++, from++)" for test in ("<", "!=")
        ]
        walks.append(f"for (J left = {width}; left > 0; left--, to++, from++)")
        fold = self.fold("(*to)", self.at("A", "i", "k"), "(*from)")
        return f"{head} {start} {self.random.choice(walks)} {{ {fold} }} }}}}"

    def filled_rows(self) -> str:
        head = self.loop("i", "0", "n")
        row, length = f"&{self.at('C', 'i', '0')}", f"{self.named('m')} * sizeof(T)"
        fills = [f"memset({row}, {byte}, {length})" for byte in (0, 63)]
        fills.append(f"memmove({row}, &{self.at('B', 'i', '0')}, {length})")
        inner = self.loops(("k", "0", "p"), ("j", "0", "m"))
        fold = self.fold(self.at("C", "i", "j"), self.at("A", "i", "k"), self.at("B", "k", "j"))
        return f"{head} __builtin_{self.random.choice(fills)}; {inner} {fold} }}}}}}"

    def trailing_values(self) -> str:
        """Scalars that pass values along a row, and last beyond the nest."""
        head = self.loop("i", "0", "n") + self.random.choice(["s = 0; r = c;"] * 3 + ["s = 0;"])
        head += self.loop("j", "0", "m")
        value = self.scale(f"s + r + {self.call(self.at('A', 'i', 'j'))}")
        return f"{head} T next = {value}; r = s; s = next; {self.at('B', 'i', 'j')} = s; }}}}"


def generate(random: Random) -> Program:
    writer = Writer(random)
    kinds = [writer.product] * 5 + [writer.wavefront, writer.factorisation] * 3
    kinds += [writer.stencil] * 10 + [writer.through_a_row] * 6
    kinds += [writer.matrix_vector, writer.sweep, writer.interval, writer.convolution]
    kinds += [writer.pointer_walk, writer.filled_rows, writer.trailing_values]
    body = writer.declarations()
    for kind in random.choices(kinds, k=random.choice([1, 1, 1, 2, 3])):
        writer.counters = []
        body.append(kind())
    if random.random() < 0.3:
        body.append(random.choice(["*(T *)C_ = s;", "*(T *)C_ = r;"]))
    numbers = ", ".join(
        f"{writer.index} {name}" for name in ("n", "m", "p", "pitch", "steps", "limit")
    )
    inputs = [_input(random, writer, odd=number >= 3) for number in range(7)]
    return Program(f"void *A_, void *B_, void *C_, {numbers}", [*body, "return count;"], inputs)


def _input(random: Random, writer: Writer, odd: bool) -> Input:
    sizes = [random.choice([32, 33, 47, 48, 64, 65, random.randint(16, 68)]) for _ in range(3)]
    is_tight = not odd and not writer.mutation and random.random() < 0.6
    if is_tight:
        sizes = [sizes[0]] * 3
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
    start = 0 if is_tight and writer.home != "arena" else 64
    at = [start + place * extent for place in random.sample(range(3), 3)]
    if oddity == "overlap":
        moved, fixed = random.sample(range(3), 2)
        rows = random.choice([0, 0, 1, 5, sizes[0] - 1])
        at[moved] = at[fixed] + (rows * pitch + random.randrange(3)) * element
    numbers = [*sizes, pitch, random.choice([1, 2, 5, 8]), limit]
    size = (max(at) + extent + PAGE - 1) // PAGE * PAGE
    if is_tight:
        # One array starts at a guard page and one ends at another, so a stray load faults.
        last = sizes[0] - 1 + writer.overhang
        at[at.index(max(at))] = size - (last * pitch + last + 1) * element
    return Input(numbers, at, size, FILLS.get(writer.element, "BYTES"))
