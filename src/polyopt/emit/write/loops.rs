//! Loops and their versions, with the cells that stay in registers across them.

use super::cells::{Cell, Mask};
use super::forms::Point;
use super::memory::LINE;
use super::statements::Unrolled;
use super::{Tuning, Writer};
use crate::llvm::{Inst, Value};
use crate::polyopt::emit::code::{Home, Loop, Node, Run, Spread, Version, Walk, mentions};
use crate::scop::{Affine, Var};

/// A cell that has a variable during a loop.
struct Register {
    cell: Cell,
    mask: Mask,
    source: Option<Inst>,
    variable: Value,
    /// Whether the variable is for the cells one lane on. The first lane is then read when it is
    /// needed, for after the last step it may not exist.
    is_shifted: bool,
}

impl Writer<'_> {
    pub(super) fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Run(run) => self.run(run, None),
                Node::Loop(l) => {
                    self.settle();
                    self.whole_loop(l);
                }
                Node::If(guard, body) => {
                    self.settle();
                    let guard = self.mask(guard, &Point::default()).whole;
                    self.when(guard, |w| w.nodes(body));
                }
            }
        }
    }

    fn whole_loop(&mut self, l: &Loop) {
        self.b
            .set_location(runs_within(&l.main.body).next().and_then(|run| run.statement.location));
        let [first, last] = [1, -1].map(|sign| self.end_of(&l.range, l.position, sign));
        let Some(edge) = &l.edge else {
            return self.when(Some(self.at_most(first, last)), |w| {
                w.main(l, (first, last));
            });
        };
        let [from, to] = [1, -1].map(|sign| self.bound(&l.steady, l.position, sign));
        let to = self.extreme(-1, to.into_iter().chain([last])).unwrap_or(last);
        let to = self.plus(to, 1 - i64::from(l.main.step));
        let next = self.variable_from(first);
        let main = |w: &mut Self, counter| {
            let end = w.main(l, (counter, to));
            w.set(next, end);
        };
        let Some(from) = from else {
            self.when(Some(self.at_most(first, to)), |w| main(w, first));
            let first = self.get(next);
            return self.when(Some(self.at_most(first, last)), |w| {
                w.repeat((first, last), Tuning::Final, |w, counter| w.step(l, edge, counter));
            });
        };
        // The edge serves both ends.
        self.when(Some(self.at_most(first, last)), |w| {
            w.repeat((first, last), Tuning::Final, |w, counter| {
                let is_steady = w.b.and(w.at_most(from, counter), w.at_most(counter, to));
                let step = |w: &mut Self| {
                    let end = w.step(l, edge, counter);
                    w.set(next, end);
                };
                w.either(is_steady, |w| main(w, counter), step);
                w.get(next)
            });
        });
    }

    /// One step of a version. Gives the counter's next value.
    fn step(&mut self, l: &Loop, version: &Version, counter: Value) -> Value {
        self.counters.insert(l.counter, counter);
        self.nodes(&version.body);
        self.settle();
        self.plus(counter, version.step.into())
    }

    /// The main version, for at least one step.
    fn main(&mut self, l: &Loop, span: (Value, Value)) -> Value {
        let version = &l.main;
        let mut written = Vec::new();
        for kept in &version.kept {
            for point in Point::default().spread(&kept.spreads) {
                let (cell, source) = (Cell::of(&kept.access, &point, None), kept.access.source);
                if !self.registers.contains_key(&(kept.id, cell.clone())) {
                    let mask = self.mask(&kept.is_real, &point);
                    if kept.is_written {
                        self.prefetch_next_block(&cell, &kept.spreads, &point);
                    }
                    let register = self.register(cell.clone(), mask, source);
                    self.registers.insert((kept.id, cell), register.variable);
                    written.extend(kept.is_written.then_some(register));
                }
            }
        }
        self.counters.insert(l.counter, span.0);
        let carried = self.scoped(|w| w.carry(l));
        let tuning = if l.is_open { Tuning::Open } else { Tuning::Final };
        let end = self.repeat(span, tuning, |w, counter| {
            w.counters.insert(l.counter, counter);
            for each in &carried {
                let mut value = w.get(each.variable);
                if each.is_shifted {
                    value = w.shift_in(&each.cell, value, each.source);
                }
                w.hold(each.cell.clone(), each.mask, value);
            }
            if version.is_unrolled {
                for unrolled in iterations(l) {
                    own_runs(version).for_each(|run| w.run(run, unrolled));
                }
            } else {
                w.nodes(&version.body);
            }
            for each in &carried {
                let next = a_step_on(&each.cell, l).lanes_on(each.is_shifted.into());
                if !each.is_shifted && each.mask == Mask::default() {
                    w.hand_over(&next, each.source);
                }
                let value = w.read(&next, each.mask, each.source);
                w.set(each.variable, value);
            }
            if version.is_unrolled {
                w.store_columns(version.step);
            }
            w.settle();
            w.plus(counter, version.step.into())
        });
        for each in written {
            self.store(&each.cell, each.mask, self.get(each.variable), each.source);
        }
        end
    }

    /// Accumulators lie in more rows than a processor follows, and the loop starts with all of them.
    fn prefetch_next_block(&mut self, cell: &Cell, spreads: &[Spread], point: &Point) {
        let [rows, lanes] = spreads else { return };
        let array = &self.program.arrays[cell.array];
        let bytes = array.bytes * i64::from(cell.lanes);
        if rows.count == 1
            || self.walk(cell) != Walk::Dense(1)
            || !matches!(array.home, Home::Memory { .. })
        {
            return;
        }
        let later = |form: &Affine| form + form.factor(rows.start) * rows.width();
        let next = Cell { subscripts: cell.subscripts.iter().map(later).collect(), ..cell.clone() };
        let nth = point.at(&lanes.position.into()).constant / i64::from(cell.lanes);
        if nth * bytes % LINE as i64 == 0 {
            self.prefetch(&next, 0);
        }
        if nth + 1 == i64::from(lanes.count) {
            self.prefetch(&next, cell.lanes - 1);
        }
    }

    fn register(&mut self, cell: Cell, mask: Mask, source: Option<Inst>) -> Register {
        let value = self.load(&cell, mask, source);
        Register { variable: self.variable_from(value), cell, mask, source, is_shifted: false }
    }

    /// Loads the cells that each step reads and the step before it has written, for a recurrence
    /// not to go through memory.
    fn carry(&mut self, l: &Loop) -> Vec<Register> {
        if l.is_open || l.main.body.iter().any(|node| !matches!(node, Node::Run(_))) {
            return Vec::new();
        }
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for run in own_runs(&l.main) {
            let statement = &run.statement;
            let points = iterations(l).flat_map(|each| Unrolled::point(each).spread(&run.spreads));
            for point in points {
                let all = statement.accesses().zip(&run.uses);
                for (nth, (access, usage)) in all.enumerate() {
                    let is_plain =
                        usage.is_certain && usage.kept.is_none() && access.indirect.is_none();
                    let moves = |var: Var| mentions(&usage.is_real, var);
                    if is_plain && !moves(l.counter) && !moves(l.position) {
                        let list =
                            if nth < statement.reads.len() { &mut reads } else { &mut writes };
                        let is_real: Vec<_> = usage.is_real.iter().map(|c| point.at(c)).collect();
                        list.push((
                            Cell::of(access, &point, None),
                            is_real,
                            point.clone(),
                            access,
                            usage,
                        ));
                    }
                }
            }
        }
        let mut carried: Vec<Register> = Vec::new();
        for (cell, is_real, point, access, usage) in reads {
            let next = a_step_on(&cell, l);
            let is_written = |lanes: i64| {
                let cell = next.lanes_on(lanes);
                writes.iter().any(|write| write.0 == cell && write.1 == is_real)
            };
            let is_handed =
                !is_written(0) && is_real.is_empty() && cell.crosses_rows() && is_written(1);
            if (is_written(0) || is_handed)
                && next != cell
                && carried.iter().all(|each| each.cell != cell)
            {
                let (mask, lanes) = (self.mask(&usage.is_real, &point), cell.lanes as i32);
                let is_shifted = is_handed && !is_written((1 - lanes).into());
                let register = self.register(cell, mask, access.source);
                if is_shifted {
                    let value = self.get(register.variable);
                    self.set(
                        register.variable,
                        self.b.shuffle(value, value, &(1..=lanes).collect::<Vec<_>>()),
                    );
                }
                carried.push(Register { is_shifted, ..register });
            }
        }
        carried
    }
}

/// The iterations that make up one step of a loop's main version.
fn iterations(l: &Loop) -> impl Iterator<Item = Option<Unrolled>> {
    let count = if l.main.is_unrolled { l.main.step } else { 1 };
    (0..count).map(move |nth| (count > 1).then_some(Unrolled { counter: l.counter, nth, count }))
}

/// What the same access touches in the next step.
fn a_step_on(cell: &Cell, l: &Loop) -> Cell {
    let later = |form: &Affine| form + form.factor(l.counter) * i64::from(l.main.step);
    Cell { subscripts: cell.subscripts.iter().map(later).collect(), ..cell.clone() }
}

fn own_runs(version: &Version) -> impl Iterator<Item = &Run> {
    version.body.iter().filter_map(|node| if let Node::Run(run) = node { Some(run) } else { None })
}

fn runs_within(nodes: &[Node]) -> Box<dyn Iterator<Item = &Run> + '_> {
    Box::new(nodes.iter().flat_map(|node| match node {
        Node::Run(run) => Box::new(std::iter::once(run)),
        Node::If(_, body) => runs_within(body),
        Node::Loop(l) => runs_within(&l.main.body),
    }))
}
