//! Why an object stays in memory.

use crate::llvm::{Alloca, Context, Inst, Op, Type};
use crate::slots::Escape;

pub enum Declined {
    /// It is no case for this pass, and gets no remark.
    NotIndexed,
    /// Its size, and the limit.
    TooLarge(u64, u32),
    TooComplex,
    Escapes(Inst),
    OtherAddress,
    Volatile,
    OddType(Type),
    Overrun,
    MixedPointers,
    UnevenCopy,
    Relays,
    /// The costs in registers and in memory.
    Slower(f64, f64),
}

impl From<Escape> for Declined {
    fn from(Escape(inst): Escape) -> Self {
        Declined::Escapes(inst)
    }
}

impl Declined {
    /// Speaks only of objects that have a run-time index, and points at that.
    pub fn report(&self, cx: &Context, alloca: Alloca) {
        let Some(mut place) = cx.wants_remarks().then(|| first_index(alloca)).flatten() else {
            return;
        };
        let (name, why) = match *self {
            Declined::NotIndexed => return,
            Declined::TooLarge(size, limit) => {
                ("TooLarge", format!("it has {size} bytes, and the limit is {limit}"))
            }
            Declined::TooComplex => ("TooComplex", "it is used in too many ways".into()),
            Declined::Escapes(inst) => {
                place = inst;
                ("Escapes", "its address is needed here".into())
            }
            Declined::OtherAddress => {
                ("OtherAddress", "a pointer into it is merged or compared with another one".into())
            }
            Declined::Volatile => ("Volatile", "an access is volatile".into()),
            Declined::OddType(ty) => ("OddType", format!("it is accessed as {ty}")),
            Declined::Overrun => ("Overrun", "an access runs past its end".into()),
            Declined::MixedPointers => {
                ("MixedPointers", "the same bytes may hold a pointer or other data".into())
            }
            Declined::UnevenCopy => {
                ("UnevenCopy", "the two sides of a copy within it do not line up".into())
            }
            Declined::Relays => ("Relays", "it is copied in and out, which must be exact".into()),
            Declined::Slower(registers, memory) => {
                ("Slower", format!("registers would cost {registers:.0}, and memory {memory:.0}"))
            }
        };
        cx.missed(name, place, || format!("left an indexed local in memory: {why}"));
    }
}

fn first_index(alloca: Alloca) -> Option<Inst> {
    let mut pending = vec![*alloca];
    while let Some(pointer) = pending.pop() {
        for user in pointer.users() {
            match user.op() {
                Op::Gep(gep) if gep.indices().all(|index| index.is_constant()) => {
                    pending.push(user)
                }
                Op::Cast(..) if user.ty().is_pointer() => pending.push(user),
                Op::Gep(_) | Op::Phi(_) | Op::Select(..) => return Some(user),
                _ => {}
            }
        }
    }
    None
}
