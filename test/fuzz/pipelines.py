"""The ways in which a trial runs our passes."""

from dataclasses import dataclass
from random import Random

from fuzz.targets import Target

# What each pass needs before it, on IR from the front end, to meet the forms that it rewrites.
_CANONICAL = "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg"
_ROTATED = f"{_CANONICAL},loop-mssa(licm,loop-rotate,licm),simplifycfg"
PASSES = {
    "rust-slsr": ["sroa", _CANONICAL],
    "rust-sroa": ["", "", "instcombine<no-verify-fixpoint>,simplifycfg", _CANONICAL],
    "rust-scalarrepl": ["", "sroa", _CANONICAL],
    "rust-indvars": ["sroa", _ROTATED, _ROTATED],
    "rust-polyopt": [
        _ROTATED,
        f"{_ROTATED},loop-simplify",
        f"{_ROTATED},loop(indvars),gvn,{_CANONICAL},loop-simplify",
    ],
}
_TARGET_OF = {
    "addresses": ["rust-slsr"],
    "objects": ["rust-sroa", "rust-sroa", "rust-scalarrepl"],
    "counters": ["rust-indvars"],
    "nests": ["rust-polyopt"],
}
_FORMS = {
    "rust-slsr": ["rust-slsr", "rust-slsr<max-chain=2>", "rust-slsr-widen,rust-slsr"],
    "rust-sroa": ["rust-sroa", "rust-sroa<preserve-cfg>", "rust-sroa<strict-inbounds>"],
    "rust-scalarrepl": [
        "rust-scalarrepl",
        "rust-scalarrepl<force>",
        *(f"rust-scalarrepl<force;form={form}>" for form in ("scalars", "words", "vector")),
    ],
    "rust-indvars": [
        "loop(rust-indvars)",
        "loop(rust-indvars<split>)",
        "loop(rust-indvars<split;min-stretch=1>)",
        "loop-mssa(rust-indvars<split;min-stretch=2>)",
        "loop-mssa(rust-indvars<split>)",
    ],
    "rust-polyopt": [
        "rust-polyopt",
        f"rust-polyopt-unswap,{_CANONICAL},loop-simplify,rust-polyopt",
        "rust-polyopt-unswap,rust-clean-up,rust-polyopt",
    ],
}
_OPTIONS = {
    "always": [0, 1, 1, 1],
    "tile": [0, 0, 2, 3, 8, 13],
    "vector-bits": [0, 0, 128, 256],
    "l1-kib": [0, 0, 4],
    "l2-kib": [0, 0, 16],
    "strict-inbounds": [0, 1, 1],
    "exact-copies": [0, 0, 0, 1],
}
_CHECKS = ["dom-info", "loop-info", "loop-lcssa", "memoryssa", "scev"]


@dataclass(frozen=True)
class Pipeline:
    text: str
    stock: str
    """The same without our passes, to tell LLVM's bugs from ours."""
    options: tuple[str, ...]
    """For `opt` with the plugin."""
    clang_flags: tuple[str, ...]


def choose(random: Random, generator: str, target: Target) -> Pipeline:
    """One pass alone, all in a random order, or a default pipeline."""
    options = [f"-geppasses-{name}={random.choice(values)}" for name, values in _OPTIONS.items()]
    options = random.choice([[], options, options]) + [f"-verify-{name}" for name in _CHECKS]
    flags = [random.choice(target.processors)]
    flags += ["-g"] * (random.random() < 0.15)
    mode = random.choices(
        ["alone", "shuffled", "default"], [3, 1, 5 if generator == "nests" else 2]
    )
    if mode == ["default"]:
        text = stock = f"default<{random.choice(['O1', 'Os', *['O2', 'O3'] * 5])}>"
        return Pipeline(text, stock, tuple(options), tuple(flags))
    if mode == ["alone"]:
        names = [random.choice(_TARGET_OF.get(generator, list(PASSES)))]
    else:
        names = random.sample(list(PASSES), len(PASSES))
    steps = [(random.choice(PASSES[name]), random.choice(_FORMS[name])) for name in names]
    text = ",".join(part for step in steps for part in step if part)
    stock = ",".join(before or "no-op-function" for before, _ in steps)
    checks = ("-verify-each", "-verify-analysis-invalidation")
    return Pipeline(f"function({text})", f"function({stock})", (*options, *checks), tuple(flags))
