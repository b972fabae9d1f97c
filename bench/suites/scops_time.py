"""Compile time of rust-scops: on real programs, which have few nests, and as its input grows."""

from bench.options import Options
from bench.passes import compare_on_programs, scaling
from bench.programs import Stage

ANALYSIS = "require<rust-scops>"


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


def run(options: Options) -> None:
    compare_on_programs(options, "polly-custom<scops>", ANALYSIS, Stage.O2)
    sizes = {nests: 100, nesting: 40, statements: 500, chain: 3000, branches: 150}
    scaling(options, ANALYSIS, {shape.__name__: (shape, size) for shape, size in sizes.items()})
