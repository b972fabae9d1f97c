//! Giving neighbouring iterations their own copies of a temporary row, so that they can be jammed.
//!
//! ```text
//! for i:                              for group: for r in 0..4:  (i = 4 * group + r)
//!   for j: row[j] = f(a[i], j)          for j: copies[r][j] = f(a[i], j)
//!   for j: a[i][j] = row[j]             for j: a[i][j] = copies[r][j]
//!                                       if i is the last: for j: row[j] = copies[r][j]
//! ```
//!
//! Each iteration must write the row before it reads it. The copies are on the stack, so the
//! run-time test gains a limit on the row's length.

use super::conflict::{Source, counter, effects, touches};
use super::plan::PACK_BYTES;
use super::solver::{Solver, at_most, replace};
use crate::scop::{
    Access, Affine, Array, ArrayId, Band, Check, Dimension, Expr, Node, Scop, Statement, Storage,
    Var,
};

const COPIES: i64 = 4;
/// Less than a power of two, so that the copies fall in different sets of a cache.
const ROW_BYTES: i64 = PACK_BYTES as i64 / COPIES - 64;

/// A row that each iteration of a loop uses afresh.
struct Temporary {
    array: ArrayId,
    /// The statement that fills it, the depth of that loop, and its first and last counter.
    filler: usize,
    depth: usize,
    range: [Affine; 2],
}

/// The model with copies of one temporary row, if it has any.
pub fn with_copies(scop: &Scop) -> Option<Scop> {
    let source = Source::new(scop);
    let temporary = (0..scop.arrays.len()).find_map(|array| temporary(&source, array))?;
    let row = &scop.arrays[temporary.array];
    let [Dimension { stride, lowest, highest }] = &row.dimensions[..] else { return None };
    let ([lowest], [highest]) = (&lowest[..], &highest[..]) else { return None };
    let bytes = stride.as_constant().filter(|bytes| [1, 2, 4, 8].contains(bytes))?;
    let fits = at_most(&(highest - lowest), &(ROW_BYTES / bytes - 1).into());
    fits.as_constant().is_none_or(|spare| spare >= 0).then_some(())?;

    let mut new = scop.clone();
    new.checks.push(Check::NonNegative(vec![(&fits).into()]));
    let dimension =
        |stride: i64| Dimension { stride: stride.into(), lowest: vec![], highest: vec![] };
    new.arrays.push(Array {
        name: format!("{}_copies", row.name),
        storage: Storage::Buffer { bytes: COPIES * ROW_BYTES },
        dimensions: vec![dimension(ROW_BYTES), dimension(bytes)],
        alignment: bytes as u64,
        ..row.clone()
    });
    let in_loop = |id: &usize| source.shared_loops(*id, temporary.filler) > temporary.depth;
    let inside: Vec<usize> = (0..scop.statements.len()).filter(in_loop).collect();
    let write_back = temporary.add_write_back(&mut new, *inside.last()?)?;
    for &id in inside.iter().chain([&write_back]) {
        let statement = &mut new.statements[id];
        temporary.group(statement);
        let write = (id != write_back).then_some(&mut statement.write);
        for access in
            statement.reads.iter_mut().chain(write).filter(|each| each.array == temporary.array)
        {
            let subscripts = vec![counter(temporary.depth + 1), &access.subscripts[0] - lowest];
            *access = Access { array: scop.arrays.len(), subscripts, indirect: None, source: None };
        }
    }
    for (id, array) in new.arrays.iter_mut().enumerate() {
        if let Storage::Scalar { private_depth } = &mut array.storage
            && *private_depth > temporary.depth
            && inside.iter().any(|&user| touches(&scop.statements[user], id))
        {
            *private_depth += 1;
        }
    }
    Some(new)
}

