//! The expressions of one statement while it is built. Equal ones are shared.

use rustc_hash::FxHashMap;

use super::model::{Access, Expr, ExprId, InvariantId, Statement};
use crate::llvm::{Inst, Value};

/// How far back an equal operation is looked for.
const RECENT: usize = 32;

#[derive(Default)]
pub struct Tree {
    pub exprs: Vec<Expr>,
    pub reads: Vec<Access>,
    /// The instructions that it repeats, and whether in all of their instances.
    pub computed: Vec<(Inst, bool)>,
    /// How many sides of choices there have been.
    pub sides: usize,
    ids: FxHashMap<Expr, ExprId>,
    values: FxHashMap<(Value, usize), ExprId>,
    journal: Vec<(Value, usize)>,
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub struct Mark {
    exprs: usize,
    reads: usize,
    journal: usize,
    pub computed: usize,
}

impl Tree {
    pub fn add(&mut self, expr: Expr) -> ExprId {
        // Redundancy elimination repeats an operation on each side of a guard.
        if let Some(twin) =
            self.exprs.iter().rev().take(RECENT).position(|known| known.is_like(&expr))
        {
            return self.exprs.len() - 1 - twin;
        }
        *self.ids.entry(expr).or_insert_with_key(|expr| {
            self.exprs.push(expr.clone());
            self.exprs.len() - 1
        })
    }

    pub fn read(&mut self, access: Access) -> usize {
        self.reads.iter().position(|known| known.is_same_cell(&access)).unwrap_or_else(|| {
            self.reads.push(access);
            self.reads.len() - 1
        })
    }

    /// An [`Expr::Choice`], or something simpler. `truths` are the invariants for false and true.
    pub fn choice(
        &mut self,
        test: ExprId,
        on_true: ExprId,
        on_false: ExprId,
        truths: [InvariantId; 2],
    ) -> ExprId {
        let truth =
            |id: ExprId| truths.iter().position(|&each| self.exprs[id] == Expr::Invariant(each));
        match (truth(test), &self.exprs[test]) {
            (Some(truth), _) => [on_false, on_true][truth],
            _ if on_true == on_false => on_true,
            _ if (truth(on_true), truth(on_false)) == (Some(1), Some(0)) => test,
            (_, &Expr::Choice(inner, a, b)) if (truth(a), truth(b)) == (Some(0), Some(1)) => {
                self.choice(inner, on_false, on_true, truths)
            }
            _ => self.add(Expr::Choice(test, on_true, on_false)),
        }
    }

    /// What holds outside all choices holds on each side.
    pub fn known(&self, value: Value, side: usize) -> Option<ExprId> {
        self.values.get(&(value, side)).or_else(|| self.values.get(&(value, 0))).copied()
    }

    pub fn remember(&mut self, value: Value, side: usize, id: ExprId) {
        self.values.insert((value, side), id);
        self.journal.push((value, side));
    }

    pub fn mark(&self) -> Mark {
        Mark {
            exprs: self.exprs.len(),
            reads: self.reads.len(),
            journal: self.journal.len(),
            computed: self.computed.len(),
        }
    }

    pub fn take_back(&mut self, mark: Mark) {
        for expr in self.exprs.drain(mark.exprs..) {
            self.ids.remove(&expr);
        }
        for key in self.journal.drain(mark.journal..) {
            self.values.remove(&key);
        }
        self.reads.truncate(mark.reads);
        self.computed.truncate(mark.computed);
    }
}

/// Drops the expressions that conditions have left behind.
pub fn drop_unused(statement: &mut Statement) {
    let mut is_used = vec![false; statement.exprs.len()];
    let pointers = statement.accesses().filter_map(|access| access.indirect);
    pointers.chain([statement.value]).chain(statement.guard).for_each(|id| is_used[id] = true);
    for (id, expr) in statement.exprs.iter().enumerate().rev() {
        if is_used[id] {
            expr.operands().into_iter().for_each(|operand| is_used[operand] = true);
        }
    }
    let new = |id: &mut ExprId| *id = is_used[..*id].iter().filter(|&&is| is).count();
    let mut kept = is_used.iter();
    statement.exprs.retain(|_| kept.next() == Some(&true));
    statement.exprs.iter_mut().flat_map(Expr::operands_mut).for_each(new);
    let pointers = statement
        .reads
        .iter_mut()
        .chain([&mut statement.write])
        .filter_map(|access| access.indirect.as_mut());
    pointers.chain([&mut statement.value]).chain(&mut statement.guard).for_each(new);
}
