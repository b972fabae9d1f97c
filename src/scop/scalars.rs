//! Gives scalars to the phis that mirror no cell, as a compiler leaves SSA form.
//!
//! A phi's scalar is written on each edge to it. Phis that pass one value on share a scalar, which
//! makes most of those writes idle. Any sharing is right, because a value that has been overwritten
//! too early is found missing, and is then saved in a scalar of its own.

use rustc_hash::FxHashMap;

use super::decline::{Result, Why};
use super::effects::is_value;
use super::limits;
use super::memory::{Cell, Memory, Write};
use super::model::{Array, ArrayId, Storage};
use super::names::wish;
use crate::llvm::{Inst, Layout, Phi, Value};

/// A new scalar, private to the loops up to `private_depth` at most.
pub fn add_scalar(
    arrays: &mut Vec<Array>,
    like: Inst,
    private_depth: usize,
    layout: Layout,
) -> Result<ArrayId> {
    let element = like.ty();
    if !is_value(element) || layout.alloc_size(element).is_none() {
        return Err(Why::Unsupported.at(like));
    }
    if arrays.len() >= limits::ARRAYS + limits::SCALARS {
        return Err(Why::TooLarge.at(like));
    }
    let (storage, alignment) = (Storage::Scalar { private_depth }, layout.alignment(element));
    arrays.push(Array {
        name: wish(*like),
        storage,
        element,
        alignment,
        dimensions: Vec::new(),
        is_written: true,
    });
    Ok(arrays.len() - 1)
}

impl Memory<'_, '_> {
    /// The phis that are left without a home are choices between their inputs.
    pub fn house(&mut self, phis: &[Phi], arrays: &mut Vec<Array>) -> Result<()> {
        let mut homeless = phis.to_vec();
        homeless.retain(|phi| self.home(phi.value()).is_none());
        let mut carried: Vec<Phi> = Vec::new();
        for phi in homeless {
            if self.is_carried(phi, &carried) {
                if carried.len() == limits::STATEMENTS {
                    return Err(Why::TooLarge.at(*phi));
                }
                carried.push(phi);
            }
        }
        for web in self.webs(&carried) {
            let outside =
                |phi: &Phi| self.inputs(*phi).iter().map(|input| input.1.nest.len()).min();
            let depth = web.iter().filter_map(outside).min().unwrap_or(0);
            let scalar = add_scalar(arrays, *web[0], depth, self.numbers.cx.layout())?;
            self.homes.extend(web.iter().map(|phi| (phi.value(), Some(Cell::scalar(scalar)))));
        }
        for (rank, phi) in self.readers_first(carried).into_iter().enumerate() {
            let cell = self.home(phi.value()).expect("it has just been given one");
            let l = self.numbers.flow.headed_by(phi.block());
            let ends =
                l.and_then(|l| self.numbers.flow.ends(l)).filter(|ends| ends.latch == ends.exiting);
            for (input, edge, is_back) in self.inputs(phi) {
                // The last iteration writes too, which leaves the result where it is wanted.
                let end = ends
                    .filter(|_| is_back)
                    .map(|ends| &self.walk.places[&ends.latch.terminator()]);
                let place = end.unwrap_or(&edge).later(1 + rank);
                let inst = self.numbers.flow.inside(input).filter(|_| is_back).unwrap_or(*phi);
                self.writes.push(Write { place, cell: cell.clone(), value: Some(input), inst });
            }
        }
        self.writes.sort_by_key(|write| write.place.time);
        Ok(())
    }

    /// Whether the phi takes a value round a loop or out of one.
    fn is_carried(&self, phi: Phi, earlier: &[Phi]) -> bool {
        let place = &self.walk.places[&phi];
        self.inputs(phi).iter().any(|(input, _, is_back)| {
            let defined = input.as_inst().and_then(|inst| self.walk.places.get(&inst));
            let is_join = |other: &Phi| {
                other.value() == *input && self.numbers.flow.headed_by(other.block()).is_none()
            };
            *is_back
                || defined.is_some_and(|defined| defined.has_ended_at(place))
                || earlier.iter().any(is_join)
        })
    }

    /// The classes of phis that share a scalar. No two of a class are in the same block.
    fn webs(&self, phis: &[Phi]) -> Vec<Vec<Phi>> {
        let mut holders: FxHashMap<Value, Phi> = FxHashMap::default();
        for &phi in phis {
            let ends = self
                .inputs(phi)
                .into_iter()
                .filter(|input| input.2 && self.numbers.flow.inside(input.0).is_some());
            holders.extend(ends.map(|input| (input.0, phi)));
        }
        let mut webs: Vec<Vec<Phi>> = phis.iter().map(|&phi| vec![phi]).collect();
        for &phi in phis {
            for (input, ..) in self.inputs(phi) {
                let own = input.as_phi().filter(|other| phis.contains(other));
                for other in own.into_iter().chain(holders.get(&input).copied()) {
                    let [a, b] = [phi, other].map(|each| {
                        webs.iter().position(|web| web.contains(&each)).expect("each is in a web")
                    });
                    if webs[a]
                        .iter()
                        .all(|one| webs[b].iter().all(|two| one.block() != two.block()))
                    {
                        let later = webs.remove(a.max(b));
                        webs[a.min(b)].extend(later);
                    }
                }
            }
        }
        webs
    }

    /// Orders `before = last` ahead of `last = new`.
    fn readers_first(&self, phis: Vec<Phi>) -> Vec<Phi> {
        let inputs = |phi| self.inputs(phi).into_iter().map(|input| input.0).collect::<Vec<_>>();
        let mut left: Vec<_> = phis.into_iter().map(|phi| (phi, inputs(phi))).collect();
        let mut order = Vec::new();
        while !left.is_empty() {
            let is_read = |phi: Phi| {
                left.iter().any(|(other, inputs)| {
                    other.block() == phi.block() && inputs.contains(&phi.value())
                })
            };
            let next = left.iter().position(|each| !is_read(each.0)).unwrap_or(0);
            order.push(left.remove(next).0);
        }
        order
    }
}
