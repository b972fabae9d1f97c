//! Why an object stays in memory, and what could change that.

use crate::llvm::{Access, Alloca, Context, Inst, Opcode, Place};
use crate::slots::Slot;

pub struct Waiting {
    pub alloca: Alloca,
    pub reason: Decline,
    pub until: Until,
}

/// When an object deserves another look.
pub enum Until {
    NextRound,
    /// Once the instruction that gives its address away is erased, or proves to store it inside.
    Gone(Inst),
    /// Once any of its touches is rewritten.
    Stale(Slot),
}

impl Waiting {
    pub fn is_due(&self) -> bool {
        match &self.until {
            Until::NextRound => true,
            Until::Gone(inst) => {
                let is_inward =
                    |store: Access| store.pointer().underlying_object() == self.alloca.value();
                inst.is_erased() || inst.as_access().is_some_and(is_inward)
            }
            Until::Stale(slot) => slot.is_stale(),
        }
    }
}

/// Why an object stays as it is.
#[derive(Clone, Copy)]
pub enum Decline {
    Call(Place),
    Escapes(Place),
    Observed(Place),
    Indexed(Place),
    Volatile(Place),
    Scalable,
    Undefined,
    /// It is one piece, which no register fits.
    Indivisible,
    TooLarge,
    TooDeep,
}

impl Decline {
    pub fn escape(inst: Inst) -> Decline {
        match inst.opcode() {
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => Decline::Call(inst.into()),
            _ => Decline::Escapes(inst.into()),
        }
    }

    pub fn report(self, cx: &Context, alloca: Alloca) {
        if !cx.wants_remarks() {
            return;
        }
        let own = Place::from(*alloca);
        let (name, place, why) = match self {
            Self::Call(at) => ("Passed", at, "this call may write it or keep its address"),
            Self::Escapes(at) => ("Escapes", at, "its address is kept or used as a value here"),
            Self::Observed(at) => ("Observed", at, "this call reads it"),
            Self::Indexed(at) => ("Indexed", at, "which bytes this reaches is decided at run time"),
            Self::Volatile(at) => ("Volatile", at, "this access is volatile"),
            Self::Scalable => ("Scalable", own, "its size, or an access's, is not a constant"),
            Self::Undefined => ("Undefined", own, "an access lies outside it"),
            Self::Indivisible => {
                ("Indivisible", own, "it is only used whole, and fits no register")
            }
            Self::TooLarge => ("TooLarge", own, "too many of its accesses overlap"),
            Self::TooDeep => ("TooDeep", own, "too many levels of pointers lead to it"),
        };
        cx.missed(name, place, || format!("{} stays on the stack: {why}", describe(cx, alloca)));
    }
}

/// What a remark calls an object.
pub fn describe(cx: &Context, alloca: Alloca) -> String {
    match (alloca.name(), cx.layout().alloc_size(alloca.allocated_type())) {
        (name, _) if !name.is_empty() => format!("'{name}'"),
        (_, Some(size)) if alloca.count().as_u64() == Some(1) => format!("a local of {size} bytes"),
        _ => "a local".into(),
    }
}
