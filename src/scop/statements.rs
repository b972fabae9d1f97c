//! One statement for each write, with the tree of operations that leads to it.
//!
//! An operand is an invariant, a counter, a cell that holds it, or is computed afresh. Only where
//! none of these works, or it would repeat real work, is it saved in a scalar as it is defined.

use std::mem::take;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::affine::Set;
use super::decline::{Result, Why};
use super::effects::Effect;
use super::limits;
use super::memory::{Cell, Memory, Write};
use super::model::{Access, Array, ArrayId, Expr, ExprId, Statement};
use super::reach::{Path, Place, Reach};
use super::scalars::add_scalar;
use super::solver::negation;
use super::tree::Tree;
use super::uses::operands;
use crate::llvm::{Inst, Op, Opcode, Phi, Value};

/// This many cheap operations may be repeated, in another statement or in an inner loop.
const MOST_REPEATED: usize = 3;
/// Into how many statements affine conditions may split one write.
const MOST_CASES: usize = 3;

pub struct Statements<'a, 'b> {
    pub memory: Memory<'a, 'b>,
    pub arrays: Vec<Array>,
    /// What each copy and each call reads.
    pub sources: FxHashMap<Inst, Vec<Cell>>,
    pub counted: FxHashSet<Value>,
    /// The array for `errno`, if the order of the calls that set it matters.
    pub errno: Option<ArrayId>,
    saves: Vec<Write>,
    /// The instructions that finished statements compute, and whether in all of their instances.
    computed: FxHashMap<Inst, bool>,
    /// Whether a value was saved after a statement had computed it.
    is_stale: bool,
    tree: Tree,
    depth: usize,
}

/// Where a value is wanted.
#[derive(Clone)]
struct Scene {
    place: Place,
    /// Tells the sides of choices apart.
    side: usize,
    /// The point of the old code that runs just when this is evaluated, if there is one.
    twin: Option<Rc<Reach>>,
    /// Whether a value is being computed away from its definition, which saves nothing.
    is_trial: bool,
}

/// `None` if a trial has failed.
type Found = Result<Option<ExprId>>;

impl<'a, 'b> Statements<'a, 'b> {
    pub fn new(memory: Memory<'a, 'b>, arrays: Vec<Array>) -> Self {
        let (sources, counted, computed, tree) = Default::default();
        Statements {
            memory,
            arrays,
            sources,
            counted,
            errno: None,
            saves: Vec::new(),
            computed,
            is_stale: false,
            tree,
            depth: 0,
        }
    }

    /// The statements of the memory's writes and of `more`, in order, each with its place.
    pub fn build(&mut self, more: &[Write]) -> Result<Vec<(Place, Statement)>> {
        let effects = self.memory.walk.effects.iter();
        let calls: Vec<Inst> =
            effects.filter(|each| matches!(each.1, Effect::Errno(..))).map(|each| each.0).collect();
        if self.errno.is_some() {
            calls.iter().try_for_each(|&call| self.save(call).map(drop))?;
        }
        let writes = [&self.memory.writes[..], more].concat();
        loop {
            (self.computed, self.is_stale) = Default::default();
            let (mut all, mut next) = (Vec::new(), 0);
            while let Some(write) =
                writes.get(next).or_else(|| self.saves.get(next - writes.len())).cloned()
            {
                all.extend(
                    self.statements(&write, next >= writes.len())?
                        .into_iter()
                        .map(|each| (write.place.clone(), each)),
                );
                if all.len() > 2 * limits::STATEMENTS {
                    return Err(Why::TooLarge.at(write.inst));
                }
                next += 1;
            }
            // A call sets `errno` whether or not its result is wanted.
            for &call in &calls {
                if self.computed.get(&call) != Some(&true) && self.saved(*call).is_none() {
                    self.save(call)?;
                    self.is_stale = true;
                }
            }
            if !self.is_stale {
                all.sort_by_key(|each| each.0.time);
                return Ok(all);
            }
        }
    }

    fn saved(&self, value: Value) -> Option<Cell> {
        self.saves.iter().find(|save| save.value == Some(value)).map(|save| save.cell.clone())
    }

    fn save(&mut self, inst: Inst) -> Result<Cell> {
        let place = self.memory.walk.places[&inst].later(1);
        let layout = self.memory.numbers.cx.layout();
        let cell = Cell::scalar(add_scalar(&mut self.arrays, inst, place.nest.len(), layout)?);
        self.is_stale |= self.computed.contains_key(&inst)
            || self.tree.computed.iter().any(|each| each.0 == inst);
        self.saves.push(Write { place, cell: cell.clone(), value: Some(*inst), inst });
        Ok(cell)
    }

