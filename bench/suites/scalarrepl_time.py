"""Compile time of rust-scalarrepl as its input grows."""

from bench.options import Options
from bench.passes import scaling
from bench.suites.sroa_time import function, guarded, repeated, show

_ARRAY = "%s{0} = alloca [4 x i32]\nstore <4 x i32> zeroinitializer, ptr %s{0}, align 4"


def _access(k: int, array: int) -> str:
    return (
        f"%k{k} = add i64 %i, {k}\n%p{k} = getelementptr inbounds i32, ptr %s{array}, i64 %k{k}\n"
    )


def accesses(n: int) -> str:
    """One array is written and read many times."""
    steps = (f"{_access(k, 0)}store i32 {k}, ptr %p{k}\n{show(k, '%s0')}" for k in range(n))
    return function([_ARRAY.format(0)], steps)


def blocks(n: int) -> str:
    """One array is written under many branches."""
    steps = (_access(k, 0) + guarded(k, f"store i32 {k}, ptr %p{k}") for k in range(n))
    return function([_ARRAY.format(0)], steps, [show(0, "%s0")])


def objects(n: int) -> str:
    """Each array is written under a branch of its own."""
    steps = (_access(k, k) + guarded(k, f"store i32 {k}, ptr %p{k}") for k in range(n))
    return function(map(_ARRAY.format, range(n)), steps, (show(k, f"%s{k}") for k in range(n)))


def loops(n: int) -> str:
    """One array is written in many loops."""
    steps = (repeated(k, _access(k, 0) + f"store i32 {k}, ptr %p{k}", "%in") for k in range(n))
    return function([_ARRAY.format(0)], steps, [show(0, "%s0")])


def run(options: Options) -> None:
    shapes = {each.__name__: (each, 1200) for each in (accesses, blocks, objects, loops)}
    scaling(options, "rust-scalarrepl<force>", shapes)
