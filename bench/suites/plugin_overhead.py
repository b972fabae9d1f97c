"""What the plugin adds to compile time, code size and run time of ordinary programs."""

from collections.abc import Callable
from functools import partial

from bench.builds import O2, code_size, compare_builds, compile_library
from bench.kernels import UNSTABLE_RUSTC, Toolchain
from bench.options import Options
from bench.programs import PROGRAMS, ZSTD, Program
from bench.table import Change, Seconds, Table
from bench.tools import Arg, execute, in_turns, llvm, progress, scratch


def run(options: Options) -> None:
    if options.selects("loading"):
        loading(options)
    programs = [each for each in PROGRAMS if options.selects(each.name)]
    columns = ("program", "stock", "plugin", "compile time", "code size")
    table = Table("Building at -O2", *columns)
    for program in programs:
        add_build(table, options, program.name, partial(compile_program, program))
    for kind in filter(options.selects, ("-flto=thin", "-flto=full")):
        add_build(table, options, f"{ZSTD.name} {kind}", partial(link_program, options, kind))
    table.show()
    for program in programs:
        compare_builds(options, program, O2)


def loading(options: Options) -> None:
    table = Table("Compiling an empty file", "host", "stock", "plugin", "added")
    with scratch() as folder:
        (folder / "empty.rs").touch()
        (folder / "empty.ll").touch()
        execute(llvm("clang"), "-w", "-flto", "-c", "empty.ll", "-o", "empty.bc", cwd=folder)
        hosts: dict[str, tuple[list[Arg], str]] = {
            "opt": ([llvm("opt"), "-O2", "empty.ll"], "-load-pass-plugin"),
            "clang": ([llvm("clang"), "-O2", "-c", "-xc", "empty.rs"], "-fpass-plugin"),
            "lld": ([llvm("ld.lld"), "-shared", "empty.bc"], "--load-pass-plugin"),
            "rustc": (["rustc", "-O", "--crate-type=lib", "empty.rs"], "-Zllvm-plugins"),
        }
        for host, (command, flag) in hosts.items():
            stock = partial(execute, *command, "-o", "out", cwd=folder, env=UNSTABLE_RUSTC)
            jobs = {"stock": stock, "plugin": partial(stock, f"{flag}={options.plugin}")}
            runs = in_turns(jobs, 10 * options.rounds).values()
            old, new = (Seconds(min(each.wall_seconds for each in rounds)) for rounds in runs)
            table.add(host, old, new, Seconds(new - old))
    table.show()


Build = Callable[[Toolchain], tuple[Seconds, int]]
"""Gives the time that it took, and the size of the code."""


def add_build(table: Table, options: Options, name: str, build: Build) -> None:
    progress(name)
    jobs = {each: partial(build, each) for each in (O2, O2.with_plugin(options.plugin))}
    (old, old_size), (new, new_size) = map(min, in_turns(jobs, options.rounds).values())
    table.add(name, old, new, Change(new / old), Change(new_size / old_size))


def compile_program(program: Program, toolchain: Toolchain) -> tuple[Seconds, int]:
    with scratch() as folder:
        return compile_library(program, toolchain, folder), code_size(*folder.iterdir())


def link_program(options: Options, kind: str, toolchain: Toolchain) -> tuple[Seconds, int]:
    plugin = [f"--load-pass-plugin={options.plugin}"] * (toolchain != O2)
    with scratch() as folder:
        compiling = compile_library(ZSTD, toolchain.plus(kind, "-fPIC"), folder)
        objects, library = sorted(folder.iterdir()), folder / "library.so"
        linking = execute(llvm("ld.lld"), "-shared", *plugin, *objects, "-o", library).seconds
        return Seconds(compiling + linking), code_size(library)
