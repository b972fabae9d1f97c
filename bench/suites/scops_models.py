"""How many kernels rust-scops and Polly model whole, and how long that takes them."""

import json
import re
from pathlib import Path

from bench.nest_programs import before_vectoriser, case_of, sources
from bench.options import Options
from bench.passes import costs, opt
from bench.table import Ratio, Table
from bench.tools import execute, llvm, progress, scratch

OURS, POLLY = "require<rust-scops>", "polly-custom<scops>"


def extract_kernel(source: Path, level: str, module: Path) -> bool:
    """Writes the kernel's function alone to the module. Says whether the source has one."""
    ir = before_vectoriser(source, level)
    name = "product" if source.suffix == ".rs" else source.stem
    found = re.search(rf"^define .*@(\w*{name}\w*)\(", ir, re.MULTILINE)
    if found:
        module.write_text(ir)
        execute(llvm("llvm-extract"), f"-func={found[1]}", "-S", module, "-o", module)
    return found is not None


def deepest_loop(options: Options, module: Path) -> int:
    loops = opt(options, "print<loops>", module, "-disable-output").stderr
    return max(map(int, re.findall(r"Loop at depth (\d+)", loops)))


def we_model(options: Options, module: Path) -> bool:
    """One model with the deepest nest, and no nest left out."""
    flags = ["-pass-remarks-missed=rust-scops", "-disable-output"]
    *remarks, line = opt(options, "print<rust-scops-json>", module, *flags).stderr.splitlines()
    depths = [each["depth"] for each in json.loads(line)["scops"]]
    return not remarks and len(depths) == 1 and depths[0] >= deepest_loop(options, module)


def polly_models(options: Options, module: Path) -> bool:
    """Any model with the deepest nest."""
    run = opt(options, POLLY, module, "-polly-print-scops", "-disable-output")
    depths = re.findall(r"Max Loop Depth: +(\d+)", run.stdout + run.stderr)
    return max(map(int, depths), default=0) >= deepest_loop(options, module)


def run(options: Options) -> None:
    counts = Table("Kernels modelled whole", "level", "kernels", "Polly", "rust-scops")
    for level in ("O2", "O3"):
        title = f"Time to find and build the models at -{level}, where both succeed"
        times = Table(title, "kernel", "Polly", "rust-scops", "speed-up")
        results = []
        with scratch() as folder:
            for source in sources(options):
                if extract_kernel(source, level, module := folder / "kernel.ll"):
                    progress(f"{case_of(source)} at -{level}")
                    results.append((polly_models(options, module), we_model(options, module)))
                    if all(results[-1]):
                        old, new = (each.seconds for each in costs(options, [POLLY, OURS], module))
                        times.add(case_of(source), old, new, Ratio(old / new))
        times.show()
        counts.add(level, len(results), *(sum(each[at] for each in results) for at in (0, 1)))
    counts.show()
