//! Safe Rust over LLVM 22: its C API where that serves, and forwarding C++ (`cpp/`) where not.
//!
//! IR is held through `Copy` handles, one pointer each. Reading never panics, whatever the value
//! or type. Handles must not outlive the run of the pass that got them; within it they cannot
//! dangle, because [`Context::erase`] defers freeing.
//!
//! | To | See |
//! |---|---|
//! | read and edit IR | `value`, `inst`, `op` (typed views), `block`, `types`, `constant`, `builder`, `guards` |
//! | erase, remark, reach analyses | `context` |
//! | ask analyses | `dominators`, `loops`, `evolution`, `facts`, `frequency`, `target` |
//! | join a host | `host`, `options`, `annotations`, `version`, `verify` |
//!
//! A topic is one file here, with its own `#[cxx::bridge]` and a header of the same name in
//! `cpp/`. `build.rs` finds it. Names of forwarders are unique across all topics.

mod annotations;
mod block;
mod builder;
mod constant;
mod context;
mod copies;
mod dominators;
mod effects;
mod evolution;
mod facts;
mod frequency;
mod guards;
mod handle;
mod host;
mod inst;
mod loops;
mod memory;
mod op;
mod opcode;
mod options;
mod outline;
mod records;
mod target;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod types;
mod value;
mod vectors;
mod verify;
mod version;

pub use block::{Block, Function};
pub use builder::Builder;
pub use context::{Context, Place};
pub use copies::LoopCopy;
pub use dominators::Dominators;
pub use evolution::{Evolution, Expander, Scev, ScevOp};
pub use facts::{Aliases, Bounds};
pub use host::{
    Analysis, AnalysisEntry, Body, Level, Pass, PassBuilder, Plugin, PluginInfo, Point, Preserved,
};
pub use inst::{Flags, Inst, Location};
pub use loops::{Loop, Loops};
pub use op::{Access, Alloca, Call, Gep, Op, Phi, Switch};
pub use opcode::{Opcode, Predicate};
pub use options::{option_values, register_option};
pub use records::{Record, RecordKind};
pub use target::Target;
pub use types::{Layout, Type, TypeKind, Types};
pub use value::{Use, Value};
pub use version::require_our_version;

/// An address says nothing in a log, so handles show the IR that they stand for.
macro_rules! debug_as_display {
    ($name:ident) => {
        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}
use debug_as_display;

// The plugin takes LLVM from its host; the unit tests have none.
#[cfg(test)]
#[link(name = "LLVM-22")]
unsafe extern "C" {}
