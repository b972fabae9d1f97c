"""Compile time of rust-indvars: against indvars on the real programs, and as its input grows."""

from collections.abc import Callable

from bench.builds import optimised
from bench.options import Options
from bench.passes import compare_on_programs, costs, scaling
from bench.programs import PROGRAMS, Stage
from bench.table import Ratio, Table
from bench.tools import progress

PEER, OURS = "loop(indvars)", "loop(rust-indvars)"
# What the loops of a default pipeline have been through when `indvars` first meets them.
_CANONICAL = "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>"
ROTATED = f"cgscc(inline,function({_CANONICAL},loop-mssa(licm,loop-rotate),{_CANONICAL})),globaldce"

_HEADER = """target datalayout = "e-n8:16:32:64"
declare void @fail() noreturn
define void @f(ptr %p, i32 %n, i32 %m) {
entry:
"""


def _function(body: str) -> str:
    return f"{_HEADER}{body}ret void\n}}\n"


def _open(name: str, before: str) -> str:
    counter = f"%i{name} = phi i32 [0, %{before}], [%next{name}, %latch{name}]\n"
    return f"br label %loop{name}\nloop{name}:\n{counter}"


def _close(name: str) -> str:
    return f"""br label %latch{name}
latch{name}:
%next{name} = add nsw i32 %i{name}, 1
%more{name} = icmp slt i32 %next{name}, %n
br i1 %more{name}, label %loop{name}, label %done{name}
done{name}:
"""


def _store(k: int, index: str) -> str:
    return f"""%wide{k} = sext i32 {index} to i64
%at{k} = getelementptr i32, ptr %p, i64 %wide{k}
store i32 0, ptr %at{k}
"""


def _one_loop(size: int, step: Callable[[int], str]) -> str:
    return _function(_open("", "entry") + "".join(map(step, range(size))) + _close(""))


def users(size: int) -> str:
    return _one_loop(size, lambda k: f"%u{k} = add nsw i32 %i, {k}\n" + _store(k, f"%u{k}"))


def chain(size: int) -> str:
    def link(k: int) -> str:
        return f"%u{k} = add i32 {f'%u{k - 1}' if k else '%i'}, %m\n" + _store(k, f"%u{k}")

    return _one_loop(size, link)


def checks(size: int) -> str:
    return _one_loop(
        size,
        lambda k: f"""%u{k} = add i32 %i, {k}
%ok{k} = icmp ult i32 %u{k}, %m
br i1 %ok{k}, label %pass{k}, label %fail{k}
fail{k}:
call void @fail()
unreachable
pass{k}:
""",
    )


def counters(size: int) -> str:
    phis = "".join(f"%c{k} = phi i32 [{k}, %entry], [%d{k}, %latch]\n" for k in range(size))
    steps = "".join(f"%d{k} = add nsw i32 %c{k}, 3\n" + _store(k, f"%c{k}") for k in range(size))
    return _function(_open("", "entry") + phis + steps + _close(""))


def loops(size: int) -> str:
    def one(k: int) -> str:
        body = f"%r{k} = srem i32 %i{k}, %m\n" + _store(k, f"%r{k}")
        return _open(str(k), f"done{k - 1}" if k else "entry") + body + _close(str(k))

    return _function("".join(map(one, range(size))))


def nesting(size: int) -> str:
    heads = (
        _open(str(k), f"loop{k - 1}" if k else "entry") + _store(k, f"%i{k}") for k in range(size)
    )
    return _function("".join(heads) + "".join(_close(str(k)) for k in reversed(range(size))))


SHAPES = ((users, 400), (chain, 400), (checks, 400), (counters, 200), (loops, 100), (nesting, 30))


def compare_on_fresh_loops(options: Options) -> None:
    table = Table("Compile time on loops just rotated", "program", PEER, OURS, "speed-up")
    for program in filter(lambda each: options.selects(each.name), PROGRAMS):
        progress(f"{program.name}, rotated")
        old, new = costs(options, [PEER, OURS], optimised(options, program, ROTATED))
        table.add(program.name, old.seconds, new.seconds, Ratio(old.seconds / new.seconds))
    table.show()


def run(options: Options) -> None:
    compare_on_fresh_loops(options)
    compare_on_programs(options, PEER, OURS, Stage.O2)
    shapes = {shape.__name__: (shape, size) for shape, size in SHAPES}
    scaling(options, "loop(rust-indvars<split>)", shapes)
