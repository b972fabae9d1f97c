//! Values that depend on no memory: invariants, forms, polynomials, bounds and masks.

use super::Writer;
use super::cells::Mask;
use crate::llvm::{Flags, Opcode, Predicate, Value};
use crate::polyopt::emit::code::{Range, Spread};
use crate::polyopt::solver::replace;
use crate::scop::{Affine, Invariant, InvariantId, Polynomial, Var};

/// Names a result, so that it is computed only once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Pure {
    Invariant(InvariantId),
    Var(Var),
    Binary(Opcode, Value, Value, Flags),
    Offset(Value, Value),
    Holds(Affine),
    LanesHold(Affine, i64, u32),
    Both(Value, Value),
    Any(Value),
    Lane(Value, u32),
    Splat(Value, u32),
    Fence(Value),
    Row(Value, Option<Value>),
}

/// One copy of a statement: what to put for positions, and which of them the lanes add to.
#[derive(Clone, Default)]
pub struct Point {
    pub values: Vec<(Var, Affine)>,
    pub lanes: Option<(Var, u32)>,
}

impl Point {
    /// A form in the first lane.
    pub fn at(&self, form: &Affine) -> Affine {
        replace(form, |var| {
            self.values.iter().find(|each| each.0 == var).map(|each| each.1.clone())
        })
    }

    /// What each further lane adds to a form.
    pub fn step(&self, form: &Affine) -> i64 {
        self.lanes.map_or(0, |(var, _)| form.factor(var))
    }

    pub fn lane_count(&self) -> u32 {
        self.lanes.map_or(1, |(_, count)| count)
    }

    /// Each combination of the spreads' copies at this point, in the order in which they run.
    pub fn spread(&self, spreads: &[Spread]) -> Vec<Point> {
        spreads.iter().fold(vec![self.clone()], |points, spread| {
            let copy = |point: &Point, copy: u32| {
                let mut point = point.clone();
                let first = &Affine::from(spread.start) + i64::from(copy * spread.lanes);
                point.values.push((spread.position, first));
                if spread.lanes > 1 {
                    point.lanes = Some((spread.position, spread.lanes));
                }
                point
            };
            points.iter().flat_map(|point| (0..spread.count).map(move |n| copy(point, n))).collect()
        })
    }
}

