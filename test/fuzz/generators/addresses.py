"""Families of related products, addresses and quotients, with values near the integer limits."""

import re
from random import Random

from fuzz.program import INTEGERS, WORDS, Input, Integer, Program

NAMES = "abcdef"
ELEMENTS = ["u8", "u16", "u32", "u64", "struct { u32 x[3]; }"]

# The reference traps on an overflow only if the value is used. The others compute it regardless,
# as code that has been hoisted does, and so have poison that must not spread.
PRELUDE = [
    "#if __has_feature(undefined_behavior_sanitizer)",
    "#define SPECULATED(c, x) if (c) sink(x)",
    "#else",
    "#define SPECULATED(c, x) { __auto_type v = (x); if (c) sink(v); }",
    "#endif",
]


def generate(random: Random) -> Program:
    main = random.choice(WORDS)
    types = [main if random.random() < 0.8 else random.choice(WORDS) for _ in NAMES]
    families = [_family(random, main) for _ in range(random.randint(1, 3))]
    statements = [statement for family in families for statement in family]
    if random.random() < 0.3:
        random.shuffle(statements)
    body = [*PRELUDE, f"typedef {random.choice(ELEMENTS)} E;", "E *p = memory;", "u64 h = 0;"]
    body += _under_control_flow(random, statements)
    parameters = ", ".join(f"{ty} {name}" for ty, name in zip(types, NAMES, strict=True))
    inputs = [_input(random, types, extreme=number >= 4) for number in range(12)]
    return Program(f"void *memory, u32 *B, u32 *C, {parameters}", [*body, "return h;"], inputs)


def _family(random: Random, main: Integer) -> list[str]:
    """One expression at several constants."""
    b, s, t, u = random.sample(NAMES, 4)
    cast = random.choice([main, main, *INTEGERS])
    shape = random.choice(
        [
            f"{b} + K * {s}",
            f"{b} - K * {s}",
            f"({b} + K) * {s}",
            f"({b} + K) * {s} + {t}",
            f"({b} + K) * {s} + {t} + L",
            f"({cast})({b} + K) * {s}",
            f"({cast})(({b} + K) * {s})",
            f"({cast})(K * {s}) + {b}",
            f"({b} * 8 | K & 7) * {s}",
            f"(({cast})({b} ^ 0x80000000) + K) * {s}",
            f"{b} * ({s} + K) + {t}",
            f"({b} + K * {t}) * {s}",
            f"{b} + (({cast}){s} << (K & 3))",
            f"(({b} + K) * {s} + {t} + L) * {u} + {b}",
            f"((int){b} + K) * (int){s} + (int){t} + L",
            f"(((int){b} + K) * (int){s} + ((int){t} + L)) * (int){u} + (int){b} + K",
            f"({b} + K) / {s}",
            f"({b} + K) % {s}",
            f"({b} + K) / {s} * {t} + ({b} + K) % {s}",
            f"({b} + K) / 7 + ({b} + L) % 7",
        ]
    )
    use = random.choice(
        [
            "sink(X);",
            "h = h * 31 + (X);",
            "sink_address(&p[X]);",
            "sink_address(&p[X]);",
            f"sink_address(&((u32(*)[5])memory)[X][{t} & 3]);",
            "h = h * 31 + B[X];",
            "C[X] += h;",
        ]
    )
    is_guarded = random.random() < 0.2
    if is_guarded:
        test = random.choice(["<", "<", "<=", ">", ">="])
        use = f"if ({random.choice([b, b, f'(i64){b}'])} + K {test} {u}) sink(X);"
    start, step = random.randint(-2, 2), random.choice([1, 1, 1, -1, 2, 3, 16])
    constants = [start + step * index for index in range(random.randint(2, 9) + 4 * is_guarded)]
    if random.random() < 0.15:
        constants.append(random.choice([2**31 - 1, -(2**31) + 1, 2**16, 255]))
    speculates = not is_guarded and not {"/", "%", "<"} & set(shape) and random.random() < 0.3
    unsigned = re.sub(r"\b[a-f]\b", rf"(u{main.bits})\g<0>", shape)

    def statement(k: int) -> str:
        text = use.replace("X", shape)
        if speculates:
            # The members that wrap freely could take one that may be poison as their basis.
            forms = [
                f"{{ SPECULATED({random.choice(NAMES)} == 2, {shape}); }}",
                f"sink({unsigned});",
            ]
            text = random.choice(forms)
        return re.sub(r"\bL\b", f"({random.randint(-1, 1)})", text.replace("K", f"({k})"))

    return [statement(k) for k in constants]


def _under_control_flow(random: Random, statements: list[str]) -> list[str]:
    guarded = random.choice([0, 0, 0.3, 1])
    lines: list[str] = []
    for statement in statements:
        if random.random() < guarded:
            follows_if = bool(lines) and lines[-1].startswith("if")
            test = f"if ({random.choice(NAMES)} & {1 << random.randrange(3)})"
            statement = f"{'else' if follows_if and random.random() < 0.4 else test} {statement}"
        lines.append(statement)
    if random.random() < 0.25:
        return [f"for (int i = f & 3; i > 0; i--, {random.choice(NAMES)}++) {{", *lines, "}"]
    return lines


def _input(random: Random, types: list[Integer], extreme: bool) -> Input:
    numbers = [random.randint(-3 * ty.signed, 9) or 1 for ty in types]
    for index in random.sample(range(len(types)), random.randint(1, 3) * extreme):
        choices = [types[index].near_limit(random, 6), random.getrandbits(16), 1, 2, -1, 0]
        numbers[index] = random.choices(choices, [6, 2, 1, 1, 1, 1])[0]
    return Input(numbers, at=(32768, 32768, 32768), size=65536)
