//! Builds the model of one region.

use super::arrays::{Arrays, Setback, add_tables};
use super::decline::{Result, Why};
use super::effects::Effect;
use super::flow::Item;
use super::memory::{Cell, Memory, Write};
use super::model::{Array, LiveOut, Region, Scop, Storage};
use super::numbers::Numbers;
use super::reach::TICK;
use super::scalars::add_scalar;
use super::statements::Statements;
use super::uses::{self, Uses};
use super::walk::Walk;
use super::{align, checks, early, fills, limits, tidy, tree, twins};
use crate::llvm::Inst;

pub fn build(numbers: &mut Numbers) -> Result<Scop> {
    let mut region = region(numbers)?;
    let blame = region.loops[0].header().terminator();
    numbers.trust_earlier();
    let mut walk = Walk::of(numbers)?;
    if !numbers.edges.contains_key(&region.exit) {
        return Err(Why::Condition.at(blame));
    }
    // From here on, nothing that is assumed decides whether an instruction runs.
    numbers.assumed.now += TICK;
    numbers.keep_assumed();
    let results = uses::results(&numbers.flow, region.exit, numbers.cx.dominators());
    let (uses, arrays) = arrays(numbers, &mut walk, &results)?;

    let mut statements = writes(Memory::new(numbers, &walk), &uses, &arrays)?;
    statements.memory.house(&uses.phis, &mut statements.arrays)?;
    let last_writes = live_outs(&mut statements, &results, &mut region)?;
    let mut placed = statements.build(&last_writes)?;
    let mut all_arrays = statements.arrays;
    placed.iter_mut().for_each(|each| tree::drop_unused(&mut each.1));
    twins::join(&mut placed, &walk.spans, &numbers.prover);
    align::align(&mut placed, &mut walk.spans, &mut numbers.prover).ok_or(Why::Wrap.at(blame))?;
    let (statements, body) = tidy::tidy(placed, &walk.spans, &mut all_arrays, &numbers.prover);

    let (invariants, params, quotients, checks, context) = Default::default();
    let mut scop = Scop {
        region,
        invariants,
        params,
        quotients,
        arrays: all_arrays,
        statements,
        body,
        checks,
        context,
    };
    let on_parameters = checks::on_parameters(&mut scop, numbers, &walk, blame)?;
    let on_overlaps = checks::on_overlaps(&mut scop, numbers, &walk, &arrays, &uses.references)?;
    let starts_low =
        |id| early::starts_at_lowest_row(id, &arrays, &uses.references, numbers, &walk);
    let on_overlaps =
        checks::order_overlaps(on_overlaps, &scop, starts_low).ok_or(Why::Rows.at(blame))?;
    scop.checks = [on_parameters, on_overlaps].concat();
    scop.context = numbers.prover.context.clone();
    scop.context.retain(|row| {
        row.vars()
            .flat_map(|var| numbers.prover.params_of(var))
            .all(|param| numbers.kept_params.contains(&param))
    });
    scop.adopt(numbers);
    if scop.statements.len() > limits::STATEMENTS || scop.params.len() > limits::PARAMETERS {
        return Err(Why::TooLarge.at(blame));
    }
    Ok(scop)
}

/// Decides which edges the model has.
fn region(numbers: &mut Numbers) -> Result<Region> {
    let line = numbers.flow.line.clone();
    let mut exit = None;
    for (at, &item) in line.items.iter().enumerate() {
        let Item::Loop(l) = item else { continue };
        numbers.shape(l)?;
        let ends = numbers.flow.ends(l).expect("it has been shaped");
        if line.items.get(at + 1).is_some_and(|next| next.first_block() != ends.exit) {
            return Err(Why::EarlyExit.at(ends.exiting.terminator()));
        }
        exit = Some((ends.exiting, ends.exit));
    }
    let exit = exit.expect("a line ends with a loop");
    Ok(Region {
        entry: line.entry.terminator(),
        exit,
        loops: line.loops().collect(),
        live_outs: Vec::new(),
    })
}

