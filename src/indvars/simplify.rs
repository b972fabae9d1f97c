//! The order of the rewrites that leave the control flow as it is.

use super::edits::Edits;
use super::prove::Prover;
use super::shape::{Exit, MAX_COUNTED_EXITS, Shape};
use super::{checks, congruent, exits, floats, overflow, phis, users, widen};
use crate::llvm::{Context, Loop};

struct Run<'a> {
    shape: Shape,
    exits: Vec<Exit>,
    /// Whether `exits` has every edge that leaves the loop.
    has_all_exits: bool,
    edits: Edits<'a>,
}

/// If `is_late`, does only what LLVM's `indvars` leaves. Says whether it changed anything.
pub fn run(cx: &Context, l: Loop, is_late: bool) -> bool {
    let Some(shape) = Shape::of(cx, l).filter(|_| l.is_simplified()) else { return false };
    let (exits, has_all_exits) = shape.exits(cx);
    let mut run = Run { shape, exits, has_all_exits, edits: Edits::new(cx, l) };
    if is_late {
        run.late()
    } else {
        run.all()
    }
    run.edits.finish()
}

impl Run<'_> {
    fn all(&mut self) {
        phis::fold_constant(&self.shape, false, &mut self.edits);
        self.settle();
        floats::convert(&self.shape, &self.exits, &mut self.edits);
        self.settle();
        phis::replace_lagging(&self.shape, &mut self.edits);
        self.settle();
        overflow::remove_step_checks(&self.shape, &mut self.edits);
        self.settle();
        congruent::merge_disguised(&self.shape, &mut self.edits);
        self.settle();
        self.prove(true);
        congruent::merge_twins(&self.shape, &mut self.edits);
        self.settle();
        widen::counters(&mut self.shape, &mut self.edits);
        self.settle();
        congruent::merge_counters(&self.shape, &mut self.edits);
        self.settle();
        if self.exits.len() <= MAX_COUNTED_EXITS {
            self.use_trip_counts();
        } else {
            self.edits.cx.missed("TooManyExits", self.shape.l, || {
                format!("the loop's trip count is not used: it has over {MAX_COUNTED_EXITS} exits")
            });
        }
        exits::replace_by_tests(&self.shape, &self.exits, &mut self.edits);
        if !self.has_all_exits {
            exits::replace_after_switches(&self.shape, &mut self.edits);
        }
        self.edits.sweep();
        phis::remove_dead(&self.shape, &mut self.edits);
        self.edits.sweep();
        if self.has_all_exits {
            exits::sink_unused(&self.shape, &self.exits, &mut self.edits);
        }
    }

    fn use_trip_counts(&mut self) {
        exits::replace_by_counts(&self.shape, &self.exits, self.has_all_exits, &mut self.edits);
        self.settle();
        self.close_forms();
        exits::fold_by_counts(&self.shape, &self.exits, &mut self.edits);
        self.settle();
        self.predicate();
        exits::canonicalise_tests(&self.shape, &self.exits, &mut self.edits);
    }

    fn late(&mut self) {
        self.prove(false);
        if self.close_forms() {
            self.predicate();
        }
    }

    fn prove(&mut self, canonicalises: bool) {
        let mut prover = Prover::new(self.edits.cx, &self.shape);
        users::simplify(&self.shape, &mut prover, &mut self.edits, canonicalises);
        self.exits.iter_mut().for_each(Exit::refresh);
        if self.exits.iter().any(Exit::is_always_taken) || prover.runs_once() {
            phis::fold_constant(&self.shape, true, &mut self.edits);
        } else {
            checks::remove(&self.shape, &self.exits, prover, &mut self.edits);
        }
        self.settle();
    }

    fn close_forms(&mut self) -> bool {
        let ([exit], true) = (&self.exits[..], self.has_all_exits) else { return false };
        let changed = exits::use_closed_forms(&self.shape, exit, &mut self.edits);
        self.settle();
        changed
    }

    fn predicate(&mut self) {
        if self.has_all_exits {
            exits::predicate(&self.shape, &self.exits, &mut self.edits);
            self.settle();
        }
    }

    /// Erases what is dead, and reads the loop again.
    fn settle(&mut self) {
        if self.edits.take_news() {
            self.edits.sweep();
            self.shape.read_counters(self.edits.cx.layout());
            self.exits.iter_mut().for_each(Exit::refresh);
        }
    }
}
