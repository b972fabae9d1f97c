"""The real programs as executables that run a workload, for `kernels.measure`.

Builds are cached by everything that goes into them, the plugin's bytes included.
"""

from collections.abc import Sequence
from pathlib import Path

from bench.cache import cached, digest
from bench.kernels import UNSTABLE_RUSTC, Toolchain, link, measure, show_speedups
from bench.options import Options
from bench.passes import opt
from bench.programs import SQLITE, ZSTD, Program, Stage
from bench.table import Seconds
from bench.tools import BENCH, execute, llvm, scratch

O2 = Toolchain(("-O2",), ("-Copt-level=2",))


def compile_library(program: Program, toolchain: Toolchain, folder: Path) -> Seconds:
    """Compiles each source into the empty `folder`, uncached. Gives the time it took."""
    flags = toolchain.rust_flags if program.is_rust else ("-c", *toolchain.flags)
    name = "lib{}.rlib" if program.is_rust else "{}.o"
    total = 0.0
    for source in program.sources:
        files = [source, "-o", folder / name.format(source.stem)]
        total += execute(*program.compiler, *flags, *map(str, files), env=UNSTABLE_RUSTC).seconds
    return Seconds(total)


def link_workload(program: Program, library: Sequence[Path], executable: Path) -> Path:
    """Links the library's objects to its driver, which is always built the same way."""
    if program.is_rust:
        dependency = f"--extern={program.crate_name}={library[0]}"
        execute("rustc", "--edition=2021", "-O", dependency, program.driver, "-o", executable)
        return executable
    with scratch() as folder:
        driver = folder / "driver.o"
        include = ["-I", str(BENCH / "include")]
        execute(*program.compiler, *include, "-O2", "-c", program.driver, "-o", driver)
        return link([driver, *library], executable)


def with_flags(options: Options, program: Program, toolchain: Toolchain, executable: Path) -> Path:
    """Builds a program with its own compiler, as in `O2.plus("-g").with_plugin(options.plugin)`."""
    recipe = repr(toolchain)
    plugin = options.plugin.read_bytes() if str(options.plugin) in recipe else b""

    def make(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        compile_library(program, toolchain, folder)

    library = cached(f"builds/{program.name}-{digest(program.version, recipe, plugin)}", make)
    return link_workload(program, sorted(library.iterdir()), executable)


def optimised(options: Options, program: Program, pipeline: str) -> Path:
    """A program's bitcode after `pipeline`. In `default<...>`, that is stock LLVM's."""
    ours = "rust-" in pipeline
    key = digest(program.version, pipeline, options.plugin.read_bytes() if ours else b"")
    module = program.ir(Stage.FRONTEND)

    def make(output: Path) -> None:
        if ours:
            opt(options, pipeline, module, "-o", output)
        else:
            execute(llvm("opt"), f"-passes={pipeline}", module, "-o", output)

    return cached(f"builds/{program.name}-{key}.bc", make)


def machine_code(module: Path) -> Path:
    """The object file that `llc -O2` makes of a bitcode file."""
    llc = [str(llvm("llc")), "-O2", "-filetype=obj", "-relocation-model=pic"]
    return cached(
        f"builds/{digest(module.read_bytes())}.o",
        lambda output: execute(*llc, module, "-o", output),
    )


def code_size(*objects: Path) -> int:
    """The bytes of machine code in objects and archives."""
    sections = execute(llvm("llvm-size"), "-A", *objects).stdout.splitlines()
    return sum(int(line.split()[1]) for line in sections if line.startswith(".text"))


def compare_pipeline(options: Options, pipeline: str) -> None:
    """Builds SQLite and zstd through `pipeline` and `default<O2>`, and compares their workloads."""
    for program in filter(lambda each: options.selects(each.name), (SQLITE, ZSTD)):
        modules = {"stock": program.ir(Stage.O2), "ours": optimised(options, program, pipeline)}
        with scratch() as folder:
            builds = {
                name: link_workload(program, [machine_code(module)], folder / name)
                for name, module in modules.items()
            }
            timings = measure(builds, rounds=options.rounds)
        show_speedups(f"Run time of {program.name}; results are identical", timings)


def compare_builds(options: Options, program: Program, toolchain: Toolchain) -> None:
    """Builds a program with and without the plugin, and compares their workloads."""
    toolchains = {"stock": toolchain, "plugin": toolchain.with_plugin(options.plugin)}
    with scratch() as folder:
        builds = {
            name: with_flags(options, program, each, folder / name)
            for name, each in toolchains.items()
        }
        timings = measure(builds, rounds=options.rounds)
    flags = " ".join(toolchain.rust_flags if program.is_rust else toolchain.flags)
    show_speedups(f"Run time of {program.name} at {flags}; results are identical", timings)