fn temporary(source: &Source, array: ArrayId) -> Option<Temporary> {
    let (scop, solver) = (source.scop, Solver::default());
    let is_plain = |each: &Statement| each.clobbers.is_empty() && each.domain.0.len() <= 1;
    (scop.quotients.is_empty() && scop.statements.iter().all(is_plain)).then_some(())?;
    matches!(scop.arrays[array].storage, Storage::Memory { .. }).then_some(())?;
    let mut users = (0..scop.statements.len()).filter(|&id| touches(&scop.statements[id], array));
    let filler = users.next()?;
    let first = &scop.statements[filler];
    let (depth, filled) = (first.depth.checked_sub(2)?, first.domain.0.first()?);
    let (own, column) = (Var::Counter(depth), Var::Counter(depth + 1));
    let fills = first.guard.is_none()
        && first.write.indirect.is_none()
        && first.write.subscripts == [column.into()]
        && first.reads.iter().all(|read| read.array != array);
    let end =
        |sign: i64| Some(&filled.iter().find(|c| c.factor(own) == sign)?.without(own) * -sign);
    let range = [end(1)?, end(-1)?];
    let holds_at = |known: &[Affine], var: Var, value: &Affine| {
        filled.iter().all(|bound| solver.implies(&[known], &bound.substitute(var, value)))
    };
    let reads_only_that = |id: usize| {
        let (statement, shared) = (&scop.statements[id], source.shared_loops(filler, id));
        let is_filled = |access: &Access| {
            access.indirect.is_none()
                && (shared == depth + 1 || access.subscripts == first.write.subscripts)
                && statement
                    .domain
                    .0
                    .iter()
                    .all(|part| holds_at(part, column, &access.subscripts[0]))
        };
        shared > depth
            && effects(statement)
                .map(|each| each.0)
                .filter(|each| each.array == array)
                .all(is_filled)
    };
    let is_outer = |form: &Affine| form.factor(column) == 0;
    // The last iteration must leave every cell that any does.
    let is_sound = fills && range.iter().all(is_outer) && holds_at(filled, own, &range[1]);
    let is_deep = scop.statements.iter().any(|each| each.depth > first.depth);
    (is_sound && is_deep && users.all(reads_only_that)).then_some(Temporary {
        array,
        filler,
        depth,
        range,
    })
}

impl Temporary {
    /// Adds the statement that copies the row to itself in the last iteration, after the `last`
    /// statement of the loop, and gives the loop a second level. Gives the new statement's number.
    fn add_write_back(&self, scop: &mut Scop, last: usize) -> Option<usize> {
        let filler = &scop.statements[self.filler];
        let mut copy = Statement {
            exprs: vec![Expr::Read(0)],
            reads: vec![filler.write.clone()],
            value: 0,
            reduction: None,
            ..filler.clone()
        };
        copy.domain.0[0].push(at_most(&self.range[1], &counter(self.depth)));
        scop.statements.insert(last + 1, copy);
        let mut pending = vec![&mut scop.body];
        while let Some(body) = pending.pop() {
            for node in body {
                match node {
                    Node::Statement(id) => *id += usize::from(*id > last),
                    Node::Loop(band) => pending.push(&mut band.body),
                }
            }
        }
        let mut body = &mut scop.body;
        for _ in 0..=self.depth {
            let Node::Loop(band) = body.iter_mut().find(|node| holds(node, last))? else {
                return None;
            };
            body = &mut band.body;
        }
        // Scheduling takes its bounds from the statements.
        let around = |body| Node::Loop(Band { bounds: Vec::new(), body });
        body.push(around(vec![Node::Statement(last + 1)]));
        *body = vec![around(std::mem::take(body))];
        Some(last + 1)
    }

    /// Rewrites a statement of the loop for its two levels.
    fn group(&self, statement: &mut Statement) {
        let (group, copy) = (counter(self.depth), counter(self.depth + 1));
        let old = &(&self.range[0] + &(&group * COPIES)) + &copy;
        for form in statement.forms_mut() {
            *form = replace(form, |var| match var {
                Var::Counter(depth) if depth == self.depth => Some(old.clone()),
                Var::Counter(depth) if depth > self.depth => Some(counter(depth + 1)),
                _ => None,
            });
        }
        statement.depth += 1;
        for part in &mut statement.domain.0 {
            part.extend([copy.clone(), at_most(&copy, &(COPIES - 1).into())]);
        }
    }
}

fn holds(node: &Node, statement: usize) -> bool {
    match node {
        Node::Statement(id) => *id == statement,
        Node::Loop(band) => band.body.iter().any(|inner| holds(inner, statement)),
    }
}
