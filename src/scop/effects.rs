//! What an instruction does besides giving a value, and whether a model can hold that.

use super::decline::{Result, Why};
use crate::llvm::{Access, Call, Inst, Layout, Op, Opcode, Type, Value};

#[derive(Clone, Copy)]
pub enum Effect {
    None,
    Load(Access),
    Store(Access),
    /// A `memset`, or with a source a `memcpy` or a `memmove`.
    Fill(Fill),
    /// A call that may set `errno`. With the one number that it can set, if that is known.
    Errno(Call, Option<Errno>),
    /// A call that reads anywhere in the arrays of its pointer arguments.
    Reads(Call),
    Assume(Value),
}

#[derive(Clone, Copy)]
pub struct Fill {
    pub target: Value,
    /// A pointer, or the byte to store.
    pub source: Value,
    pub length: Value,
    pub may_overlap: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Errno {
    Domain,
    Range,
}

impl Effect {
    /// Where a store or a fill writes.
    pub fn target(self) -> Option<Value> {
        match self {
            Effect::Store(store) => Some(store.pointer()),
            Effect::Fill(fill) => Some(fill.target),
            _ => None,
        }
    }

    pub fn of(inst: Inst, layout: Layout) -> Result<Effect> {
        match inst.op() {
            Op::Load(access) | Op::Store(access) if !access.is_simple() => {
                Err(Why::Volatile.at(inst))
            }
            Op::Load(access) | Op::Store(access) if !is_cell(access.accessed_type(), layout) => {
                Err(Why::Unsupported.at(inst))
            }
            Op::Load(access) => Ok(Effect::Load(access)),
            Op::Store(access) => Ok(Effect::Store(access)),
            Op::Call(call) => Effect::of_call(call),
            Op::Alloca => Err(Why::Unsupported.at(inst)),
            Op::Other if inst.is_atomic() => Err(Why::Volatile.at(inst)),
            Op::Other if inst.opcode().is_terminator() => Err(Why::Tangled.at(inst)),
            Op::Other if inst.may_read_memory() || inst.has_side_effects() || inst.is_eh_pad() => {
                Err(Why::Unsupported.at(inst))
            }
            _ => Ok(Effect::None),
        }
    }

    fn of_call(call: Call) -> Result<Effect> {
        let inst = *call;
        match call.intrinsic() {
            Some("llvm.assume") => return Ok(Effect::Assume(call.operand(0))),
            Some("llvm.experimental.noalias.scope.decl") => return Ok(Effect::None),
            Some(name @ ("llvm.memset" | "llvm.memcpy" | "llvm.memmove")) => {
                if call.is_volatile() {
                    return Err(Why::Volatile.at(inst));
                }
                let [target, source, length] = [0, 1, 2].map(|index| call.operand(index));
                let may_overlap = name == "llvm.memmove";
                return Ok(Effect::Fill(Fill { target, source, length, may_overlap }));
            }
            _ => {}
        }
        let is_pinned = ["convergent", "noduplicate", "strictfp", "returns_twice"]
            .iter()
            .any(|attribute| call.has_attribute(attribute));
        // New loops may move to a function of their own.
        let is_pinned = is_pinned || call.intrinsic().is_some_and(names_the_frame);
        let is_plain = inst.opcode() == Opcode::Call && call.callee().is_some();
        let has_only_values = call.arguments().all(|each| is_value(each.ty()));
        if !is_plain
            || is_pinned
            || !has_only_values
            || call.has_bundles()
            || !inst.always_continues()
        {
            Err(Why::Call.at(inst))
        } else if !inst.may_read_memory() && !inst.may_write_memory() {
            Ok(Effect::None)
        } else if call.touches_only_errno() && is_value(inst.ty()) {
            Ok(Effect::Errno(call, only_errno(call)))
        } else if call.reads_only_arguments() && call.intrinsic().is_none() {
            Ok(Effect::Reads(call))
        } else {
            Err(Why::Call.at(inst))
        }
    }
}

/// Whether a register of this type can be a scalar of the model.
pub fn is_value(ty: Type) -> bool {
    let lane = ty.scalar();
    lane.is_int() || lane.is_float() || lane.is_pointer()
}

fn names_the_frame(intrinsic: &str) -> bool {
    let ends = ["returnaddress", "frameaddress", "localaddress", "sponentry"];
    ends.iter().any(|end| intrinsic.ends_with(end)) || intrinsic.starts_with("llvm.coro.")
}

fn is_cell(ty: Type, layout: Layout) -> bool {
    is_value(ty) && layout.store_size(ty).is_some_and(|size| size > 0)
}

fn only_errno(call: Call) -> Option<Errno> {
    let name = call.library_name()?;
    match name.strip_suffix(['f', 'l']).unwrap_or(&name) {
        "sqrt" | "cos" | "acos" | "acosh" => Some(Errno::Domain),
        "exp" | "exp2" | "expm1" | "sinh" | "cosh" | "tanh" | "hypot" => Some(Errno::Range),
        _ => None,
    }
}
