//! The values that a region does not change, if only because the run-time test will see to it.
//!
//! Asking about a value commits to nothing. Only what is later *kept* is computed before the
//! region, and only a kept load has to be safe there, and out of reach of the stores.

use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::Effect;
use super::flow::Flow;
use super::limits;
use super::model::{Invariant, InvariantId};
use crate::llvm::{Access, Context, Inst, Op, Opcode, Phi, Type, Value};

/// How many instructions before a region are searched for loads and assumptions.
pub const LOOK_BACK: usize = 200;

/// Memory at a fixed address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    pub base: InvariantId,
    pub offset: i64,
    pub ty: Type,
}

/// The instructions of the region behind an invariant that is a load or may trap.
pub struct Hazard {
    pub cell: Option<Cell>,
    pub insts: Vec<Inst>,
}

pub struct Invariants<'a> {
    cx: &'a Context,
    pub list: Vec<Invariant>,
    pub hazards: FxHashMap<InvariantId, Hazard>,
    is_kept: Vec<bool>,
    ids: FxHashMap<Value, Option<InvariantId>>,
    cells: FxHashMap<Cell, InvariantId>,
    /// Each instruction of the region that writes, with its pointer.
    stores: Vec<(Inst, Value)>,
    /// Loads that run on every path to the region, with no write in between.
    earlier_loads: Vec<Access>,
    pinned: Vec<Inst>,
    depth: usize,
}

impl<'a> Invariants<'a> {
    /// `pinned` stay where they are. Nothing is taken from `claimed` blocks, which may be replaced.
    pub fn new(cx: &'a Context, flow: &Flow, pinned: &[Inst], claimed: &Claimed) -> Self {
        let blocks = flow.line.items.iter().flat_map(|item| item.blocks());
        let written = |inst| Some((inst, Effect::of(inst, cx.layout()).ok()?.target()?));
        let candidates = blocks.flat_map(|block| block.instructions());
        let candidates =
            candidates.filter(|inst| matches!(inst.opcode(), Opcode::Store | Opcode::Call));
        let before = |inst: &Inst| {
            inst.previous().or_else(|| Some(inst.block().single_predecessor()?.terminator()))
        };
        let earlier = std::iter::successors(Some(flow.line.entry.terminator()), before)
            .take(LOOK_BACK)
            .take_while(|inst| !inst.may_write_memory() && !claimed.contains(&inst.block()));
        Invariants {
            cx,
            list: Vec::new(),
            hazards: FxHashMap::default(),
            is_kept: Vec::new(),
            ids: pinned.iter().map(|inst| (**inst, None)).collect(),
            cells: FxHashMap::default(),
            stores: candidates.filter_map(written).collect(),
            earlier_loads: earlier.filter_map(|inst| inst.as_access()).collect(),
            pinned: pinned.to_vec(),
            depth: 0,
        }
    }

    pub fn of(&mut self, value: Value, flow: &Flow) -> Option<InvariantId> {
        let value = flow.resolve(value);
        if let Some(&known) = self.ids.get(&value) {
            return known;
        }
        let Some(inst) = flow.inside(value) else { return Some(self.outside(value)) };
        // A cycle through a phi finds this.
        self.ids.insert(value, None);
        self.depth += 1;
        let id = if self.depth < limits::RECURSION { self.compute(inst, flow) } else { None };
        self.depth -= 1;
        self.ids.insert(value, id);
        id
    }

    /// For a constant, or a value from before the region.
    pub fn outside(&mut self, value: Value) -> InvariantId {
        if let Some(&Some(id)) = self.ids.get(&value) {
            return id;
        }
        let id = self.add(Invariant::Value(value));
        self.ids.insert(value, Some(id));
        id
    }

    /// Forgets that values vary, but for the pinned ones: fewer live edges may change that.
    pub fn reconsider(&mut self) {
        self.ids
            .retain(|value, id| id.is_some() || self.pinned.iter().any(|inst| **inst == *value));
    }

    /// A value of the old code that it stands for.
    pub fn value(&self, id: InvariantId) -> Value {
        self.list[id].value()
    }

    /// The pointer and the offset from which a load of the region, or just before it, has read it.
    pub fn loaded_from(&mut self, id: InvariantId, flow: &Flow) -> Option<(InvariantId, i64)> {
        if let Some(cell) = self.hazards.get(&id).and_then(|hazard| hazard.cell) {
            return Some((cell.base, cell.offset));
        }
        let load = self.earlier_loads.iter().find(|load| load.value() == self.value(id))?;
        let (base, offset) = self.strip_offset(load.pointer());
        Some((self.of(base, flow)?, offset))
    }