    /// There are none if the cell holds the value already, and several if an affine condition
    /// chooses between values.
    fn statements(&mut self, write: &Write, is_save: bool) -> Result<Vec<Statement>> {
        let Write { place, cell, value, .. } = write;
        let may_be_idle = cell.subscripts.is_empty() && !is_save;
        if may_be_idle
            && value.is_some_and(|value| self.memory.find(value, place, Some(cell)).is_some())
        {
            return Ok(Vec::new());
        }
        let mut cases = vec![(place.reach.clone(), self.statement(write, is_save)?)];
        let computed = take(&mut self.tree.computed);
        while cases.len() < MOST_CASES
            && let Some((at, sides)) = cases
                .iter()
                .enumerate()
                .find_map(|(at, case)| Some((at, self.sides(&case.0, &case.1)?)))
        {
            cases.remove(at);
            for reach in sides {
                let place = Place { reach: reach.clone(), ..place.clone() };
                cases.insert(
                    at,
                    (reach, self.statement(&Write { place, ..write.clone() }, is_save)?),
                );
            }
        }
        for (inst, is_whole) in computed {
            *self.computed.entry(inst).or_default() |= is_whole;
        }
        Ok(cases.into_iter().map(|case| case.1).collect())
    }

    /// The instances on either side of an inequality that the statement tests.
    fn sides(&self, reach: &Reach, statement: &Statement) -> Option<[Rc<Reach>; 2]> {
        let row = statement.exprs.iter().find_map(|expr| match expr {
            Expr::Within(set) if set.0.len() == 1 => set.0[0].first(),
            _ => None,
        })?;
        let side = |row| {
            reach
                .within(&Set(vec![vec![row]]), &self.memory.numbers.prover)
                .filter(|side| !side.paths.is_empty())
        };
        Some([side(negation(row))?, side(row.clone())?])
    }

    fn statement(&mut self, write: &Write, is_save: bool) -> Result<Statement> {
        let Write { place, cell, value, inst } = write;
        self.tree = Tree::default();
        let scene = Scene {
            place: place.clone(),
            side: 0,
            twin: Some(place.reach.clone()),
            is_trial: false,
        };
        let sure = |found: Option<ExprId>| found.ok_or(Why::TooComplex.at(*inst));
        let guard = match place.reach.depends_on_data() {
            true => Some(sure(self.condition(&place.reach.paths, 0, &scene)?)?),
            false => None,
        };
        let element = self.arrays[cell.array].element;
        let (value, ty) = match *value {
            Some(value) if is_save => (self.obtain(*inst, &scene)?, value.ty()),
            Some(value) => (self.value(value, &scene)?, value.ty()),
            None => self.filling(*inst, cell, &scene)?,
        };
        let value = sure(value)?;
        let value =
            if ty == element { value } else { self.tree.add(Expr::Bitcast(value, element)) };
        let write = self.access(cell, &scene)?.ok_or(Why::TooComplex.at(*inst))?;
        let (exprs, reads) = (take(&mut self.tree.exprs), take(&mut self.tree.reads));
        let errno =
            self.errno.filter(|_| self.tree.computed.iter().any(|each| each.0.may_write_memory()));
        Ok(Statement {
            depth: place.nest.len(),
            domain: place.domain().clone(),
            exprs,
            reads,
            write,
            value,
            guard,
            clobbers: errno
                .map(|array| Access { array, subscripts: Vec::new(), indirect: None, source: None })
                .into_iter()
                .collect(),
            reduction: None,
            location: inst.location(),
        })
    }

    /// What a `memset` or a `memcpy` puts in one cell, and its type.
    fn filling(
        &mut self,
        inst: Inst,
        cell: &Cell,
        scene: &Scene,
    ) -> Result<(Option<ExprId>, crate::llvm::Type)> {
        if let Some(source) = self.sources.get(&inst).map(|cells| cells[0].clone()) {
            let ty = self.arrays[source.array].element;
            return Ok((self.read(&source, ty, scene)?, ty));
        }
        let (cx, byte, element) =
            (self.memory.numbers.cx, inst.operand(1), self.arrays[cell.array].element);
        let value = match (byte.as_u64(), cx.layout().bits(element)) {
            (Some(0), _) => element.zero(),
            (_, Some(8)) => byte,
            (Some(byte), Some(bits @ ..=64)) if !element.scalar().is_pointer() => {
                cx.types().int(bits as u32).int(byte * (u64::MAX / 255))
            }
            _ => return Err(Why::Copy.at(inst)),
        };
        Ok((self.value(value, scene)?, value.ty()))
    }

