"""Compile time of rust-sroa: against sroa on the real programs, and as its input grows."""

from collections.abc import Callable, Iterable

from bench.options import Options
from bench.passes import compare_on_programs, scaling
from bench.programs import Stage

_HEADER = """target datalayout = "e-i64:64-n8:16:32:64"
define void @f(ptr %in, ptr %out, i32 %x, i64 %i) {
entry:
"""


def function(*parts: Iterable[str]) -> str:
    return _HEADER + "\n".join(line for part in parts for line in part) + "\nret void\n}\n"


def _field(name: str, base: str, k: int) -> str:
    return f"%{name}{k} = getelementptr inbounds i32, ptr {base}, i64 {k}\n"


def guarded(k: int, body: str) -> str:
    test = f"%c{k} = icmp eq i32 %x, {k}\nbr i1 %c{k}, label %then{k}, label %join{k}\n"
    return f"{test}then{k}:\n{body}\nbr label %join{k}\njoin{k}:"


def repeated(k: int, body: str, pointer: str) -> str:
    """A loop that ends when the bit at `pointer` says so."""
    test = f"%again{k} = load volatile i1, ptr {pointer}\n"
    latch = f"br i1 %again{k}, label %loop{k}, label %after{k}\nafter{k}:"
    return f"br label %loop{k}\nloop{k}:\n{body}\n{test}{latch}"


def show(k: int, pointer: str) -> str:
    return f"%v{k} = load i32, ptr {pointer}\nstore volatile i32 %v{k}, ptr %out"


def _copy(to: str, source: str, size: int) -> str:
    return f"call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {source}, i64 {size}, i1 false)"


def fields(n: int) -> str:
    """One object, each field of which is set and read."""
    sets = (_field("f", "%s", k) + f"store i32 {k}, ptr %f{k}" for k in range(n))
    return function([f"%s = alloca [{n} x i32]"], sets, (show(k, f"%f{k}") for k in range(n)))


def guarded_fields(n: int) -> str:
    """Each field is set under a branch of its own."""
    start = [f"%s = alloca [{n} x i32]", _copy("%s", "%in", 4 * n)]
    sets = (_field("f", "%s", k) + guarded(k, f"store i32 {k}, ptr %f{k}") for k in range(n))
    return function(start, sets, (show(k, f"%f{k}") for k in range(n)))


def blocks(n: int) -> str:
    """One scalar is set under many branches."""
    steps = (guarded(k, f"store i32 {k}, ptr %s") + show(k, "%s") for k in range(n))
    return function(["%s = alloca i32", "store i32 %x, ptr %s"], steps)


def objects(n: int) -> str:
    """Each scalar is set under a branch of its own."""
    starts = (f"%s{k} = alloca i32\nstore i32 %x, ptr %s{k}" for k in range(n))
    sets = (guarded(k, f"store i32 {k}, ptr %s{k}") for k in range(n))
    return function(starts, sets, (show(k, f"%s{k}") for k in range(n)))


def copy_chain(n: int) -> str:
    """Each object is copied to the next, and only the last has typed accesses."""
    names = ["%in", *(f"%s{k}" for k in range(n))]
    copies = (_copy(names[k + 1], names[k], 32) for k in range(n))
    reads = (_field("f", names[n], k) + show(k, f"%f{k}") for k in range(8))
    return function((f"{name} = alloca [32 x i8]" for name in names[1:]), copies, reads)


def selects(n: int) -> str:
    """Each store goes to one of two fields, and so becomes a branch."""
    start = [f"%s = alloca [{n + 1} x i32]", _field("f", "%s", 0)]
    choose = "%c{0} = icmp eq i32 %x, {0}\n%p{0} = select i1 %c{0}, ptr %f{0}, ptr %f{1}\n"
    sets = (
        _field("f", "%s", k + 1) + choose.format(k, k + 1) + f"store i32 {k}, ptr %p{k}"
        for k in range(n)
    )
    return function(start, sets, (show(k, f"%f{k}") for k in range(n)))


def indexed(n: int) -> str:
    """Many accesses to an array, beside a field that counts."""
    start = ["%s = alloca { [16 x i32], i32 }", _field("f", "%s", 16), "store i32 0, ptr %f16"]
    step = (
        "%v{0} = load i32, ptr %f16\n%w{0} = add i32 %v{0}, %x\nstore i32 %w{0}, ptr %f16\n"
        "%k{0} = and i32 %w{0}, 15\n%p{0} = getelementptr i32, ptr %s, i32 %k{0}\n"
        "store i32 {0}, ptr %p{0}"
    )
    return function(start, map(step.format, range(n)), [show(n, "%s")])


def _nest(n: int, body: Iterable[str]) -> list[str]:
    latch = (
        "%c{0} = load volatile i1, ptr %in\nbr i1 %c{0}, label %head{0}, label %exit{0}\nexit{0}:"
    )
    heads = (f"br label %head{k}\nhead{k}:" for k in range(n))
    return [*heads, *body, *map(latch.format, reversed(range(n)))]


def nested_loops(n: int) -> str:
    """One scalar is set in the innermost of many loops."""
    body = [show(0, "%s"), "%sum = add i32 %v0, 1", "store i32 %sum, ptr %s"]
    return function(["%s = alloca i32", "store i32 0, ptr %s"], _nest(n, body))


def objects_in_nest(n: int) -> str:
    """Many scalars are set before many loops, and set and read in the innermost."""
    starts = (f"%s{k} = alloca i32\nstore i32 0, ptr %s{k}" for k in range(n))
    sets = [*(f"store i32 %x, ptr %s{k}" for k in range(n)), "br label %reads\nreads:"]
    return function(starts, _nest(n, [*sets, *(show(k, f"%s{k}") for k in range(n))]))


def tables(n: int) -> str:
    """In one block, many large copies of which one element is read."""
    index = "\n%p{0} = getelementptr i32, ptr %s{0}, i64 %i\n"
    reads = (_copy(f"%s{k}", "%in", 256) + index.format(k) + show(k, f"%p{k}") for k in range(n))
    return function((f"%s{k} = alloca [64 x i32]" for k in range(n)), reads)


def chosen_loads(n: int) -> str:
    """In one block, many loads from either one scalar or other memory."""
    choose = "%c{0} = icmp eq i32 %x, {0}\n%p{0} = select i1 %c{0}, ptr %s, ptr %in\n"
    loads = (choose.format(k) + show(k, f"%p{k}") for k in range(n))
    return function(["%s = alloca i32", "store i32 %x, ptr %s"], loads)


SHAPES: list[Callable[[int], str]] = [
    fields,
    guarded_fields,
    blocks,
    objects,
    copy_chain,
    selects,
    indexed,
    nested_loops,
    objects_in_nest,
    tables,
    chosen_loads,
]


def run(options: Options) -> None:
    compare_on_programs(options, "sroa", "rust-sroa", Stage.FRONTEND, Stage.INLINED)
    scaling(
        options, "rust-sroa", {each.__name__.replace("_", " "): (each, 4000) for each in SHAPES}
    )
