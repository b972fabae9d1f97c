//! What each instruction does to a stack object, and where in it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Declined;
use super::pointers::Pointers;
use super::position::{Key, Position, Span};
use super::transfer::{Side, Transfer};
use crate::llvm::{Alloca, Context, Inst, Layout, Op, Opcode, Type, Use};
use crate::slots::{self, Kind, Slot, Touch};

/// How far above a store its load may be, for the two to count as one update.
const UPDATE_WINDOW: usize = 24;

pub struct Object {
    pub slot: Slot,
    pub size: u32,
    /// Wide enough for any offset in the object, and no wider than its pointers' arithmetic.
    pub key_type: Type,
    pub accesses: Vec<Access>,
}

pub struct Access {
    pub inst: Inst,
    pub action: Action,
}

pub enum Action {
    Load(Position),
    Store(Position, Option<Update>),
    Transfer(Box<Transfer>),
    /// The start of a lifetime.
    Reset,
    /// A phi or a select, with a key for each operand that points into the object.
    Merge(Vec<(Use, Key)>),
    /// A comparison of two addresses, with their offsets.
    Compare(Vec<(Use, Key)>),
    /// It touches no byte, or is undefined wherever it points.
    Nothing,
}

/// A store of `load op operand`, where the load reads the same place and has no other use.
#[derive(Clone, Copy)]
pub struct Update {
    pub load: Inst,
    pub op: Inst,
    pub operand: Use,
}

impl Object {
    pub fn of(cx: &Context, alloca: Alloca, size: u32) -> Result<Object, Declined> {
        let pointers = Pointers::of(cx, alloca)?;
        if pointers.index_bits < 16 {
            return Err(Declined::TooComplex);
        }
        let mut accesses = Vec::new();
        for touches in by_instruction(&pointers.slot) {
            let action = action(cx, &pointers, &touches, size)?;
            accesses.extend(action.map(|action| Access { inst: touches[0].inst, action }));
        }
        let key_type = cx.types().int(pointers.index_bits.min(32));
        Ok(Object { slot: pointers.slot, size, key_type, accesses })
    }

    /// Whether the place or the length of some access is known only at run time.
    pub fn is_indexed(&self) -> bool {
        self.accesses.iter().any(|access| match &access.action {
            Action::Merge(_) => true,
            Action::Transfer(transfer) if transfer.start.is_some() => true,
            _ => access.spans().iter().any(|span| span.reach.varies()),
        }) || self.slot.touches.iter().any(Touch::is_indexed)
    }

    /// Whether it is copied both from other memory and to it.
    pub fn relays_bytes(&self) -> bool {
        self.transfers().any(|each| matches!(each.from, Side::Outside(_)))
            && self.transfers().any(|each| matches!(each.to, Side::Outside(_)))
    }

    pub fn transfers(&self) -> impl Iterator<Item = &Transfer> {
        self.accesses.iter().filter_map(|access| match &access.action {
            Action::Transfer(transfer) => Some(&**transfer),
            _ => None,
        })
    }
}

impl Access {
    /// The bytes that it writes, then those that it reads.
    pub fn spans(&self) -> SmallVec<[Span; 2]> {
        [self.written(), self.read()].into_iter().flatten().collect()
    }

    pub fn written(&self) -> Option<Span> {
        match &self.action {
            Action::Store(at, _) => Some(at.span),
            Action::Transfer(transfer) => transfer.to.span(),
            _ => None,
        }
    }

    pub fn read(&self) -> Option<Span> {
        match &self.action {
            Action::Load(at) => Some(at.span),
            Action::Transfer(transfer) => transfer.from.span(),
            _ => None,
        }
    }

    /// Where a load or a store is, and its type.
    pub fn typed(&self) -> Option<(Span, Type)> {
        match &self.action {
            Action::Load(at) => Some((at.span, self.inst.ty())),
            Action::Store(at, _) => Some((at.span, self.inst.operand(0).ty())),
            _ => None,
        }
    }
}