    fn value(&mut self, value: Value, scene: &Scene) -> Found {
        let value = self.memory.numbers.flow.resolve(value);
        if let Some(id) = self.memory.numbers.free_invariant(value) {
            return Ok(Some(self.tree.add(Expr::Invariant(id))));
        }
        if let Some(known) = self.tree.known(value, scene.side) {
            return Ok(Some(known));
        }
        let inst = value.as_inst().expect("any other value is an invariant");
        if !self.memory.numbers.prover.spend(2) {
            return Err(Why::TooComplex.at(inst));
        }
        let mut found = None;
        if self.saved(value).is_none() && self.depth < limits::RECURSION {
            self.depth += 1;
            found = self.obtain(inst, scene)?;
            self.depth -= 1;
        }
        if found.is_none() {
            let cell = match self.saved(value) {
                Some(cell) => cell,
                None if scene.is_trial => return Ok(None),
                None => self.save(inst)?,
            };
            found = self.read(&cell, value.ty(), scene)?;
        }
        Ok(found.inspect(|&id| self.tree.remember(value, scene.side, id)))
    }

    /// The value without a scalar of its own.
    fn obtain(&mut self, inst: Inst, scene: &Scene) -> Found {
        if self.counted.contains(&*inst) {
            let form = self
                .memory
                .numbers
                .at(*inst, scene.place.block)
                .and_then(|number| number.form.as_affine());
            return Ok(form.map(|form| self.tree.add(Expr::Affine(form, inst.ty()))));
        }
        if let Some(cell) = self.memory.find(*inst, &scene.place, None) {
            return self.read(&cell, inst.ty(), scene);
        }
        let defined = self.memory.walk.places.get(&inst).ok_or(Why::Tangled.at(inst))?;
        if self.memory.home(*inst).is_some() || defined.has_ended_at(&scene.place) {
            return Ok(None);
        }
        let is_own = scene.place.time == defined.time + 1;
        let is_repeated = !is_own
            && (self.computed.contains_key(&inst) || defined.nest.len() < scene.place.nest.len());
        let is_moved = || {
            self.memory
                .writes
                .iter()
                .any(|write| (defined.time..scene.place.time).contains(&write.place.time))
        };
        let is_trial = scene.is_trial || is_repeated || is_moved();
        let mark = self.tree.mark();
        let found = self.compute(inst, defined, &Scene { is_trial, ..scene.clone() })?;
        let work = &self.tree.computed[mark.computed..];
        if found.is_none()
            || is_repeated && work.iter().map(|each| cost(each.0)).sum::<usize>() > MOST_REPEATED
        {
            self.tree.take_back(mark);
            return Ok(None);
        }
        Ok(found)
    }

    fn compute(&mut self, inst: Inst, defined: &Place, scene: &Scene) -> Found {
        let is_whole = scene.twin.as_ref().is_some_and(|twin| Rc::ptr_eq(twin, &defined.reach));
        self.tree.computed.push((inst, is_whole));
        if let Op::Phi(phi) = inst.op() {
            return self.choice(phi, is_whole, scene);
        }
        for cell in self.sources.get(&inst).cloned().unwrap_or_default() {
            let is_current = self.memory.is_undisturbed(&cell, defined, &scene.place);
            let Some(access) = self.access(&cell, scene)?.filter(|_| is_current) else {
                return Ok(None);
            };
            self.tree.read(access);
        }
        let mut ids = Vec::new();
        for operand in operands(inst) {
            let Some(id) = self.value(operand, scene)? else { return Ok(None) };
            ids.push(id);
        }
        Ok(Some(self.tree.add(Expr::Copy(inst, ids))))
    }

