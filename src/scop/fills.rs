//! A `memset` or a `memcpy` as the loops that it stands for: one for each dimension that it spans.

use std::cmp::Reverse;

use num_integer::Integer;

use super::affine::{Affine, Polynomial, Var};
use super::demand::Need;
use super::effects::Fill;
use super::form::Form;
use super::numbers::Numbers;
use super::reach::Place;
use super::uses::Reference;
use super::walk::{Span, Walk};
use crate::llvm::{Call, Inst};

/// Adds the loops to the walk, and the references to the others. `None` if they are not affine.
pub fn expand(
    inst: Inst,
    fill: Fill,
    numbers: &mut Numbers,
    walk: &mut Walk,
    references: &mut Vec<Reference>,
) -> Option<()> {
    let (mut place, layout) = (walk.places[&inst].clone(), numbers.cx.layout());
    let pointers = [fill.target, fill.source].into_iter().filter(|each| each.ty().is_pointer());
    let ends: Vec<_> =
        pointers.map(|each| Some((each, numbers.locate(each, &place)?))).collect::<Option<_>>()?;
    let length =
        numbers.at(fill.length, place.block)?.read_as(fill.length.ty().int_bits()?, false)?;
    numbers.meet(&length.needs, place.domain())?;
    let length = length.form.resolved(&numbers.prover, place.domain()).as_plain()?.clone();

    let on_same = |(_, (base, _)): &(_, (_, _))| {
        let base = Clone::clone(base);
        references.iter().filter(move |each| each.base.is_like(&base))
    };
    let others: Vec<&Reference> = ends.iter().flat_map(on_same).collect();
    let ty = others.iter().find_map(|each| each.ty).unwrap_or_else(|| {
        let bytes =
            ends.iter().fold(length.content().gcd(&8), |all, end| all.gcd(&end.1.1.content()));
        let is_byte = !fill.source.ty().is_pointer() && !fill.source.is_constant();
        numbers.cx.types().int(if is_byte { 8 } else { 8 * bytes as u32 })
    });
    let bytes = layout.alloc_size(ty).filter(|&bytes| layout.bits(ty) == Some(8 * bytes))?;

    let offsets = others.iter().filter_map(|each| each.offset.as_ref());
    let mut steps: Vec<Polynomial> =
        offsets.flat_map(|offset| numbers.prover.steps(offset)).collect();
    steps.sort_by_key(|step| Reverse((step.degree(), step.content())));
    steps.retain(|step| step.as_constant().is_none_or(|step| step >= 8 * bytes as i64));
    let (mut left, mut moved) = (length, Polynomial::default());
    for step in steps.iter().chain([&(bytes as i64).into()]) {
        let is_last = step.as_constant() == Some(bytes as i64);
        let count = left
            .divided(step)
            .filter(|parts| parts.1.is_zero())
            .and_then(|parts| parts.0.as_affine());
        match count {
            Some(count) if is_last || count.as_constant() != Some(1) => {
                // Two negative factors would make a positive length.
                numbers.assume(numbers.prover.demand_sign(step, place.domain())?)?;
                moved =
                    moved.add_scaled(1, &step.times(&Var::Counter(place.nest.len()).into())?)?;
                place = repeated(&place, &count, walk);
                left = step.clone();
            }
            _ if is_last => return None,
            _ => {}
        }
    }
    numbers.meet(&[Need::magnitude(Form::Plain(moved.clone()))], place.domain())?;
    for (index, (pointer, (base, offset))) in ends.into_iter().enumerate() {
        let alignment = Call::argument_alignment(inst.as_call()?, index)
            .max(1)
            .min(1 << bytes.trailing_zeros());
        let (place, offset) = (place.clone(), Some(offset.add_scaled(1, &moved)?));
        references.push(Reference {
            inst,
            place,
            pointer,
            base,
            offset,
            ty: Some(ty),
            alignment,
            is_write: index == 0,
        });
    }
    Some(())
}

/// The inside of a new loop at the place.
fn repeated(place: &Place, count: &Affine, walk: &mut Walk) -> Place {
    let (counter, last) = (Affine::from(Var::Counter(place.nest.len())), count + -1);
    let bounds = vec![counter.clone(), &last - &counter];
    let (entered, body) = (place.reach.clone(), place.reach.bounded(&bounds));
    let nest = place.nest.iter().copied().chain([walk.spans.len()]).collect();
    let inside = Place { reach: body.clone(), nest, is_certain: false, ..place.clone() };
    walk.spans.push(Span { bounds, entered, body, first: Some(0.into()), last: Some(last) });
    inside
}
