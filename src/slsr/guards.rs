//! Tests the distance to a limit, instead of adding each row's number to the first:
//!
//! ```text
//!                          room = max(rows, row) - row
//! row + 1 < rows    =>     room > 1
//! row + 2 < rows    =>     room > 2
//! ```
//!
//! The sums cannot wrap, and `room` always fits if it is read as unsigned. It is poison only if
//! each of the old tests was.

use super::machine::Machine;
use super::order::{Order, Position};
use super::series::{Sum, group};
use crate::llvm::{Builder, Inst, Op, Opcode, Predicate, Value};

/// A compare, a conditional move and a subtraction.
const ROOM_COST: usize = 3;

/// What the guards of a series have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Operands {
    base: Value,
    limit: Value,
    is_signed: bool,
}

/// An `icmp` that is `base + threshold < limit`, or the inverse of that.
struct Guard {
    position: Position,
    threshold: i128,
    is_inverse: bool,
}

pub struct Series {
    operands: Operands,
    guards: Vec<Guard>,
    /// The last place before all the guards.
    place: Position,
}

/// The series that save at least `min_saving` instructions.
pub fn find(order: &Order, min_saving: usize) -> Vec<Series> {
    let compares = order.with_opcode(|opcode| opcode == Opcode::ICmp);
    let guards = compares.filter_map(|(inst, position)| read(inst, position));
    let groups = group(order, guards).into_iter();
    let long = groups.filter(|(_, guards)| guards.len() >= ROOM_COST + min_saving.max(1));
    long.filter_map(|(operands, guards)| Series::plan(order, operands, guards)).collect()
}

pub fn is_guard(inst: Inst) -> bool {
    read(inst, Position::ENTRY).is_some()
}

/// Only a sum with no other use dies with its guard.
fn read(inst: Inst, position: Position) -> Option<(Operands, Position, Guard)> {
    let is_lone_sum =
        |value: Value| matches!(value.opcode(), Opcode::Add | Opcode::Or) && value.has_one_use();
    let (test, sum, limit) = match inst.op() {
        Op::ICmp(test, _, right) if test.is_equality() || right.is_constant() => return None,
        Op::ICmp(test, left, right) if is_lone_sum(left) => (test, left, right),
        Op::ICmp(test, left, right) if is_lone_sum(right) => (test.swapped(), right, left),
        _ => return None,
    };
    let is_signed = test.is_signed();
    let Sum { base, offset, is_exact } = Sum::of(sum, is_signed);
    let (threshold, is_inverse) = match test.unsigned() {
        Predicate::Ult => (offset, false),
        Predicate::Uge => (offset, true),
        Predicate::Ule => (offset.wrapping_sub(1), false),
        _ => (offset.wrapping_sub(1), true),
    };
    let guard = Guard { position, threshold, is_inverse };
    (is_exact && offset > 0 && base.ty().is_int() && !base.is_constant() && !limit.is_constant())
        .then_some((Operands { base, limit, is_signed }, position, guard))
}

impl Series {
    fn plan(order: &Order, operands: Operands, guards: Vec<Guard>) -> Option<Self> {
        let positions = || guards.iter().map(|guard| guard.position);
        let place = positions().reduce(|one, other| order.meet(one, other))?;
        let machine = Machine::new(order.cx);
        let frequency = |position| u128::from(order.cx.frequency(order.block(position)));
        let saves_an_add = |guard: &&Guard| {
            order.share_loop(place, guard.position) && machine.tests_immediate(guard.threshold)
        };
        let saved: u128 = guards.iter().filter(saves_an_add).map(|it| frequency(it.position)).sum();
        // The back end rewrites the tests of a loop's counter itself.
        let pays = saved > ROOM_COST as u128 * frequency(place)
            && !order.is_counter(operands.base, place)
            && order.can_insert_at(place);
        pays.then_some(Self { operands, guards, place })
    }

    pub fn report(&self, order: &Order) {
        order.cx.remark("SharedDistance", order.inst(self.guards[0].position), || {
            format!("made {} comparisons test one distance to their limit", self.guards.len())
        });
    }

    /// Inserts the new code, and gives each old instruction with its new value.
    pub fn emit(&self, order: &Order) -> Vec<(Inst, Value)> {
        let Operands { base, limit, is_signed } = self.operands;
        let place = order.inst(self.place);
        let b = Builder::before(place);
        let maximum = if is_signed { "llvm.smax" } else { "llvm.umax" };
        // The difference of two narrower numbers cannot overflow, and so may be left negative.
        let is_extended = |value: Value| value.opcode() == Opcode::SExt;
        let (room, exceeds) = match is_signed && is_extended(base) && is_extended(limit) {
            true => (b.sub(limit, base), Predicate::Sgt),
            false => {
                (b.sub(*b.intrinsic(maximum, base.ty(), &[limit, base]), base), Predicate::Ugt)
            }
        };
        let replace = |guard: &Guard| {
            let old = order.inst(guard.position);
            let test = if guard.is_inverse { exceeds.inverse() } else { exceeds };
            b.move_before(old);
            (old, b.compare(test, room, room.ty().int(guard.threshold)))
        };
        self.guards.iter().map(replace).collect()
    }
}
