//! The values that statements compute with, and the memory that they refer to. The rest of a
//! region only counts and forms addresses, which the model says in its own way.

use rustc_hash::FxHashSet;

use super::affine::Polynomial;
use super::decline::{Result, Why};
use super::demand::Need;
use super::effects::Effect;
use super::flow::Flow;
use super::limits;
use super::numbers::{Base, Numbers};
use super::reach::Place;
use super::walk::Walk;
use crate::llvm::{Access, Block, Dominators, Inst, Op, Phi, Type, Value};

/// How many blocks are searched to show that only the old code reaches a use.
const SIDE_BLOCKS: usize = 16;

/// One instruction's use of one pointer.
#[derive(Clone)]
pub struct Reference {
    pub inst: Inst,
    pub place: Place,
    pub pointer: Value,
    pub base: Base,
    /// In bytes, unless the pointer has to be computed as the old code does it.
    pub offset: Option<Polynomial>,
    /// `None` for what a call reads.
    pub ty: Option<Type>,
    pub alignment: u64,
    pub is_write: bool,
}

#[derive(Default)]
pub struct Uses {
    pub references: Vec<Reference>,
    /// In order: the phis that hold data.
    pub phis: Vec<Phi>,
    /// The phis that are affine forms.
    pub counted: FxHashSet<Value>,
}

struct Search<'a, 'b> {
    numbers: &'a mut Numbers<'b>,
    walk: &'a Walk,
    irregular: &'a [Inst],
    pending: Vec<Value>,
    uses: Uses,
}

impl Uses {
    /// The subscripts of `irregular` accesses are taken not to be affine.
    pub fn of(
        numbers: &mut Numbers,
        walk: &Walk,
        results: &[Inst],
        irregular: &[Inst],
    ) -> Result<Uses> {
        let pending =
            results.iter().map(|inst| **inst).chain(walk.data_tests.iter().copied()).collect();
        let mut search = Search { numbers, walk, irregular, pending, uses: Uses::default() };
        for &(inst, effect) in &walk.effects {
            match effect {
                Effect::Store(store) => search.access(store)?,
                Effect::Fill(fill) if !fill.source.ty().is_pointer() => {
                    search.pending.push(fill.source)
                }
                Effect::Errno(..) => search.pending.push(*inst),
                _ => {}
            }
        }
        let mut seen = FxHashSet::default();
        while let Some(value) = search.pending.pop() {
            let value = search.numbers.flow.resolve(value);
            if seen.insert(value) && search.numbers.free_invariant(value).is_none() {
                search.follow(value.as_inst().expect("any other value is an invariant"))?;
            }
        }
        let mut uses = search.uses;
        uses.references.sort_by_key(|reference| reference.place.time);
        uses.phis.sort_by_key(|phi| walk.places[phi].time);
        Ok(uses)
    }
}

impl Search<'_, '_> {
    fn follow(&mut self, inst: Inst) -> Result<()> {
        let place = self.walk.places.get(&inst).ok_or(Why::Tangled.at(inst))?;
        match (inst.op(), Effect::of(inst, self.numbers.cx.layout())?) {
            (Op::Phi(phi), _) if self.is_counted(phi, place) => {
                self.uses.counted.insert(*inst);
            }
            (Op::Phi(phi), _) => {
                self.uses.phis.push(phi);
                self.pending.extend(self.numbers.flow.inputs(phi).map(|input| input.0));
            }
            (_, Effect::Load(load)) => self.access(load)?,
            (_, Effect::Reads(call)) => {
                for pointer in call.arguments().filter(|each| each.ty().is_pointer()) {
                    let base = self.base(pointer, inst)?;
                    let place = place.clone();
                    let reference = Reference {
                        inst,
                        place,
                        pointer,
                        base,
                        offset: None,
                        ty: None,
                        alignment: 1,
                        is_write: false,
                    };
                    self.uses.references.push(reference);
                }
                self.pending.extend(call.arguments());
            }
            _ => self.pending.extend(operands(inst)),
        }
        Ok(())
    }

