"""Compile time of rust-slsr: against slsr on the real programs, and as its input grows."""

from collections.abc import Callable

from bench.options import Options
from bench.passes import compare_on_programs, scaling
from bench.programs import Stage
from bench.suites.sroa_time import repeated

_HEADER = """target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i64 %row, i64 %stride, i64 %mask) {
entry:
"""


def function(step: Callable[[int], str]) -> Callable[[int], str]:
    return lambda size: _HEADER + "\n".join(map(step, range(size))) + "\nret void\n}\n"


def _store(k: int, index: str) -> str:
    return f"%a{k} = getelementptr inbounds i32, ptr %p, i64 {index}\nstore i32 0, ptr %a{k}\n"


def _row(k: int, row: str, offset: int) -> str:
    product = f"%r{k} = add nsw i64 {row}, {offset}\n%m{k} = mul nsw i64 %r{k}, %stride\n"
    return product + _store(k, f"%m{k}")


def _load(k: int) -> str:
    return f"%i{k} = load volatile i64, ptr %q\n"


def unrelated(k: int) -> str:
    return _load(k) + _store(k, f"%i{k}")


def one_column(k: int) -> str:
    return _row(k, "%row", k)


def many_columns(k: int) -> str:
    return (_load(k) if k % 4 == 0 else "") + _row(k, f"%i{k - k % 4}", k % 4)


def guarded_column(k: int) -> str:
    guard = f"%c{k} = icmp sgt i64 %mask, {k}\nbr i1 %c{k}, label %then{k}, label %join{k}\n"
    return f"{guard}then{k}:\n{one_column(k)}br label %join{k}\njoin{k}:"


def long_sum(k: int) -> str:
    return f"%s{k} = add i64 {f'%s{k - 1}' if k else '%row'}, %stride\n" + _store(k, f"%s{k}")


def quotients(k: int) -> str:
    divide = f"%r{k} = add nuw i64 %row, {k}\n%d{k} = udiv i64 %r{k}, %stride\n"
    return divide + _store(k, f"%d{k}")


def loops(k: int) -> str:
    return repeated(k, "".join(map(many_columns, range(k, k + 4))), "%q") if k % 4 == 0 else ""


def run(options: Options) -> None:
    compare_on_programs(options, "slsr", "rust-slsr", Stage.O2)
    steps = (unrelated, one_column, many_columns, guarded_column, long_sum, quotients, loops)
    shapes = {step.__name__.replace("_", " "): (function(step), 3000) for step in steps}
    scaling(options, "rust-slsr", shapes)
