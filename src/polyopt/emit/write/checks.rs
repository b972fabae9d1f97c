//! The run-time test. It only reads, so the original loops can take over at any point of it.

use super::{Tuning, Writer};
use crate::llvm::{Block, Flags, Inst, Opcode, Predicate, Value};
use crate::polyopt::emit::code::Home;
use crate::scop::{ArrayId, Check, Invariant, Polynomial, Scop, Var};

/// Parameters that bound loops must lie within this of 0, for the new bounds not to overflow.
const MAX_PARAMETER: i64 = 1 << 40;

/// The bytes from `low` up to `high`, as offsets or as signed addresses.
#[derive(Clone, Copy)]
struct Span {
    low: Value,
    high: Value,
}

/// The bytes that an array may touch.
#[derive(Clone, Copy)]
struct Extent {
    array: ArrayId,
    /// The first and last subscripts of its table, if it has one.
    rows: Option<(Value, Value)>,
    /// Counted from its start, or from that of each row.
    offsets: Span,
}

/// The state of the test between two of its branches.
pub struct Test {
    fallback: Block,
    conditions: Vec<Value>,
    /// The invariants that cannot be computed yet.
    is_unsafe: Vec<bool>,
    worthwhile: Vec<Polynomial>,
    next: usize,
}

impl Test {
    pub fn new(scop: &Scop, worthwhile: &[Polynomial], fallback: Block) -> Test {
        let is_unsafe =
            (0..scop.invariants.len()).map(|id| scop.checks.contains(&Check::Evaluate(id)));
        let (is_unsafe, worthwhile) = (is_unsafe.collect(), worthwhile.to_vec());
        Test { fallback, conditions: Vec::new(), is_unsafe, worthwhile, next: 0 }
    }

    /// Takes the conditions on the problem's size that can be computed by now.
    fn take_ready(&mut self, scop: &Scop) -> Vec<Polynomial> {
        let mut waits = self.is_unsafe.clone();
        for (id, invariant) in scop.invariants.iter().enumerate() {
            if let Invariant::Copy(_, operands) = invariant {
                waits[id] |= operands.iter().any(|&operand| waits[operand]);
            }
        }
        let is_ready = |var: &Var| match *var {
            Var::Param(id) => !waits[scop.params[id].value],
            _ => !waits.contains(&true),
        };
        let ready =
            |each: &mut Polynomial| each.terms.iter().flat_map(|term| &term.0).all(is_ready);
        self.worthwhile.extract_if(.., ready).collect()
    }
}