fn by_instruction(slot: &Slot) -> Vec<SmallVec<[&Touch; 2]>> {
    let mut groups: Vec<SmallVec<_>> = Vec::new();
    let mut numbers = FxHashMap::default();
    for touch in &slot.touches {
        let number = *numbers.entry(touch.inst).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), SmallVec::new);
        groups[number].push(touch);
    }
    groups
}

/// `None` for a marker that means nothing once the object is gone.
fn action(
    cx: &Context,
    pointers: &Pointers,
    touches: &[&Touch],
    size: u32,
) -> Result<Option<Action>, Declined> {
    let touch = touches[0];
    let inst = touch.inst;
    if touch.is_volatile {
        return Err(Declined::Volatile);
    } else if touches.iter().any(|touch| matches!(touch.kind, Kind::Observe | Kind::SelfPointer)) {
        return Err(Declined::Escapes(inst));
    }
    let keys = |key: &dyn Fn(&Touch) -> Key| {
        let is_address = |operand: &Use| operand.value().ty().is_pointer();
        let addresses = inst.operand_uses().filter(is_address);
        let defined = addresses.filter(|operand| !operand.value().is_undef_or_poison());
        let keys = touches.iter().map(|touch| (touch.operand, key(touch))).collect();
        if defined.count() == touches.len() { Ok(keys) } else { Err(Declined::OtherAddress) }
    };
    Ok(Some(match touch.kind {
        Kind::Load(ty) | Kind::Store(ty) => {
            let bytes = touch.size.filter(|_| is_plain(cx.layout(), ty));
            let offset = pointers.offset(touch);
            match offset.locate(bytes.ok_or(Declined::OddType(ty))?, size) {
                Some(at) if touch.reads() => Action::Load(at),
                Some(at) if inst.operand(0).is_zero() => {
                    Action::Transfer(Transfer::zeros(at).into())
                }
                Some(at) => Action::Store(at, Update::of(inst)),
                // Front ends have been known to widen the last load of an object.
                None if offset.terms.is_empty() && (0..size.into()).contains(&offset.constant) => {
                    return Err(Declined::Overrun);
                }
                None => Action::Nothing,
            }
        }
        Kind::Fill | Kind::CopyIn | Kind::CopyOut => {
            let transfer = Transfer::of(cx, pointers, touches, size)?;
            transfer.map_or(Action::Nothing, |transfer| Action::Transfer(transfer.into()))
        }
        Kind::LifetimeStart => Action::Reset,
        Kind::Merge => Action::Merge(keys(&|touch| pointers.merge_key(touch))?),
        Kind::Compare => {
            let is_signed = matches!(inst.op(), Op::ICmp(test, ..) if test.is_signed());
            if is_signed || touches.iter().any(|touch| pointers.offset(touch).may_wrap) {
                return Err(Declined::Escapes(inst));
            }
            Action::Compare(keys(&|touch| pointers.offset(touch).key(0, 1))?)
        }
        _ => return Ok(None),
    }))
}

/// Whether a type is whole bytes or whole pointers, which are never cut.
fn is_plain(layout: Layout, ty: Type) -> bool {
    ty.scalar().is_pointer() || slots::has_plain_bytes(layout, ty)
}

impl Update {
    fn of(store: Inst) -> Option<Update> {
        let op = store.operand(0).as_inst().filter(|op| op.has_one_use())?;
        let sides = match op.opcode() {
            Opcode::Sub | Opcode::FSub => 1,
            Opcode::Add | Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor => 2,
            Opcode::FAdd | Opcode::FMul => 2,
            _ => return None,
        };
        let above = std::iter::successors(store.previous(), |inst| inst.previous());
        let mut quiet = above.take(UPDATE_WINDOW).take_while(|inst| !inst.may_write_memory());
        quiet.find_map(|load| {
            let Op::Load(access) = load.op() else { return None };
            let side = (0..sides).find(|&side| op.operand(side) == *load)?;
            let update = Update { load, op, operand: op.operand_use(1 - side) };
            (access.pointer() == store.operand(1) && load.has_one_use()).then_some(update)
        })
    }

    /// Whether an operand of zero changes nothing. The vectoriser takes these for reductions.
    pub fn ignores_zero(self) -> bool {
        matches!(self.op.opcode(), Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::Xor)
    }
}