    fn is_counted(&mut self, phi: Phi, place: &Place) -> bool {
        let number = phi.ty().is_int().then(|| self.numbers.at(phi.value(), place.block)).flatten();
        number.filter(|number| number.form.as_affine().is_some()).is_some_and(|number| {
            let magnitude = Need::magnitude(number.form.clone());
            self.numbers.meet(&number.with_needs(&[magnitude]).needs, place.domain()).is_some()
        })
    }

    fn access(&mut self, access: Access) -> Result<()> {
        let (inst, pointer) = (*access, access.pointer());
        let place = self.walk.places[&inst].clone();
        let located =
            (!self.irregular.contains(&inst)).then(|| self.numbers.locate(pointer, &place));
        let (base, offset) = match located.flatten() {
            Some((base, offset)) => (base, Some(offset)),
            None => {
                self.pending.push(pointer);
                (self.base(pointer, inst)?, None)
            }
        };
        self.pending.extend(access.stored());
        let (ty, is_write) = (Some(access.accessed_type()), access.stored().is_some());
        let alignment = access.alignment();
        self.uses.references.push(Reference {
            inst,
            place,
            pointer,
            base,
            offset,
            ty,
            alignment,
            is_write,
        });
        Ok(())
    }

    /// The invariant pointer that another is derived from, at whatever offset.
    fn base(&mut self, pointer: Value, user: Inst) -> Result<Base> {
        let (mut seen, mut pending, mut only) = (Vec::new(), vec![pointer], None);
        while let Some(each) = pending.pop() {
            let each = self.numbers.flow.resolve(each);
            if seen.contains(&each) {
                continue;
            }
            seen.push(each);
            match (self.numbers.at(each, user.block()).and_then(|number| number.base), each.op()) {
                _ if seen.len() > limits::RECURSION => return Err(Why::Pointer.at(user)),
                (Some(Base::Invariant(id)), _) if *only.get_or_insert(id) == id => {}
                (None, Op::Gep(gep)) => pending.push(gep.base()),
                (None, Op::Select(_, one, other)) => pending.extend([one, other]),
                (None, Op::Phi(phi)) => {
                    pending.extend(self.numbers.flow.inputs(phi).map(|input| input.0))
                }
                _ => return Err(Why::Pointer.at(user)),
            }
        }
        only.map(Base::Invariant).ok_or(Why::Pointer.at(user))
    }
}

impl Numbers<'_> {
    /// A pointer's base and its offset in bytes, if it can be assumed not to wrap.
    pub fn locate(&mut self, pointer: Value, place: &Place) -> Option<(Base, Polynomial)> {
        let number = self.at(pointer, place.block)?;
        let offset = number.form.resolved(&self.prover, place.domain()).as_plain()?.clone();
        self.meet(&number.needs, place.domain())?;
        Some((number.base?, offset))
    }
}

/// The operands that a copy of the instruction is given.
pub fn operands(inst: Inst) -> Vec<Value> {
    inst.as_call().map_or_else(|| inst.operands().collect(), |call| call.arguments().collect())
}

/// The instructions of the region whose results are used after its exit.
pub fn results(flow: &Flow, exit: (Block, Block), dominators: Dominators) -> Vec<Inst> {
    let is_after = |block: Block| {
        let (mut seen, mut next) = (vec![block], 0);
        while let Some(&each) = seen.get(next) {
            next += 1;
            if each == exit.1 || seen.len() > SIDE_BLOCKS {
                return true;
            }
            for from in each.predecessors() {
                if !flow.contains(from) && !seen.contains(&from) && seen.len() <= SIDE_BLOCKS {
                    seen.push(from);
                }
            }
        }
        false
    };
    let is_result = |inst: &Inst| {
        inst.uses().any(|each| match flow.contains(each.block()) {
            true => (each.block(), each.user().block()) == exit,
            false => is_after(each.block()),
        })
    };
    let blocks = flow.line.items.iter().flat_map(|item| item.blocks());
    let blocks = blocks.filter(|&block| dominators.dominates(block, exit.0));
    blocks.flat_map(Block::instructions).filter(is_result).collect()
}
