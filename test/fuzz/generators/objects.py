"""Stack objects under unions, partial copies, chosen pointers and run-time indices."""

from dataclasses import dataclass
from random import Random

from fuzz.program import Input, Program

SIZES = {"u8": 1, "i16": 2, "u32": 4, "u64": 8, "float": 4, "double": 8}
WIDE = {"u8x4": 4, "u32x2": 8, "f32x4": 16, "u32x4": 16, "unsigned __int128": 16}
PRELUDE = [
    "typedef u8 u8x4 __attribute__((vector_size(4)));",
    "typedef u32 u32x2 __attribute__((vector_size(8)));",
    "typedef u32 u32x4 __attribute__((vector_size(16)));",
    "typedef float f32x4 __attribute__((vector_size(16)));",
    # `rewrites.retype_moves` gives these the types that C does not have.
    *(f"typedef i16 move{size} __attribute__((vector_size({size})));" for size in (4, 8, 16)),
    "#define AT(T, p) (((struct __attribute__((packed)) { T it; } *)(p))->it)",
    "#define BITS(x) ({ __auto_type v = (x); u64 w[2] = {0};"
    " __builtin_memcpy(w, &v, sizeof v); w[0] * 3 + w[1]; })",
    "u64 h = a;",
]


@dataclass(frozen=True)
class Field:
    """An array, or a scalar if it has no dimensions."""

    path: str
    element: str
    dimensions: tuple[int, ...]


@dataclass(frozen=True)
class Object:
    name: str
    fields: list[Field]
    size: int
    """At most its `sizeof`."""