    pub fn is_kept(&self, id: InvariantId) -> bool {
        self.is_kept[id]
    }

    pub fn keep(&mut self, id: InvariantId) {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut self.is_kept[id], true) {
                pending.extend(self.operands(id));
            }
        }
    }

    /// Whether keeping it would add no load or division to the run-time test.
    pub fn is_free(&self, id: InvariantId) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![id]);
        while let Some(id) = pending.pop() {
            if !self.is_kept[id] && seen.insert(id) {
                if self.hazards.contains_key(&id) && matches!(self.list[id], Invariant::Copy(..)) {
                    return false;
                }
                pending.extend(self.operands(id));
            }
        }
        true
    }

    pub fn operands(&self, id: InvariantId) -> Vec<InvariantId> {
        let base = self.hazards.get(&id).and_then(|hazard| Some(hazard.cell?.base));
        match &self.list[id] {
            Invariant::Value(_) => base.into_iter().collect(),
            Invariant::Copy(_, operands) => operands.iter().copied().chain(base).collect(),
        }
    }

    fn add(&mut self, invariant: Invariant) -> InvariantId {
        self.list.push(invariant);
        self.is_kept.push(false);
        self.list.len() - 1
    }

    fn compute(&mut self, inst: Inst, flow: &Flow) -> Option<InvariantId> {
        let operands: Vec<Value> = match inst.op() {
            _ if !inst.ty().is_int() && !inst.ty().is_pointer() => return None,
            Op::Phi(phi) => return self.of_phi(phi, flow),
            Op::Load(load) => return self.of_load(load, flow),
            Op::Call(call) if inst.is_speculatable() && !inst.may_read_memory() => {
                call.arguments().collect()
            }
            Op::Call(_) | Op::Alloca | Op::Other => return None,
            _ => inst.operands().collect(),
        };
        let operands =
            operands.into_iter().map(|each| self.of(each, flow)).collect::<Option<_>>()?;
        let id = self.add(Invariant::Copy(inst, operands));
        if !inst.is_speculatable() {
            self.hazards.insert(id, Hazard { cell: None, insts: vec![inst] });
        }
        Some(id)
    }

    /// Redundancy elimination leaves phis of loads of one size.
    fn of_phi(&mut self, phi: Phi, flow: &Flow) -> Option<InvariantId> {
        let (mut web, mut next, mut only) = (vec![phi], 0, None);
        while let Some(&each) = web.get(next).filter(|_| web.len() < 16) {
            next += 1;
            for (input, _) in flow.inputs(each) {
                match flow.inside(input).and_then(|inst| inst.as_phi()) {
                    Some(inner) if web.contains(&inner) => {}
                    Some(inner) => web.push(inner),
                    None => {
                        let id = self.of(input, flow)?;
                        if *only.get_or_insert(id) != id {
                            return None;
                        }
                    }
                }
            }
        }
        only.filter(|_| next == web.len())
    }

    fn of_load(&mut self, load: Access, flow: &Flow) -> Option<InvariantId> {
        let pointer = self.of(load.pointer(), flow)?;
        let (base, offset) = self.strip_offset(flow.resolve(load.pointer()));
        let object = base.underlying_object();
        let aliases = self.cx.aliases();
        let is_rewritten = self.stores.iter().any(|&store| {
            store.1.underlying_object() == object
                && aliases.accesses_may_overlap(store, (*load, base))
        });
        if is_rewritten || !load.is_simple() {
            return None;
        }
        let cell = Cell { base: self.of(base, flow)?, offset, ty: load.ty() };
        let id = self.cells.get(&cell).copied().unwrap_or_else(|| {
            let is_same = |other: &&Access| {
                other.ty() == cell.ty
                    && self.strip_offset(other.pointer()) == (self.value(cell.base), offset)
            };
            match self.earlier_loads.iter().find(is_same) {
                Some(earlier) => self.outside(earlier.value()),
                None => self.add(Invariant::Copy(*load, vec![pointer])),
            }
        });
        self.cells.insert(cell, id);
        let hazard =
            self.hazards.entry(id).or_insert(Hazard { cell: Some(cell), insts: Vec::new() });
        hazard.insts.push(*load);
        if self.is_kept[id] {
            self.keep(cell.base);
        }
        Some(id)
    }

    fn strip_offset(&self, pointer: Value) -> (Value, i64) {
        pointer.without_offset(self.cx.function())
    }
}

/// The blocks of the regions that already have a model.
pub type Claimed = FxHashSet<crate::llvm::Block>;
