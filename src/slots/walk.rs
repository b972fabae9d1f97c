//! Following a stack object's address to its touches.

use smallvec::SmallVec;

use super::{Escape, Index, Kind, Slot, Touch};
use crate::address::{self, Step};
use crate::llvm::{Alloca, Call, Gep, Inst, Layout, Op, Opcode, Type, Use, Value};

/// Where in the object a pointer points.
#[derive(Clone, Copy, Default)]
struct Position {
    offset: i64,
    indices: (u32, u32),
}

/// Each pointer keeps a copy of the indices of its base, so longer chains would be quadratic.
const MOST_INDICES: u32 = 16;

struct Walk {
    slot: Slot,
    layout: Layout,
    pending: SmallVec<[(Value, Position); 8]>,
    /// The type of the last access and its size, as the next is most often the same.
    last_type: (Type, Option<u64>),
}

impl Slot {
    /// Finds the touches of one of [`allocas`](super::allocas). Stops at the first escape.
    pub fn of(alloca: Alloca, layout: Layout) -> Result<Slot, Escape> {
        Self::from_roots(alloca, layout, &[(alloca.value(), 0)], |_| true)
    }

    /// Also follows values that are taken to point at these offsets in the object.
    pub fn with_aliases(
        alloca: Alloca,
        layout: Layout,
        aliases: &[(Value, i64)],
    ) -> Result<Slot, Escape> {
        Self::from_roots(alloca, layout, &[&[(alloca.value(), 0)], aliases].concat(), |_| true)
    }

    /// Follows only these values, each taken to point at an offset in the object, through the
    /// uses that `follows` accepts.
    pub fn from_roots(
        alloca: Alloca,
        layout: Layout,
        roots: &[(Value, i64)],
        mut follows: impl FnMut(Use) -> bool,
    ) -> Result<Slot, Escape> {
        let ty = alloca.allocated_type();
        let total = |each: u64| {
            let bytes = alloca.count().as_u64().and_then(|count| each.checked_mul(count));
            bytes.filter(|&bytes| bytes < 1 << 61).ok_or(Escape(*alloca))
        };
        let size = layout.alloc_size(ty).map(total).transpose()?;
        let (touches, (pointers, offsets, indices)) = (Vec::with_capacity(8), Default::default());
        let slot = Slot { alloca, size, touches, pointers, offsets, indices };
        let last_type = (ty, layout.store_size(ty));
        let mut walk = Walk { slot, layout, pending: SmallVec::new(), last_type };
        for &(root, offset) in roots {
            let mut next = Some((root, Position { offset, ..Position::default() }));
            while let Some((pointer, position)) = next {
                for operand in pointer.uses().filter(|&operand| follows(operand)) {
                    walk.visit(operand, position).ok_or_else(|| Escape(operand.user()))?;
                }
                next = walk.pending.pop();
            }
        }
        Ok(walk.slot)
    }
}

/// `None` is an escape.
impl Walk {
    fn visit(&mut self, operand: Use, at: Position) -> Option<()> {
        let inst = operand.user();
        let (kind, size, is_volatile) = match inst.op() {
            Op::Load(_) => (Kind::Load(inst.ty()), self.size_of(inst.ty()), inst.is_volatile()),
            Op::Store(store) if operand == inst.operand_use(0) => {
                (store.pointer().underlying_object() == self.slot.alloca.value()).then_some(())?;
                (Kind::SelfPointer, None, inst.is_volatile())
            }
            Op::Store(store) => {
                let ty = store.accessed_type();
                (Kind::Store(ty), self.size_of(ty), inst.is_volatile())
            }
            Op::Gep(gep) => return self.advance(gep, at).map(|to| self.follow(inst, to)),
            Op::Cast(Opcode::BitCast | Opcode::AddrSpaceCast, _) => {
                return inst.ty().is_pointer().then(|| self.follow(inst, at));
            }
            Op::Call(call) => match call.intrinsic() {
                Some("llvm.launder.invariant.group" | "llvm.strip.invariant.group") => {
                    self.follow(inst, at);
                    return Some(());
                }
                intrinsic => classify_call(call, intrinsic, operand)?,
            },
            Op::Phi(_) | Op::Select(..) => (Kind::Merge, None, false),
            Op::ICmp(..) => (Kind::Compare, None, false),
            _ => return None,
        };
        let Position { offset, indices } = at;
        let block = inst.block();
        let touch = Touch { kind, inst, block, operand, offset, size, is_volatile, indices };
        self.slot.touches.push(touch);
        Some(())
    }

    fn size_of(&mut self, ty: Type) -> Option<u64> {
        if ty != self.last_type.0 {
            self.last_type = (ty, self.layout.store_size(ty));
        }
        self.last_type.1
    }

    fn follow(&mut self, pointer: Inst, at: Position) {
        self.slot.pointers.push(pointer);
        self.slot.offsets.push((at.indices.0 == at.indices.1).then_some(at.offset));
        self.pending.push((*pointer, at));
    }

    fn advance(&mut self, gep: Gep, mut at: Position) -> Option<Position> {
        let bits = self.layout.index_bits(gep.ty());
        let all = &mut self.slot.indices;
        let Some(steps) = address::steps(gep, self.layout) else {
            return gep.is_unused().then_some(at);
        };
        for (step, operand) in steps.into_iter().zip(gep.operand_uses().skip(1)) {
            match step {
                Step::Constant(bytes) => {
                    at.offset = address::wrap(at.offset.wrapping_add(bytes), bits);
                }
                Step::Variable(_) if at.indices.1 - at.indices.0 == MOST_INDICES => return None,
                Step::Variable(term) => {
                    let start = all.len() as u32;
                    all.extend_from_within(at.indices.0 as usize..at.indices.1 as usize);
                    all.push(Index { operand, stride: term.stride, bits });
                    at.indices = (start, all.len() as u32);
                }
            }
        }
        Some(at)
    }
}

/// The kind, the size and the volatility of a call's touch.
fn classify_call(
    call: Call,
    intrinsic: Option<&str>,
    operand: Use,
) -> Option<(Kind, Option<u64>, bool)> {
    let bulk = |kind| (kind, call.operand(2).as_u64(), call.is_volatile());
    Some(match (intrinsic, operand.index()) {
        (Some("llvm.lifetime.start"), 0) => (Kind::LifetimeStart, None, false),
        (Some("llvm.lifetime.end"), 0) => (Kind::LifetimeEnd, None, false),
        (Some("llvm.memset" | "llvm.memset.inline"), 0) => bulk(Kind::Fill),
        (Some("llvm.memcpy" | "llvm.memcpy.inline" | "llvm.memmove"), 0) => bulk(Kind::CopyIn),
        (Some("llvm.memcpy" | "llvm.memcpy.inline" | "llvm.memmove"), 1) => bulk(Kind::CopyOut),
        (Some("llvm.assume"), _) => (Kind::Assume, None, false),
        (_, index) if call.only_reads_through(index) => (Kind::Observe, None, false),
        _ => return None,
    })
}
