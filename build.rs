//! Compiles the C++ half of every bridge in `src/llvm` against LLVM 22's headers.

use std::{env, fs, path::PathBuf, process::Command};

fn main() {
    println!("cargo::rerun-if-changed=src/llvm");
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    // A debug build keeps the assertions in LLVM's headers, which a release host has compiled out.
    let has_assertions = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some();
    cxx_build::bridges(bridges())
        .file("src/llvm/cpp/host.cpp")
        .include("src/llvm/cpp")
        .flag(format!("-isystem{}", llvm_config("--includedir")))
        .std("c++17")
        .flags(["-fno-rtti", "-fno-exceptions", "-fvisibility-inlines-hidden"])
        .flag(if has_assertions { "-UNDEBUG" } else { "-DNDEBUG" })
        .debug(false)
        .compile("bridge");
    weaken_eager_references();
    // Only the unit tests link libLLVM. The plugin takes it from its host.
    println!("cargo::rustc-link-search={}", llvm_config("--libdir"));
}

/// The loader binds LLVM's data, and functions whose address is taken, before the plugin can check
/// its host's version. As weak symbols they may be missing in the wrong host.
fn weaken_eager_references() {
    let (bridge, list) = (out_dir().join("libbridge.a"), out_dir().join("eager-symbols"));
    let tool = |name| Command::new(PathBuf::from(llvm_config("--bindir")).join(name));
    let relocations = output_of(tool("llvm-objdump").arg("--reloc").arg(&bridge));
    let is_call = |line: &str| ["_PLT", "_CALL", "_JUMP"].iter().any(|kind| line.contains(kind));
    let symbols = relocations.lines().filter(|line| !is_call(line)).filter_map(|line| {
        let symbol = line.split_whitespace().nth(2)?.split(['+', '-']).next()?;
        (symbol.starts_with("_Z") && symbol.contains("4llvm")).then(|| format!("{symbol}\n"))
    });
    fs::write(&list, symbols.collect::<String>()).expect("OUT_DIR is writable");
    output_of(tool("llvm-objcopy").arg("--weaken-symbols").args([list, bridge]));
}

fn bridges() -> Vec<PathBuf> {
    let entries = fs::read_dir("src/llvm").expect("src/llvm is readable");
    let mut bridges: Vec<_> = entries
        .map(|entry| entry.expect("src/llvm is readable").path())
        .filter(|path| fs::read_to_string(path).is_ok_and(|text| text.contains("\n#[cxx::bridge")))
        .collect();
    bridges.sort();
    bridges
}

fn out_dir() -> PathBuf {
    env::var_os("OUT_DIR").expect("cargo sets OUT_DIR").into()
}

fn llvm_config(query: &str) -> String {
    let tool = env::var("LLVM_CONFIG").unwrap_or_else(|_| "llvm-config-22".into());
    output_of(Command::new(tool).arg(query))
}

fn output_of(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {command:?} ({error}); run scripts/setup"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}
