//! An LLVM 22 pass plugin that optimises address arithmetic, stack objects, induction variables
//! and loop nests. `docs/architecture.md` describes the layers.

mod address;
mod indvars;
mod llvm;
mod pass;
mod plugin;
mod polyopt;
mod scalarrepl;
mod scop;
mod slots;
mod slsr;
mod sroa;
mod ssa;

use std::ffi::CStr;

const VERSION: &CStr =
    match CStr::from_bytes_with_nul(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes()) {
        Ok(version) => version,
        Err(_) => panic!("a version holds no NUL"),
    };

/// What a host calls after loading the plugin.
#[unsafe(no_mangle)]
extern "C" fn llvmGetPassPluginInfo() -> llvm::PluginInfo {
    extern "C" fn register(builder: llvm::PassBuilder) {
        builder.register(Box::new(plugin::Geppasses));
    }
    llvm::PluginInfo::new(c"geppasses", VERSION, register)
}

/// Runs when the library is loaded, ahead of the bridge's constructors: nothing may call the wrong
/// LLVM, and lld parses `-mllvm` options before it calls any plugin.
#[used]
#[cfg_attr(not(test), unsafe(link_section = ".init_array.00101"))]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn on_load() {
        llvm::require_our_version();
        plugin::on_load();
    }
    on_load
};