    /// A phi that joins the sides of branches.
    fn choice(&mut self, phi: Phi, is_whole: bool, scene: &Scene) -> Found {
        let mut inputs = self.memory.inputs(phi);
        let paths: Vec<&Path> = inputs.iter().flat_map(|input| &input.1.reach.paths).collect();
        let is_shared = |&at: &usize| {
            paths.iter().all(|path| path.literals.get(at) == paths[0].literals.get(at))
        };
        let shared =
            (0..paths.first().map_or(0, |path| path.literals.len())).take_while(is_shared).count();
        // The side with the longest condition needs none.
        inputs.sort_by_key(|input| {
            std::cmp::Reverse(
                input.1.reach.paths.iter().map(|path| 1 + path.literals.len()).sum::<usize>(),
            )
        });
        let mut rest = None;
        for (input, edge, _) in inputs {
            let Some(reach) = edge.reach.within(scene.place.domain(), &self.memory.numbers.prover)
            else {
                return Ok(None);
            };
            if reach.paths.is_empty() {
                continue;
            }
            let side = self.side(scene, reach, is_whole.then(|| edge.reach.clone()));
            let Some(value) = self.value(input, &side)? else { return Ok(None) };
            rest = Some(match rest {
                None => value,
                Some(rest) => {
                    let Some(condition) = self.condition(&side.place.reach.paths, shared, scene)?
                    else {
                        return Ok(None);
                    };
                    let truths = self.truths();
                    self.tree.choice(condition, value, rest, truths)
                }
            });
        }
        Ok(rest)
    }

    fn side(&mut self, scene: &Scene, reach: Rc<Reach>, twin: Option<Rc<Reach>>) -> Scene {
        self.tree.sides += 1;
        Scene {
            place: Place { reach, ..scene.place.clone() },
            side: self.tree.sides,
            twin,
            ..*scene
        }
    }

    /// Whether one of the paths is taken, given their first `shared` literals.
    fn condition(&mut self, paths: &[Path], shared: usize, scene: &Scene) -> Found {
        let truths @ [no, yes] = self.truths();
        let mut any = self.tree.add(Expr::Invariant(no));
        for path in paths.iter().rev() {
            let side = self.side(scene, Reach::of(path.set.clone()), None);
            let mut all = self.tree.add(Expr::Invariant(yes));
            let otherwise = self.tree.add(Expr::Invariant(no));
            for &(test, truth) in path.literals[shared..].iter().rev() {
                let Some(test) = self.value(test, &side)? else { return Ok(None) };
                let (on_true, on_false) = if truth { (all, otherwise) } else { (otherwise, all) };
                all = self.tree.choice(test, on_true, on_false, truths);
            }
            let mut parts = path.set.0.clone();
            for part in &mut parts {
                part.retain(|row| !self.memory.numbers.prover.holds_on(scene.place.domain(), row));
            }
            if !parts.iter().any(Vec::is_empty) {
                let within = self.tree.add(Expr::Within(Set(parts)));
                all = self.tree.choice(within, all, otherwise, truths);
            }
            let taken = self.tree.add(Expr::Invariant(yes));
            any = self.tree.choice(all, taken, any, truths);
        }
        Ok(Some(any))
    }

    /// The invariants for false and true.
    fn truths(&mut self) -> [usize; 2] {
        let numbers = &mut self.memory.numbers;
        [0, 1].map(|truth| numbers.invariants.outside(numbers.cx.types().bool().int(truth)))
    }

    fn read(&mut self, cell: &Cell, ty: crate::llvm::Type, scene: &Scene) -> Found {
        let Some(access) = self.access(cell, scene)? else { return Ok(None) };
        let read = Expr::Read(self.tree.read(access));
        let read = self.tree.add(read);
        Ok(Some(if self.arrays[cell.array].element == ty {
            read
        } else {
            self.tree.add(Expr::Bitcast(read, ty))
        }))
    }

    fn access(&mut self, cell: &Cell, scene: &Scene) -> Result<Option<Access>> {
        let indirect = match cell.pointer.map(|pointer| self.value(pointer, scene)).transpose()? {
            Some(None) => return Ok(None),
            pointer => pointer.flatten(),
        };
        Ok(Some(Access {
            array: cell.array,
            subscripts: cell.subscripts.clone(),
            indirect,
            source: cell.source,
        }))
    }
}

/// In cheap operations.
fn cost(inst: Inst) -> usize {
    let is_cheap = |name: &str| {
        ["fmuladd", "fma", "abs", "min", "max", "minnum", "maxnum"]
            .iter()
            .any(|end| name.ends_with(end))
    };
    match (inst.opcode(), inst.as_call()) {
        (
            Opcode::FDiv | Opcode::FRem | Opcode::SDiv | Opcode::UDiv | Opcode::SRem | Opcode::URem,
            _,
        ) => MOST_REPEATED + 1,
        (_, Some(call)) if !call.intrinsic().is_some_and(is_cheap) => MOST_REPEATED + 1,
        (opcode, _) => usize::from(
            !opcode.is_cast() && !matches!(opcode, Opcode::FNeg | Opcode::Freeze | Opcode::Gep),
        ),
    }
}
