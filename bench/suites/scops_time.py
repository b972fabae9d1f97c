"""Compile time of rust-scops: on real programs, which have few nests, and as its input grows."""

from collections.abc import Callable, Mapping

from bench.options import Options
from bench.passes import compare_on_programs, scaling
from bench.programs import Stage

Shape = Callable[[int], str]
ANALYSIS = "require<rust-scops>"
# LLVM's own forest of loops takes the square of the depth, so it is built before the timed pass.
LOOPS = "require<loops>"


def _function(body: str) -> str:
    return f"define void @f(i64 %n, ptr %a, ptr %b) {{\nentry:\n{body}ret void\n}}\n"


def _loop(name: str, body: str) -> str:
    return f"""br label %{name}.entry
{name}.entry:
br label %{name}.header
{name}.header:
%{name} = phi i64 [0, %{name}.entry], [%{name}.next, %{name}.latch]
{body}br label %{name}.latch
{name}.latch:
%{name}.next = add i64 %{name}, 1
%{name}.more = icmp slt i64 %{name}.next, %n
br i1 %{name}.more, label %{name}.header, label %{name}.exit
{name}.exit:
"""


def _update(k: int, i: str, j: str, steps: int = 1) -> str:
    sums = "".join(f"%v{k}.{at + 1} = fadd double %v{k}.{at}, 1.0\n" for at in range(steps))
    return f"""%p{k} = getelementptr [1000 x double], ptr %a, i64 %{i}, i64 %{j}
%q{k} = getelementptr [1000 x double], ptr %b, i64 %{j}, i64 %{i}
%v{k}.0 = load double, ptr %q{k}
{sums}store double %v{k}.{steps}, ptr %p{k}
"""


def nests(size: int) -> str:
    each = (_loop(f"i{k}", _loop(f"j{k}", _update(k, f"i{k}", f"j{k}"))) for k in range(size))
    return _function("".join(each))


def nesting(size: int) -> str:
    body = _update(0, "i0", "i1")
    for k in range(size):
        body = _loop(f"i{k}", body)
    return _function(body)


def statements(size: int) -> str:
    return _function(_loop("i", _loop("j", "".join(_update(k, "i", "j") for k in range(size)))))


def chain(size: int) -> str:
    return _function(_loop("i", _loop("j", _update(0, "i", "j", size))))


def branches(size: int) -> str:
    def guarded(k: int) -> str:
        test = f"%c{k} = icmp ne i64 %j, {3 * k}\nbr i1 %c{k}, label %then{k}, label %join\n"
        return f"{test}then{k}:\n{_update(k, 'i', 'j')}"

    body = "".join(map(guarded, range(size))) + "br label %join\njoin:\n"
    return _function(_loop("i", _loop("j", body)))


def remainders(size: int) -> str:
    steps = (f"%s{k} = add i64 %r{k}, %i\n%r{k + 1} = and i64 %s{k}, 511\n" for k in range(size))
    body = "%r0 = add i64 %j, 1\n" + "".join(steps) + _update(0, "i", f"r{size}")
    return _function(_loop("i", _loop("j", body)))


def objects(size: int) -> str:
    names = (f"@g{k} = global [1000 x [1000 x double]] zeroinitializer\n" for k in range(size))
    body = "".join(_update(k, "i", "j").replace("%a,", f"@g{k},") for k in range(size))
    return "".join(names) + _function(_loop("i", _loop("j", body)))


def _apart(k: int) -> str:
    """A nest that a call keeps from joining the next."""
    nest = _loop(f"i{k}", _loop(f"j{k}", _update(k, f"i{k}", f"j{k}")))
    return f'call void asm sideeffect "", ""()\n{nest}'


def regions(size: int) -> str:
    return _function("".join(map(_apart, range(size))))


def inner_regions(size: int) -> str:
    return _function(_loop("t", "".join(map(_apart, range(size)))))


def _swapping(k: int) -> str:
    swap = "".join(
        f"%{own}{k} = phi ptr [%{own}, %t{k}.entry], [%{other}{k}, %t{k}.latch]\n"
        for own, other in (("a", "b"), ("b", "a"))
    )
    step = _update(k, f"j{k}", f"j{k}").replace("%a,", f"%a{k},").replace("%b,", f"%b{k},")
    return _loop(f"t{k}", swap + _loop(f"j{k}", step))


def swaps(size: int) -> str:
    return _function("".join(map(_swapping, range(size))))


def inner_swaps(size: int) -> str:
    return _function(_loop("s", "".join(map(_swapping, range(size)))))


SIZES: dict[Shape, int] = {
    nesting: 40,
    statements: 4,
    chain: 40,
    branches: 4,
    remainders: 30,
    objects: 3,
}


def named(sizes: Mapping[Shape, int]) -> dict[str, tuple[Shape, int]]:
    return {shape.__name__: (shape, size) for shape, size in sizes.items()}


def bodies() -> dict[str, tuple[Shape, int]]:
    """Single nests that grow within the limits, and that grow past them."""
    past = named({statements: 500, chain: 3000, branches: 150, objects: 300})
    return named(SIZES) | {f"{name}, past the limit": each for name, each in past.items()}


def run(options: Options) -> None:
    compare_on_programs(options, "polly-custom<scops>", ANALYSIS, Stage.O2)
    shapes = bodies() | named({nests: 100, regions: 100, inner_regions: 100})
    scaling(options, f"{LOOPS},{ANALYSIS}", shapes)