class Writer:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.lines = list(PRELUDE)
        self.dynamic = random.choice([0, 0, 0.3, 0.9])
        self.counters: list[str] = []
        self.objects = [self.declare(f"o{number}") for number in range(random.randint(1, 3))]
        kinds = [self.read, self.write, self.update, self.punned, self.copy, self.fill]
        kinds += [self.chosen, self.through_pointer, self.escape, self.branch, self.loop]
        kinds += [self.cursor, self.slide, self.records, self.bag, self.text, self.table]
        kinds += [self.tail, self.picked, self.lookup, self.move, self.watched, self.dead]
        kinds += [self.shift, self.partly, self.relay]
        # These reach their rewrites least often.
        kinds += [self.watched, self.dead, self.cursor, self.lookup, self.lookup]
        # A program that used every kind would never leave an object worth promoting.
        self.kinds = [self.read, self.write, *random.sample(kinds, random.randint(1, 6))]

    def declare(self, name: str) -> Object:
        random = self.random
        keyword = random.choice(["struct", "struct", "union", "struct __attribute__((packed))"])
        fields, sizes, members = [], [], []
        for number in range(random.choice([1, 1, 2, 3, 5])):
            element = random.choice(list(SIZES))
            shape = random.choice([(), (), (2,), (3,), (4,), (4,), (8,), (16,), (2, 2), (3, 3)])
            members.append(f"{element} f{number}{''.join(f'[{n}]' for n in shape)};")
            fields.append(Field(f"{name}.f{number}", element, shape))
            sizes.append(SIZES[element] * (shape or (1,))[0] * (*shape, 1, 1)[1])
        self.lines.append(f"{keyword} {{ {' '.join(members)} }} {name};")
        start = f"A + {random.randrange(64)}"
        whole = f"__builtin_memcpy(&{name}, {start}, sizeof {name});"
        self.lines.append(random.choice([whole, f"__builtin_memset(&{name}, 0, sizeof {name});"]))
        return Object(name, fields, max(sizes) if keyword == "union" else sum(sizes))

    def number(self) -> str:
        return self.random.choice(["a", "b", "c", "d", "h", "(h >> 7)", *self.counters * 3])

    def index(self, count: int) -> str:
        if self.random.random() >= self.dynamic:
            return str(self.random.randrange(count))
        number = self.random.choice([self.number(), f"A[{self.number()} & 255]"])
        low_bits = (1 << count.bit_length() - 1) - 1
        forms = [f"(u32){number} % {count}", f"{number} & {low_bits}"]
        return self.random.choice([*forms, f"{count - 1} - (i32)({number} & {low_bits})"])

    def place(self) -> tuple[str, str]:
        """An lvalue and its type."""
        field = self.random.choice(self.random.choice(self.objects).fields)
        return field.path + "".join(f"[{self.index(n)}]" for n in field.dimensions), field.element

    def span(self, size: int) -> str:
        """A pointer to `size` bytes, in an object if one is large enough."""
        roomy = [each for each in self.objects if each.size >= size]
        if not roomy or self.random.random() < 0.15:
            return f"B + {self.random.randrange(64)}"
        chosen = self.random.choice(roomy)
        unit = self.random.choice([1, size, size])
        return f"(u8 *)&{chosen.name} + {unit} * ({self.index((chosen.size - size) // unit + 1)})"

    def typed_span(self) -> tuple[str, int]:
        return self.random.choice([*SIZES.items(), *WIDE.items()])

    def read(self) -> str:
        return f"h = h * 31 + BITS({self.place()[0]});"

    def write(self) -> str:
        place, ty = self.place()
        return f"{{ {ty} v = ({ty})({self.number()} + {self.random.randrange(9)}); {place} = v; }}"

    def update(self) -> str:
        place, ty = self.place()
        return self.read() if ty in ("float", "double") else f"{place} += (u64){self.number()};"

    def punned(self) -> str:
        ty, size = self.typed_span()
        one, other = (f"AT({ty}, {self.span(size)})" for _ in range(2))
        volatile = f"AT(volatile {ty}, {self.span(size)})"
        forms = [f"h += BITS({one});", f"{one} = {other};", f"{volatile} = {other};"]
        return self.random.choices(forms, [8, 8, 1])[0]

    def length(self) -> tuple[str, int]:
        most = self.random.randint(1, self.random.choice(self.objects).size)
        return self.random.choice([str(most), str(most), f"({self.index(most + 1)})"]), most

    def copy(self) -> str:
        length, most = self.length()
        if self.random.random() < 0.5:
            return f"__builtin_memmove({self.span(most)}, {self.span(most)}, {length});"
        inwards = f"{self.span(most)}, A + {self.random.randrange(64)}"
        return (
            f"__builtin_memcpy({self.random.choice([inwards, f'C, {self.span(most)}'])}, {length});"
        )

    def fill(self) -> str:
        length, most = self.length()
        byte = self.random.choice(["0", "0xa5", self.number()])
        return f"__builtin_memset({self.span(most)}, {byte}, {length});"

    def chosen(self) -> str:
        ty, size = self.typed_span()
        skip = self.random.choice([0, 0, size])
        one, other = self.span(size + skip), self.span(size + skip)
        place = f"AT({ty}, ({self.number()} & 1 ? {one} : {other}) + {skip})"
        return self.random.choice([f"h += BITS({place});", f"{place} = AT({ty}, A + 8);"])

    def through_pointer(self) -> str:
        pointers = f"struct {{ u8 *to[2]; }} s = {{{{{self.span(2)}, {self.span(2)}}}}}, t = s;"
        return f"{{ {pointers} *t.to[{self.index(2)}] += 1; h += s.to[{self.index(2)}][1]; }}"

    def cursor(self) -> str:
        """A pointer that moves up and down an object, as a stack's top does."""
        chosen = self.random.choice(self.objects)
        ty, size = self.random.choice([each for each in SIZES.items() if each[1] <= chosen.size])
        step = size * self.random.randint(1, min(3, chosen.size // size))
        start = self.random.choice([0, 0, chosen.size % step])
        low, last = f"(u8 *)&{chosen.name} + {start}", (chosen.size - start) // step - 1
        up = f"if (A[k] & 1 && p < low + {step * last}) p += {step};"
        down = f"if (A[k] & 2 && p != low) p -= {step};"
        access = f"h += BITS(AT({ty}, p)); {down} AT({ty}, p) = AT({ty}, A + k);"
        head = f"u8 *low = {low}, *p = low + {step} * ({self.index(last + 1)});"
        return f"{{ {head} for (u32 k = 0; k < e; k++) {{ {up} {access} }} }}"

    def slide(self) -> str:
        """Moves some elements by one place, as an insertion into a list does."""
        chosen = self.random.choice(self.objects)
        size = self.random.choice([each for each in (1, 2, 4, 8, 12) if each <= chosen.size])
        count = chosen.size // size
        ends = ", ".join(self.random.sample(["p", f"p + {size}"], 2))
        head = f"u64 k = (u32){self.number()} % {count}; u8 *p = (u8 *)&{chosen.name} + {size} * k;"
        return f"{{ {head} __builtin_memmove({ends}, {size} * ({count - 1} - k)); }}"

    def records(self) -> str:
        count, ty = self.random.randint(2, 4), self.random.choice(list(SIZES))
        one, other, third = (f"r[(u32){self.number()} % {count}]" for _ in range(3))
        table = f"struct {{ {ty} n; u8 *to; }} r[{count}] = {{{'{1, A}, ' * count}}};"
        steps = (
            f"{one}.to = B; {other}.n += 2; {third} = {one}; h += *{other}.to + BITS({third}.n);"
        )
        return f"{{ {table} {steps} }}"

    def bag(self) -> str:
        """An index that lives beside its array, and may run on into the next field."""
        random = self.random
        count, ty = random.choice([3, 4, 8]), random.choice(["u8", "u32", "i32", "u64"])
        last, start = count - 1 + random.choice([0, 0, 0, 1, 2]), random.randrange(3)
        steps = [
            f"g.at = g.at == {last} ? 0 : g.at + 1;",
            f"if (++g.at > {last}) g.at = {start};",
            f"if (g.at < {last} && A[k] & 1) g.at++;",
            f"if (A[k] & 1) g.at = g.at ? g.at - 1 : {last}; else if (A[k] <= {last}) g.at = A[k];",
        ]
        layout = f"struct {{ u8 item[{count}], next, more; {ty} at; }} g = {{.at = {start}}};"
        body = f"((u8 *)&g)[g.at] = A[k]; g.next += 3; g.more ^= k; {random.choice(steps)}"
        result = f"h += g.next * 7 + g.more + g.at + g.item[(u32){self.number()} % {count}];"
        return f"{{ {layout} for (u32 k = 0; k < e; k++) {{ {body} }} {result} }}"

    def text(self) -> str:
        """An object that points into itself, unless the pointer is changed."""
        other = self.random.choice(["", "", "", "if (A[k] & 4) t.data = B;", "t.data = t.own + 1;"])
        layout = "struct { u8 *data; u32 size; u8 own[9]; } t = {0}; t.data = t.own;"
        body = f"t.data[t.size & 7] = A[k]; t.size += A[k] & 1; {other}"
        drop = self.random.choice(["", "if (t.data != t.own) poke(t.data, 2);"])
        result = f"{drop} h += t.size + t.data[{self.number()} & 7];"
        return f"{{ {layout} for (u32 k = 0; k < e; k++) {{ {body} }} {result} }}"

    def table(self) -> str:
        """A large copy whose source changes before a little of it is read."""
        ty, index = self.random.choice(["u8", "i16", "u32"]), self.number()
        read = self.random.choice([f"h += t[{index} & 15];", f"if ({index} < 16) h += t[{index}];"])
        copy = f"{ty} t[16]; __builtin_memcpy(t, B + {self.random.randrange(8)}, sizeof t);"
        return f"{{ {copy} B[{self.number()} & 31] += 1; {read} }}"

    def tail(self) -> str:
        ty, size = self.random.choice([("i16", 2), ("u32", 4), ("u64", 8), ("u64", 8)])
        start = self.random.choice([0, 0, self.random.randrange(size)])
        copy = f"__builtin_memcpy((u8 *)&w + {start}, A + 3, {self.number()} % {size - start + 1});"
        return f"{{ {ty} w = {self.random.choice(['0', self.number()])}; {copy} h = h * 3 + w; }}"

    def picked(self) -> str:
        """The address of one of several scalars, or of other memory."""
        one, other, third = self.random.choices(["&x", "&y", "&z", "(u32 *)C"], k=3)
        inner = self.random.choice([other, f"({self.number()} & 4 ? {other} : {third})"])
        start = f"u32 x = a, y = b, z = 5, *p = {self.number()} & 1 ? {one} : {inner};"
        use = self.random.choice(["h += *p;", "h += *p;", "*p += 3;", "y++; h += *p;"])
        return f"{{ {start} {use} h += x * 3 + y * 5 + z; }}"

    def lookup(self) -> str:
        """An index that is one of a few constants."""
        one, other, third = self.random.choices(range(4), k=3)
        inner = self.random.choice([str(other), f"(B[1]++ & 1 ? {other} : (B[2]++, {third}))"])
        return f"{{ u64 t[4] = {{a, b, c, d}}; h += t[{self.number()} & 1 ? {one} : {inner}]; }}"

    def move(self) -> str:
        size = self.random.choice([4, 8, 16])
        return f"AT(move{size}, {self.span(size)}) = AT(move{size}, {self.span(size)});"

    def watched(self) -> str:
        """An object that a call reads, and that is then moved whole."""
        size, word = self.random.choice([4, 8, 16]), f"t[{self.random.randrange(4)}]"
        write = self.random.choice(["", f"{word} = c;", f"if (b & 1) {word}++;"])
        start = f"u32 t[4] = {{a, b, 7, h}}; h += peek(t, 16); {write}"
        moves = (f"AT(move{size}, {self.span(size)}) = AT(move{size}, t);" for _ in range(2))
        return f"{{ {start} {' '.join(moves)} }}"

    def dead(self) -> str:
        """What does nothing, what never runs, and an address that is only just valid."""
        name = self.random.choice(self.objects).name
        start, end = f"(u8 *)&{name}", f"((u8 *)&{name} + sizeof {name})"
        outside = self.random.choice([end, f"({end} + 3)", f"({start} - 2)"])
        forms = [
            f"__builtin_memcpy({self.span(1)}, A, 0);",
            f"__builtin_memmove({start}, {start}, sizeof {name});",
            f"if (e > 99) h += *{outside};",
            f"if (e > 99) {outside}[-1] = h;",
            f"if (e > 99) h += {end}[8];",
            f"{end}[-1] += 1;",
        ]
        return self.random.choice(forms)

    def shift(self) -> str:
        """A move within an object of which one end must stay in memory."""
        word, start = self.random.choice([(0, 1), (4, 0)])
        ends = ", ".join(self.random.sample(["t", "t + 1"], 2))
        kept = f"AT(volatile u32x4, t + {start})"
        moved = f"__builtin_memmove({ends}, {self.random.choice([8, 12, 16, 16])});"
        body = f"t[{word}] = a; {kept} = AT(u32x4, A); {moved} h += t[{word}] + BITS({kept});"
        return f"{{ u32 t[5]; {body} }}"

    def partly(self) -> str:
        """An integer is copied though only a part of it is set."""
        part, whole = self.random.choice([("u8", "u32"), ("i16", "u64"), ("u32", "u64")])
        at = self.random.randrange(SIZES[whole] // SIZES[part])
        read = f"(({part} *)&u)[{at}]"
        return f"{{ {whole} t, u; (({part} *)&t)[{at}] = {self.number()}; u = t; h += {read}; }}"

    def relay(self) -> str:
        """A copy through a temporary, between places that may overlap or change meanwhile."""
        count = self.random.randint(2, 9)
        field, source, target = (self.random.randrange(count) for _ in range(3))
        steps = [f"t[{field}] = a;", f"h += t[{source}];", f"h ^= t[{target}];", "B[5] += 1;"]
        between = " ".join(self.random.sample(steps, self.random.randint(1, 3)))
        inwards = f"__builtin_memcpy(t, B + {source}, sizeof t);"
        outwards = f"__builtin_memcpy(B + {target}, t, sizeof t);"
        return f"{{ u32 t[{count}]; {inwards} {between} {outwards} }}"

    def escape(self) -> str:
        length, most = self.length()
        call = self.random.choice(["h += peek", "h += peek", "poke"])
        return f"{call}({self.span(most)}, {length});"

    def branch(self) -> str:
        return f"if ({self.number()} & 2) {{ {self.block(2)} }} else {{ {self.block(1)} }}"

    def loop(self) -> str:
        counter = f"i{len(self.counters)}"
        head = f"for (u32 {counter} = 0; {counter} < e; {counter}++)"
        self.counters.append(counter)
        body = self.block(3)
        self.counters.pop()
        return f"{head} {{ {body} }}"

    def block(self, most: int) -> str:
        simple = [kind for kind in self.kinds if kind not in (self.branch, self.loop)]
        kinds = self.kinds if self.random.random() < 0.3 and len(self.counters) < 2 else simple
        return "\n".join(kind() for kind in self.random.choices(kinds, k=most))


def generate(random: Random) -> Program:
    writer = Writer(random)
    body = [
        *writer.lines,
        *(kind() for kind in random.choices(writer.kinds, k=random.randint(3, 14))),
    ]
    for each in writer.objects:
        whole = f"__builtin_memcpy(C, &{each.name}, {each.size}); h += peek(C, {each.size});"
        body.append(random.choice([whole, writer.read(), writer.read()]))
    inputs = [
        Input([*(random.getrandbits(32) for _ in range(4)), trips]) for trips in (0, 1, 5, 19)
    ]
    parameters = "u8 *A, u8 *B, u8 *C, u32 a, u32 b, u64 c, u64 d, u32 e"
    return Program(parameters, [*body, "return h;"], inputs)