impl Writer<'_> {
    /// Tests the problem's size, and of the model's checks only those that this needs. If the new
    /// loops will be a call, registers and layout can favour the tiny problems, which feel them.
    pub(super) fn test_size(&mut self, test: &mut Test, favours_fallback: bool) {
        let scop = &self.program.scop;
        loop {
            for each in &test.take_ready(scop) {
                test.conditions.push(self.is_non_negative(each));
                if let Some(branch) = self.require(test).filter(|_| favours_fallback) {
                    branch.set_weights(1, 100);
                }
            }
            if test.worthwhile.is_empty() {
                return;
            }
            self.check(test);
        }
    }

    pub(super) fn test_rest(&mut self, test: &mut Test) {
        let scop = &self.program.scop;
        while test.next < scop.checks.len() {
            self.check(test);
        }
        for &id in &self.program.bounding_params {
            let is_narrow = |check: &Check| matches!(*check, Check::Range(param, low, high) if param == id && -MAX_PARAMETER <= low && high <= MAX_PARAMETER);
            if !scop.checks.iter().any(is_narrow) {
                test.conditions.push(self.is_within(id, -MAX_PARAMETER, MAX_PARAMETER));
            }
        }
        // Each is frozen once, here, for all its uses to agree.
        for id in 0..scop.params.len() {
            self.var(Var::Param(id));
        }
        self.require(test);
    }

    fn check(&mut self, test: &mut Test) {
        let check = &self.program.scop.checks[test.next];
        test.next += 1;
        let holds = match *check {
            Check::Range(param, low, high) => self.is_within(param, low, high),
            Check::NonNegative(ref any) => {
                any.iter().fold(self.cx.types().bool().zero(), |or, each| {
                    let holds = self.is_non_negative(each);
                    self.b.or(holds, or)
                })
            }
            Check::Evaluate(id) => {
                self.require(test);
                self.invariant(id);
                test.is_unsafe[id] = false;
                return;
            }
            Check::Disjoint(a, b) => {
                let (a, b) = (self.extent(a), self.extent(b));
                if a.rows.is_some() || b.rows.is_some() {
                    self.require(test);
                }
                let (a, b) = if a.rows.is_some() { (b, a) } else { (a, b) };
                self.are_apart(a, b)
            }
            Check::DisjointInOrder(rows, ref others) => {
                self.require(test);
                return self.require_apart_in_order(rows, others, test);
            }
        };
        test.conditions.push(holds);
    }

    /// Leaves for the original loops at the first row that overlaps one of the others.
    fn require_apart_in_order(&mut self, array: ArrayId, others: &[ArrayId], test: &mut Test) {
        let whole = |&other: &ArrayId| {
            let extent = self.extent(other);
            self.span(extent, self.index.zero())
        };
        let others: Vec<Span> = others.iter().map(whole).collect();
        let extent = self.extent(array);
        self.each_row(extent, extent.rows.expect("it has rows"), |w, _, row| {
            test.conditions.extend(others.iter().map(|&other| w.miss(row, other)));
            w.require(test);
        });
    }

    fn require(&mut self, test: &mut Test) -> Option<Inst> {
        let all = test.conditions.drain(..).reduce(|a, b| self.b.and(a, b))?;
        let passed = self.block("nest.passed");
        let branch = self.b.branch(all, passed, test.fallback);
        self.b.move_to_end(passed);
        Some(branch)
    }

    fn is_non_negative(&mut self, polynomial: &Polynomial) -> Value {
        let value = self.polynomial(polynomial);
        self.at_most(self.index.zero(), value)
    }

    fn is_within(&mut self, param: usize, low: i64, high: i64) -> Value {
        let value = self.var(Var::Param(param));
        self.b.and(
            self.at_most(self.index.int(low), value),
            self.at_most(value, self.index.int(high)),
        )
    }

    fn extent(&mut self, id: ArrayId) -> Extent {
        let array = &self.program.arrays[id];
        let mut offsets = Span { low: self.index.zero(), high: self.index.int(array.bytes) };
        let mut rows = None;
        for dimension in &self.program.scop.arrays[id].dimensions {
            let ends = [(-1, &dimension.lowest), (1, &dimension.highest)].map(|(sign, forms)| {
                let forms: Vec<_> = forms.iter().map(|form| self.affine(form)).collect();
                self.extreme(sign, forms).expect("`prepare` has seen the extents")
            });
            if rows.is_none() && matches!(array.home, Home::Rows { .. }) {
                rows = Some(ends.into());
                continue;
            }
            let stride = self.polynomial(&dimension.stride);
            let [low, high] = ends.map(|end| self.wrapping_mul(end, stride));
            offsets.low = self.wrapping_add(offsets.low, low);
            offsets.high = self.wrapping_add(offsets.high, high);
        }
        // Without any cell, its ends may cross.
        let length = self.binary(Opcode::Sub, offsets.high, offsets.low, Flags::empty());
        let is_empty = self.at_most(length, self.index.zero());
        offsets.high = self.b.select(is_empty, offsets.low, offsets.high);
        Extent { array: id, rows, offsets }
    }

    /// The addresses of one row, or of a whole array that has no table.
    fn span(&mut self, extent: Extent, row: Value) -> Span {
        let mut start = self.origin(extent.array);
        if extent.rows.is_some() {
            let stride = self.polynomial(&self.program.arrays[extent.array].strides[0]);
            let offset = self.wrapping_mul(row, stride);
            let entry = self.offset(start, offset);
            start = self.row(entry, None);
        }
        let Span { low, high } = extent.offsets;
        let start = self.b.cast(Opcode::PtrToInt, self.b.freeze(start), low.ty());
        // Addresses wrap as the program's do. A span that goes round the end counts as everything.
        let [low, high] = [low, high].map(|offset| self.wrapping_add(start, offset));
        let is_in_order = self.at_most(low, high);
        let [low, high] = [(low, i64::MIN), (high, i64::MAX)]
            .map(|(end, limit)| self.b.select(is_in_order, end, self.index.int(limit)));
        Span { low, high }
    }

    fn miss(&self, a: Span, b: Span) -> Value {
        self.b.or(self.at_most(a.high, b.low), self.at_most(b.high, a.low))
    }

    /// Compares each row of `a` with the hull of `b`'s, and with each of them only if it meets
    /// that. For rows of one array, `b`'s are the earlier ones. So it takes linear time unless rows
    /// are interleaved or shuffled.
    fn are_apart(&mut self, a: Extent, b: Extent) -> Value {
        let zero = self.index.zero();
        let Some(rows) = b.rows else {
            let (a, b) = (self.span(a, zero), self.span(b, zero));
            return self.miss(a, b);
        };
        let [low, high] = [i64::MAX, i64::MIN].map(|end| self.variable_from(self.index.int(end)));
        let widen = |w: &mut Self, span: Span| {
            for (sign, variable, end) in [(-1, low, span.low), (1, high, span.high)] {
                w.set(variable, w.extreme(sign, [w.get(variable), end]).unwrap_or(end));
            }
        };
        let is_own = a.array == b.array;
        if !is_own {
            self.each_row(b, rows, |w, _, span| widen(w, span));
        }
        let are_apart = self.variable_from(self.cx.types().bool().int(1));
        self.each_row(a, a.rows.unwrap_or((zero, zero)), |w, row, span| {
            let misses = w.miss(span, Span { low: w.get(low), high: w.get(high) });
            let misses = w.b.compare(Predicate::Ugt, w.get(are_apart), misses);
            w.when(Some(misses), |w| {
                let last = if is_own { w.plus(row, -1) } else { rows.1 };
                w.each_row(b, (rows.0, last), |w, _, other| {
                    w.set(are_apart, w.b.and(w.get(are_apart), w.miss(span, other)));
                });
            });
            if is_own {
                widen(w, span);
            }
        });
        self.get(are_apart)
    }

    fn each_row(
        &mut self,
        extent: Extent,
        rows: (Value, Value),
        body: impl FnOnce(&mut Self, Value, Span),
    ) {
        self.when(Some(self.at_most(rows.0, rows.1)), |w| {
            w.repeat(rows, Tuning::Final, |w, row| {
                let span = w.span(extent, row);
                body(w, row, span);
                w.plus(row, 1)
            });
        });
    }
}
