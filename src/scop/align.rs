//! Shifts counters so that a loop writes `a[i]`, and not `a[i + 1]`.
//!
//! The optimiser turns `for (k = i + 1; ...)` into a loop from `i` that adds 1 first. Shifted back,
//! the counters of neighbouring loops mean the same again.

use super::affine::{Affine, Polynomial, Var};
use super::model::{Access, Statement};
use super::prover::Prover;
use super::reach::Place;
use super::walk::Span;

const FARTHEST: i64 = 2;

/// Of the spans, only the bounds stay true. `None` if a number grows too large.
pub fn align(
    placed: &mut [(Place, Statement)],
    spans: &mut [Span],
    prover: &mut Prover,
) -> Option<()> {
    for span in 0..spans.len() {
        let mut inside: Vec<_> =
            placed.iter_mut().filter(|each| each.0.nest.contains(&span)).collect();
        let Some(depth) =
            inside.first().and_then(|first| first.0.nest.iter().position(|&each| each == span))
        else {
            continue;
        };
        let counter = Var::Counter(depth);
        let mut offsets = lone_offsets(inside.iter().map(|each| &each.1.write), counter);
        if offsets.is_empty() {
            offsets = lone_offsets(inside.iter().flat_map(|each| &each.1.reads), counter);
        }
        let [offset] = offsets[..] else { continue };
        if offset == 0 || offset.abs() > FARTHEST {
            continue;
        }
        let by = [(counter, Polynomial::from(&(&Affine::from(counter) + -offset)))];
        let mut loops: Vec<usize> =
            inside.iter().flat_map(|each| each.0.nest[depth..].to_vec()).collect();
        loops.dedup();
        let bounds = spans
            .iter_mut()
            .enumerate()
            .filter(|each| loops.contains(&each.0))
            .flat_map(|each| &mut each.1.bounds);
        for form in inside.iter_mut().flat_map(|each| each.1.forms_mut()).chain(bounds) {
            *form = prover.substitute_affine(form, &by)?;
        }
    }
    Some(())
}

/// What is added to the counter in the subscripts that name nothing else, without repeats.
fn lone_offsets<'a>(accesses: impl Iterator<Item = &'a Access>, counter: Var) -> Vec<i64> {
    let lone = accesses
        .flat_map(|access| &access.subscripts)
        .filter(|form| form.terms.len() == 1 && form.factor(counter).abs() == 1);
    let mut offsets: Vec<i64> = lone.map(|form| form.constant * form.factor(counter)).collect();
    offsets.sort_unstable();
    offsets.dedup();
    offsets
}
