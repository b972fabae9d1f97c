//! Cuts a loop's iterations into *stretches*, in each of which nothing wraps, clamps or fails a
//! check, so that the loop over a stretch can be vectorised.
//!
//! ```text
//! for (i = 0; i < n; i++)              for (i = 0; i < n; i += length) {
//!   out[i] = key[i % m];        =>       r = i % m;  length = min(n - i, m - r);
//!                                        for (k = 0; k < length; k++) out[i + k] = key[r + k];
//!                                      }
//! ```
//!
//! Within a stretch, each value that matters is `first + k * step`, for a constant step (`model`).
//! That holds until an *event*: a remainder wraps, an integer overflows, or a comparison changes
//! its result. Some comparisons are *guessed* (`guess`), so that their branches go away. `plan`
//! decides whether what remains is worth a copy of the loop, and `rewrite` builds it.
//!
//! Nothing is proved at compile time. Before each stretch, new code computes how far off the
//! nearest event is (`stretch`), in wrapping arithmetic on frozen values. Iterations for which a
//! guess is wrong run the loop's own code, so a check that fails does so where it always did.

mod guess;
mod model;
mod plan;
mod rewrite;
mod stretch;

use super::growth::{self, Role};
use super::shape::Shape;
use crate::llvm::{Context, Loop};
use model::Event;
use plan::Plan;

/// The fewest iterations that repay the work before a stretch.
#[derive(Clone, Copy)]
pub struct Shortest(pub u32);

impl Default for Shortest {
    fn default() -> Self {
        Shortest(16)
    }
}

/// Says whether it split the loop, which stays behind for short runs.
pub fn run(cx: &Context, l: Loop, shortest: Shortest) -> bool {
    if !l.is_innermost() || Role::of(l).is_some() || !growth::is_small(l) {
        return false;
    }
    let Some(shape) = Shape::of(cx, l) else { return false };
    match Plan::of(cx, &shape, shortest) {
        Ok(plan) => {
            report(cx, &plan);
            rewrite::apply(cx, &plan);
            cx.request_clean_up();
            true
        }
        Err(Some(refusal)) => {
            cx.missed("NotSplit", l, || format!("the loop is not split: {}", refusal.text()));
            false
        }
        Err(None) => false,
    }
}

fn report(cx: &Context, plan: &Plan) {
    let mut reported = Vec::new();
    for &(at, event) in &plan.model.events {
        let (name, text) = match event {
            Event::Closes(_) => ("SplitAtReset", "wherever a cursor starts over"),
            _ if plan.tail.contains(&at) || !(event.is_edge() || event.is_check()) => continue,
            Event::Period { .. } | Event::Mask { .. } | Event::Overflow { .. } => {
                ("SplitAtWrap", "wherever an index wraps")
            }
            Event::Stays(_) => ("SplitAtCheck", "so that its main part has no bounds check"),
            _ => ("SplitAtEdge", "so that its main part has no clamp or boundary test"),
        };
        if !reported.contains(&name) {
            reported.push(name);
            cx.remark(name, plan.model.shape.l, || format!("the loop is split {text}"));
        }
    }
}
