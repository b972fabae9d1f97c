"""Configures LLVM's lit for the tests in test/. docs/testing.md lists the substitutions.

`--param profile=release` tests target/release instead of target/debug, and
`--param plugin=PATH` tests any build of the plugin. `scripts/test --valgrind` sets `stand_ins`.
"""

import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

import lit.formats

# lit runs this file with both names defined.
config: Any
lit_config: Any

root = Path(__file__).resolve().parent
target = root / os.environ.get("CARGO_TARGET_DIR", "target")
profile = lit_config.params.get("profile", "debug")
plugin = Path(lit_config.params.get("plugin", target / profile / "libgeppasses.so")).resolve()
if not plugin.exists():
    lit_config.fatal(f"{plugin} is missing; scripts/test builds it and runs these tests")


def output_of(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


llvm_config = os.environ.get("LLVM_CONFIG", "llvm-config-22")
llvm_bin = output_of(llvm_config, "--bindir")

config.name = "geppasses"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ll", ".c", ".cpp", ".rs", ".cl", ".test"]
config.excludes = ["Inputs"] + [entry.name for entry in root.iterdir() if entry.name != "test"]
config.test_source_root = str(root)
config.test_exec_root = str(target / "lit")

config.environment["PATH"] = os.pathsep.join([llvm_bin, os.environ["PATH"]])
if stand_ins := lit_config.params.get("stand_ins"):
    config.environment["PATH"] = os.pathsep.join([stand_ins, config.environment["PATH"]])
    config.environment["LLVM_BIN"] = llvm_bin
    config.available_features.add("valgrind")
for variable in ("HOME", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "LLVM_CONFIG"):
    if variable in os.environ:
        config.environment[variable] = os.environ[variable]

quoted = shlex.quote(str(plugin))
checks = ["dom-info", "loop-info", "loop-lcssa", "memoryssa", "scev", "analysis-invalidation"]
verifiers = " ".join(f"-verify-{name}" for name in ["each", *checks])
config.environment["VERIFIERS"] = verifiers
stock_rustc = "rustc --edition=2021 -Ccodegen-units=1"
# lit substitutes in this order, so a name must come before any that it starts with.
config.substitutions += [
    ("%plugin", quoted),
    ("%root", shlex.quote(str(root))),
    ("%opt", f"opt -load-pass-plugin={quoted} {verifiers}"),
    ("%clangxx", f"clang++ -fpass-plugin={quoted} -fverify-intermediate-code"),
    ("%clang", f"clang -fpass-plugin={quoted} -fverify-intermediate-code"),
    ("%rustc", f"env RUSTC_BOOTSTRAP=1 {stock_rustc} -Zverify-llvm-ir -Zllvm-plugins={quoted}"),
    ("%stock_rustc", stock_rustc),
    ("%same_output", f"{shlex.quote(str(root / 'test/Inputs/same-output'))} {quoted} '%t'"),
]

# Features, for `REQUIRES:` lines.
host = output_of(llvm_config, "--host-target")
config.available_features.add(host.partition("-")[0])
for tool in ("gdb", "qemu-aarch64", "aarch64-linux-gnu-gcc", "dpkg-deb", "opt-19"):
    if shutil.which(tool):
        config.available_features.add(tool)
config.available_features |= {"avx2", "fma", "avx512f"} & set(
    Path("/proc/cpuinfo").read_text().split()
)
# rustc can load the plugin only if it is built on the same LLVM.
if "LLVM version: 22." in output_of("rustc", "-vV"):
    config.available_features.add("rustc")
else:
    config.suffixes.remove(".rs")
