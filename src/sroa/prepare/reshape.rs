//! Accesses whose type is in the way become accesses of plainer types.

use super::report;
use crate::llvm::{Access, Builder, Context, Flags, Type};
use crate::slots::{Kind, Slot, Touch, alignment_at};
use crate::sroa::leaves;

/// An aggregate with more leaves is better loaded whole.
const MAX_LEAVES: usize = 16;

/// Where an object stays in memory, its aggregate loads are split, so each leaf can be forwarded.
pub fn split_aggregates(cx: &Context, slot: &Slot) -> bool {
    let mut changed = false;
    for touch in slot.touches.iter().filter(|touch| touch.bytes().is_some()) {
        if let Kind::Load(ty) = touch.kind
            && ty.is_aggregate()
            && let Some(load) = touch.inst.as_access().filter(|load| load.is_simple())
            && let Some(leaves) = leaves::of(cx.layout(), ty).filter(|all| all.len() <= MAX_LEAVES)
        {
            report(
                cx,
                "SplitLoad",
                slot.alloca,
                *load,
                "this aggregate is loaded member by member",
            );
            let (b, index) = (&Builder::before(*load), cx.layout().index_type(load.pointer().ty()));
            let value = leaves.iter().fold(ty.poison(), |whole, leaf| {
                let pointer = b.byte_gep(load.pointer(), index.int(leaf.offset), Flags::IN_BOUNDS);
                let member = b.load(leaf.ty, pointer, alignment_at(load.alignment(), leaf.offset));
                member.inherit_access_metadata(*load, leaf.offset);
                b.insert_leaf(whole, member.value(), &leaf.path)
            });
            cx.replace(*load, value);
            changed = true;
        }
    }
    changed
}

/// Where the function fixes `vscale`, scalable vectors are loaded and stored as fixed ones.
pub fn fix_vectors(cx: &Context, slot: &Slot) -> bool {
    let is_scalable = |touch: &&Touch| touch.size.is_none() && !touch.is_indexed();
    let fixed = |access: Access| -> Option<(Access, Type)> {
        let ty = access.accessed_type().fixed_at(cx.function().vscale()?)?;
        access.is_simple().then_some((access, ty))
    };
    let accesses = slot.touches.iter().filter(is_scalable).filter(|t| t.reads() || t.writes());
    let accesses: Vec<_> = accesses.filter_map(|touch| fixed(touch.inst.as_access()?)).collect();
    for &(access, ty) in &accesses {
        report(cx, "FixedVector", slot.alloca, *access, "this scalable vector has a known length");
        let (b, start) = (Builder::before(*access), cx.types().int(64).zero());
        if let Some(value) = access.stored() {
            let lanes = b.intrinsic("llvm.vector.extract", ty, &[value, start]);
            access.set_operand(0, *lanes);
        } else {
            let lanes = b.load(ty, access.pointer(), access.alignment()).value();
            let arguments = [access.ty().poison(), lanes, start];
            cx.replace(*access, *b.intrinsic("llvm.vector.insert", access.ty(), &arguments));
        }
    }
    !accesses.is_empty()
}