impl Writer<'_> {
    pub(super) fn once(&mut self, name: Pure, make: impl FnOnce(&mut Self) -> Value) -> Value {
        if let Some(&known) = self.results.iter().rev().find_map(|scope| scope.get(&name)) {
            return known;
        }
        let value = make(self);
        self.results.last_mut().expect("the outermost scope stays").insert(name, value);
        value
    }

    pub(super) fn invariant(&mut self, id: InvariantId) -> Value {
        let program = self.program;
        match &program.scop.invariants[id] {
            Invariant::Value(value) => *value,
            Invariant::Copy(original, operands) => self.once(Pure::Invariant(id), |w| {
                let operands: Vec<_> = operands.iter().map(|&each| w.invariant(each)).collect();
                let copy = w.b.copy_as(*original, &operands, original.ty());
                copy.drop_ub_annotations();
                ["alias.scope", "noalias"].into_iter().for_each(|kind| copy.drop_metadata(kind));
                *copy
            }),
        }
    }

    pub(super) fn var(&mut self, var: Var) -> Value {
        let scop = &self.program.scop;
        match var {
            Var::Counter(_) => self.counters[&var],
            Var::Param(id) => self.once(Pure::Var(var), |w| {
                let value = w.invariant(scop.params[id].value);
                let value = if value.as_i64().is_some() { value } else { w.b.freeze(value) };
                w.b.resize(Opcode::SExt, value, w.index)
            }),
            Var::Quotient(id) => self.once(Pure::Var(var), |w| {
                let dividend = w.affine(&scop.quotients[id].dividend);
                w.floor(dividend, scop.quotients[id].divisor)
            }),
        }
    }

    pub(super) fn binary(
        &mut self,
        opcode: Opcode,
        left: Value,
        right: Value,
        flags: Flags,
    ) -> Value {
        let neutral = i64::from(opcode == Opcode::Mul);
        match (left.as_i64(), right.as_i64()) {
            (_, Some(number)) if number == neutral => left,
            (Some(number), _) if number == neutral && opcode != Opcode::Sub => right,
            (Some(0), _) if opcode == Opcode::Mul => left,
            _ => self.once(Pure::Binary(opcode, left, right, flags), |w| {
                w.b.binary_with(opcode, left, right, flags)
            }),
        }
    }

    /// A counter or a bound plus a number.
    pub(super) fn plus(&mut self, value: Value, number: i64) -> Value {
        self.binary(Opcode::Add, value, self.index.int(number), Flags::NSW)
    }

    /// It wraps, as the values of lanes that are masked off may.
    pub(super) fn affine(&mut self, form: &Affine) -> Value {
        let sum = form.terms.iter().fold(self.index.zero(), |sum, &(var, factor)| {
            let (var, size) = (self.var(var), self.index.int(factor.unsigned_abs()));
            let term = self.binary(Opcode::Mul, var, size, Flags::empty());
            self.binary(
                if factor < 0 { Opcode::Sub } else { Opcode::Add },
                sum,
                term,
                Flags::empty(),
            )
        });
        self.wrapping_add(sum, self.index.int(form.constant))
    }

    pub(super) fn wrapping_add(&mut self, left: Value, right: Value) -> Value {
        self.binary(Opcode::Add, left, right, Flags::empty())
    }

    pub(super) fn wrapping_mul(&mut self, left: Value, right: Value) -> Value {
        self.binary(Opcode::Mul, left, right, Flags::empty())
    }

    pub(super) fn polynomial(&mut self, polynomial: &Polynomial) -> Value {
        polynomial.terms.iter().fold(self.index.zero(), |sum, (monomial, factor)| {
            let product = monomial.iter().fold(self.index.int(1), |product, &var| {
                let var = self.var(var);
                self.wrapping_mul(product, var)
            });
            let term = self.wrapping_mul(product, self.index.int(*factor));
            self.wrapping_add(sum, term)
        })
    }

    fn floor(&mut self, dividend: Value, divisor: i64) -> Value {
        if divisor.count_ones() == 1 {
            let shift = self.index.int(divisor.trailing_zeros());
            return self.binary(Opcode::AShr, dividend, shift, Flags::empty());
        }
        // For a negative x, floor(x / d) is ~(~x / d).
        let sign = self.b.binary(Opcode::AShr, dividend, self.index.int(63));
        let size = self.b.binary(Opcode::Xor, dividend, sign);
        self.b.binary(Opcode::Xor, self.b.binary(Opcode::UDiv, size, self.index.int(divisor)), sign)
    }

    /// The greatest of some values for a `sign` of 1, and the least for -1.
    pub(super) fn extreme(
        &self,
        sign: i64,
        values: impl IntoIterator<Item = Value>,
    ) -> Option<Value> {
        let name = if sign > 0 { "llvm.smax" } else { "llvm.smin" };
        values.into_iter().reduce(|a, b| *self.b.intrinsic(name, a.ty(), &[a, b]))
    }

    /// The least value of `var` that some constraints allow for a `sign` of 1, the greatest for -1.
    pub(super) fn bound(&mut self, constraints: &[Affine], var: Var, sign: i64) -> Option<Value> {
        let side = constraints.iter().filter(|c| c.factor(var).signum() == sign);
        let bounds: Vec<_> = side
            .map(|c| {
                let (rest, size) = (c.without(var), c.factor(var).abs());
                let dividend = self.affine(&if sign > 0 { &-&rest + (size - 1) } else { rest });
                self.floor(dividend, size)
            })
            .collect();
        self.extreme(sign, bounds)
    }

    pub(super) fn end_of(&mut self, range: &Range, var: Var, sign: i64) -> Value {
        let shared = self.bound(&range.all, var, sign);
        let bounds = |each: &Vec<Affine>| each.iter().any(|c| c.factor(var).signum() == sign);
        let mut own = Vec::new();
        if range.any.iter().all(bounds) {
            own.extend(range.any.iter().filter_map(|each| self.bound(each, var, sign)));
        }
        let own = self.extreme(-sign, own);
        self.extreme(sign, shared.into_iter().chain(own)).expect("lowering bounds every loop")
    }

    /// Both conditions. The second may be poison where the first is false.
    pub(super) fn both(&mut self, first: Option<Value>, second: Option<Value>) -> Option<Value> {
        let (Some(first), Some(second)) = (first, second) else { return first.or(second) };
        Some(
            self.once(Pure::Both(first, second), |w| w.b.select(first, second, second.ty().zero())),
        )
    }

    /// Where some constraints hold.
    pub(super) fn mask(&mut self, constraints: &[Affine], point: &Point) -> Mask {
        let mut mask = Mask::default();
        for constraint in constraints {
            let (form, step) = (point.at(constraint), point.step(constraint));
            if step != 0 {
                let lanes = self.lanes_hold(form, step, point.lane_count());
                mask.lanes = self.both(mask.lanes, Some(lanes));
            } else if form.as_constant().is_none_or(|number| number < 0) {
                let holds = self.once(Pure::Holds(form.clone()), |w| {
                    let value = w.affine(&form);
                    w.at_most(w.index.zero(), value)
                });
                mask.whole = self.both(mask.whole, Some(holds));
            }
        }
        mask
    }

    fn lanes_hold(&mut self, first: Affine, step: i64, count: u32) -> Value {
        self.once(Pure::LanesHold(first.clone(), step, count), |w| {
            // Clamped, it fits narrow lanes and compares the same.
            let (first, narrow) = (w.affine(&first), w.cx.types().int(32));
            let reach = step.abs() * i64::from(count);
            let clamped = w.extreme(1, [first, w.index.int(-reach)]);
            let clamped = w.extreme(-1, clamped.into_iter().chain([w.index.int(reach)]));
            let clamped = w.b.cast(Opcode::Trunc, clamped.unwrap_or(first), narrow);
            let limits: Vec<_> =
                (0..count).map(|lane| narrow.int(-step * i64::from(lane))).collect();
            w.b.compare(Predicate::Sge, w.b.splat(clamped, count), Value::constant_vector(&limits))
        })
    }

    /// Whether a mask leaves anything.
    pub(super) fn any(&mut self, mask: Mask) -> Option<Value> {
        let any = mask.lanes.map(|lanes| {
            let ty = self.cx.types().bool();
            self.once(Pure::Any(lanes), |w| *w.b.intrinsic("llvm.vector.reduce.or", ty, &[lanes]))
        });
        self.both(mask.whole, any)
    }

    /// Whether a mask leaves one lane.
    pub(super) fn has_lane(&mut self, mask: Mask, lane: u32) -> Option<Value> {
        let own = mask.lanes.map(|lanes| self.lane(lanes, lane));
        self.both(mask.whole, own)
    }

    /// `new` within a mask, and `old` outside it.
    pub(super) fn blend(&mut self, mask: Mask, new: Value, old: Value) -> Value {
        [mask.lanes, mask.whole]
            .into_iter()
            .flatten()
            .fold(new, |new, on| self.b.select(on, new, old))
    }

    /// One lane of a vector. A scalar stands for all lanes.
    pub(super) fn lane(&mut self, value: Value, lane: u32) -> Value {
        if !value.ty().is_vector() {
            return value;
        }
        self.once(Pure::Lane(value, lane), |w| w.b.extract_element(value, w.index.int(lane)))
    }

    pub(super) fn widen(&mut self, value: Value, lanes: u32) -> Value {
        if lanes == 1 || value.ty().is_vector() {
            return value;
        }
        self.once(Pure::Splat(value, lanes), |w| w.b.splat(value, lanes))
    }

    /// A splat that LLVM cannot turn back into a scalar.
    pub(super) fn fenced_splat(&mut self, value: Value, lanes: u32) -> Value {
        let splat = self.widen(value, lanes);
        self.once(Pure::Fence(splat), |w| {
            *w.b.intrinsic("llvm.arithmetic.fence", splat.ty(), &[splat])
        })
    }

    /// A vector, made a lane at a time.
    pub(super) fn gather(
        &mut self,
        lanes: u32,
        mut make: impl FnMut(&mut Self, u32) -> Value,
    ) -> Value {
        let first = make(self, 0);
        (0..lanes).fold(first.ty().vector_of(lanes).poison(), |vector, lane| {
            let value = if lane == 0 { first } else { make(self, lane) };
            self.b.insert_element(vector, value, self.index.int(lane))
        })
    }
}