fn arrays(numbers: &mut Numbers, walk: &mut Walk, results: &[Inst]) -> Result<(Uses, Arrays)> {
    let mut irregular = Vec::new();
    loop {
        let mut uses = Uses::of(numbers, walk, results, &irregular)?;
        for (inst, effect) in walk.effects.clone() {
            if let Effect::Fill(fill) = effect {
                let is_regular = !irregular.contains(&inst);
                is_regular
                    .then(|| fills::expand(inst, fill, numbers, walk, &mut uses.references))
                    .flatten()
                    .ok_or(Why::Copy.at(inst))?;
            }
        }
        add_tables(numbers, walk, &mut uses.references);
        match Arrays::of(numbers, &uses.references) {
            Ok(arrays) => return Ok((uses, arrays)),
            Err(Setback::Declined(declined)) => return Err(declined),
            Err(Setback::Irregular(insts)) if insts.iter().all(|inst| irregular.contains(inst)) => {
                return Err(Why::Pointer.at(insts[0]));
            }
            Err(Setback::Irregular(insts)) => irregular.extend(insts),
        }
    }
}

/// Notes what each instruction reads and writes.
fn writes<'a, 'b>(
    memory: Memory<'a, 'b>,
    uses: &Uses,
    arrays: &Arrays,
) -> Result<Statements<'a, 'b>> {
    let mut statements = Statements::new(memory, arrays.list.clone());
    statements.counted = uses.counted.clone();
    let Statements { memory, sources, .. } = &mut statements;
    for (reference, cell) in uses.references.iter().zip(arrays.cells.iter().flatten().cloned()) {
        let (inst, access) = (reference.inst, reference.inst.as_access());
        if reference.is_write {
            let value = access
                .and_then(|store| store.stored())
                .map(|value| memory.numbers.flow.resolve(value));
            memory.writes.push(Write { place: reference.place.clone(), cell, value, inst });
        } else if access.is_some() {
            memory.homes.insert(*inst, Some(cell));
        } else {
            sources.entry(inst).or_default().push(cell);
        }
    }
    memory.writes.sort_by_key(|write| write.place.time);
    // Rows are told apart by their place in a table, which is only tested if it is an array's.
    for &(base, inst) in &memory.numbers.compared_rows {
        if !(Storage::Memory { base, offset: 0 }).is_table_in(&arrays.list) {
            return Err(Why::Rows.at(inst));
        }
    }
    for Write { cell, inst, .. } in &memory.writes {
        let may_overlap = matches!(Effect::of(*inst, memory.numbers.cx.layout())?, Effect::Fill(fill) if fill.may_overlap);
        if may_overlap && sources[inst][0].array == cell.array {
            return Err(Why::Copy.at(*inst));
        }
        if arrays.list[cell.array].storage.is_table_in(&arrays.list) {
            return Err(Why::Rows.at(*inst));
        }
    }
    // Calls that can only set the same number may do so in any order.
    let errors =
        memory.walk.effects.iter().filter_map(|each| {
            if let Effect::Errno(_, error) = each.1 { Some(error) } else { None }
        });
    let errors: Vec<_> = errors.collect();
    if errors.iter().any(|error| error.is_none() || *error != errors[0]) {
        let element = memory.numbers.cx.types().int(32);
        statements.errno = Some(statements.arrays.len());
        let (name, dimensions) = Default::default();
        statements.arrays.push(Array {
            name,
            storage: Storage::Errno,
            element,
            alignment: 4,
            dimensions,
            is_written: true,
        });
    }
    Ok(statements)
}

/// The writes that leave each of the region's results in a scalar.
fn live_outs(
    statements: &mut Statements,
    results: &[Inst],
    region: &mut Region,
) -> Result<Vec<Write>> {
    let numbers = &mut statements.memory.numbers;
    let mut writes = Vec::new();
    for &inst in results {
        let result = match numbers.free_invariant(*inst) {
            Some(id) => LiveOut::Invariant(id),
            None => {
                let scalar = add_scalar(&mut statements.arrays, inst, 0, numbers.cx.layout())?;
                let place = numbers.edges[&region.exit].later(1 + writes.len());
                writes.push(Write { place, cell: Cell::scalar(scalar), value: Some(*inst), inst });
                LiveOut::Scalar(scalar)
            }
        };
        region.live_outs.push((inst, result));
    }
    Ok(writes)
}
