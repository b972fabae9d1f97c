//! From a plan to loops with bounds, without touching the IR.
//!
//! A lockstep loop gets two versions of its body: one for whole blocks, and a narrow *edge* of one
//! copy, one masked vector or one scalar. An innermost serial loop gets a *steady* version for the
//! positions at which the whole block has instances, and an edge that takes the block in small
//! loops. Whatever the bounds leave undecided becomes the predicate of a statement, so the
//! versions matter only for speed.

mod bounds;
mod keep;
mod pack;
mod place;

use super::Unfit;
use super::code::{
    Array, Home, Loop, Node, Range, Run, Spread, Use, Version, Walk, certain_accesses, cursor,
    mentions, position, start,
};
use crate::polyopt::plan::{Kind, Plan};
use crate::polyopt::solver::Solver;
use crate::scop::{Access, Affine, Conjunction, Scop, Var};
use place::{Piece, Placer, Tree};

/// Limits on the solver's work, and on the operations in all copies of all statements.
const MAX_WORK: u64 = 4_000_000;
const MAX_SIZE: u64 = 12_000;

/// How much of each row one transpose takes.
const TRANSPOSED_BYTES: i64 = 32;

pub struct Lowered {
    pub body: Vec<Node>,
    pub arrays: Vec<Array>,
    pub packed_bytes: i64,
}

/// `masks` says whether the target can leave out lanes when it loads or stores an array's cells.
pub fn lower(
    scop: &Scop,
    plan: &Plan,
    arrays: Vec<Array>,
    masks: &dyn Fn(&Array) -> bool,
) -> Result<Lowered, Unfit> {
    let solver = Solver::default();
    let mut placer = Placer::new(scop, &solver, arrays);
    let (trees, packed_bytes) = placer.steps(&plan.body)?;
    let arrays = placer.arrays;
    let mut lowering = Lowering { solver: &solver, arrays: &arrays, masks, size: 0 };
    let scope = Scope { known: scop.context.clone(), ..Scope::default() };
    let mut body = lowering.body(&trees, &scope)?;
    keep::choose(&solver, &arrays, &mut body);
    Ok(Lowered { body, arrays, packed_bytes })
}

/// A point among the loops.
#[derive(Clone, Default)]
struct Scope {
    /// What holds of the parameters and the counters.
    known: Conjunction,
    counters: Vec<Var>,
    /// The blocks of the lockstep loops around it, with their depths.
    frames: Vec<(usize, Spread)>,
    /// Whether it is in the edge of a `Jam` loop, which is not worth further copies.
    is_narrow: bool,
    /// Whether statements here take their blocks in loops.
    is_rolled: bool,
    /// How many times the loops around it repeat their bodies.
    repeats: u32,
}

impl Scope {
    fn is_bound(&self, var: Var) -> bool {
        !matches!(var, Var::Counter(_)) || self.counters.contains(&var)
    }

    fn spreads(&self) -> impl Iterator<Item = Spread> {
        self.frames.iter().map(|frame| frame.1)
    }

    fn blocks(&self) -> Conjunction {
        self.spreads().flat_map(|spread| spread.holds(&spread.position.into())).collect()
    }

    /// The part of a piece that lies in the open blocks.
    fn domain(&self, piece: &Piece) -> Conjunction {
        let pins = self.frames.iter().filter(|frame| piece.is_pinned(frame.0));
        let pins = pins.flat_map(|(depth, spread)| spread.holds(&piece.path[*depth].0));
        piece.domain.iter().cloned().chain(pins).collect()
    }

    fn with(&self, counter: Var, known: impl IntoIterator<Item = Affine>) -> Scope {
        let mut inner = self.clone();
        inner.counters.push(counter);
        inner.known.extend(known);
        inner
    }
}

/// A loop before its versions are chosen.
struct Outline<'a> {
    position: Var,
    body: &'a [Tree],
    range: Range,
    /// The pieces that have instances in it, with their shadows.
    pieces: Vec<(&'a Piece, Conjunction)>,
}

struct Lowering<'a> {
    solver: &'a Solver,
    arrays: &'a [Array],
    masks: &'a dyn Fn(&Array) -> bool,
    size: u64,
}

impl Lowering<'_> {
    fn body(&mut self, trees: &[Tree], scope: &Scope) -> Result<Vec<Node>, Unfit> {
        let mut nodes = Vec::new();
        for tree in trees {
            if self.solver.work() > MAX_WORK || self.size > MAX_SIZE {
                return Err(Unfit::TooLarge);
            }
            nodes.extend(match tree {
                Tree::Loop { depth, kind, body } => self.around(*depth, *kind, body, scope)?,
                Tree::Piece(piece) if !self.occurs(piece, scope) => None,
                Tree::Piece(piece) if scope.is_rolled => self.rolled(piece, scope)?,
                Tree::Piece(piece) => Some(self.run(piece, scope)),
            });
        }
        Ok(nodes)
    }

    fn occurs(&self, piece: &Piece, scope: &Scope) -> bool {
        self.solver.is_feasible(&[&scope.domain(piece), &scope.known, &scope.blocks()])
    }

    fn around(
        &mut self,
        depth: usize,
        kind: Kind,
        body: &[Tree],
        scope: &Scope,
    ) -> Result<Option<Node>, Unfit> {
        let var = if matches!(kind, Kind::Tiles(_)) { start(depth) } else { position(depth) };
        let shadow = |piece: &Piece| {
            let mut domain = scope.domain(piece);
            if kind.is_lockstep() && piece.is_pinned(depth) {
                let offset = &piece.path[depth].0 - &var.into();
                domain.extend([-&offset, offset]);
            }
            bounds::shadow(self.solver, scope, &domain, var)
        };
        let present = pieces(body).into_iter().filter(|piece| self.occurs(piece, scope));
        let pieces: Vec<_> = present.filter_map(|piece| Some((piece, shadow(piece)?))).collect();
        if pieces.is_empty() {
            return Ok(None);
        }
        let shadows: Vec<_> = pieces.iter().map(|each| each.1.clone()).collect();
        let (guard, range) = bounds::hull(self.solver, scope, &shadows, var)?;
        let mut scope = scope.clone();
        scope.known.extend(guard.iter().cloned());
        let outline = Outline { position: var, body, range, pieces };
        let l = match kind {
            Kind::Jam(copies) => self.lockstep(outline, depth, copies, 1, &scope)?,
            Kind::Lanes { lanes, vectors } => {
                self.lockstep(outline, depth, vectors, lanes, &scope)?
            }
            Kind::Serial | Kind::Tiles(_) => self.serial(outline, &scope)?,
        };
        let node = Node::Loop(Box::new(l));
        Ok(Some(if guard.is_empty() { node } else { Node::If(guard, vec![node]) }))
    }

    fn lockstep(
        &mut self,
        outline: Outline,
        depth: usize,
        count: u32,
        lanes: u32,
        scope: &Scope,
    ) -> Result<Loop, Unfit> {
        let (position, counter) = (outline.position, start(depth));
        let count = if lanes == 1 && scope.is_narrow { 1 } else { count };
        let whole = Spread { position, start: counter, count, lanes };
        let at = |offset: i64| {
            move |c: &Affine| {
                let last = if c.factor(position) < 0 { offset } else { 0 };
                c.substitute(position, &(&Affine::from(counter) + last))
            }
        };
        let steady = if whole.width() > 1 { self.steady(&outline, scope).0 } else { Vec::new() };
        let bounds = steady.iter().chain(&outline.range.all);
        let mut inner = scope.with(counter, bounds.map(at(whole.width() - 1)));
        inner.frames.push((depth, whole));
        let main = self.version(outline.body, whole.width() as u32, &inner)?;
        let mut edge = None;
        if whole.width() > 1 {
            let can_mask = outline.pieces.iter().all(|(piece, _)| self.can_mask(piece));
            let lanes = if can_mask { lanes } else { 1 };
            let mut inner = scope.with(counter, outline.range.all.iter().map(at(0)));
            inner.frames.push((depth, Spread { count: 1, lanes, ..whole }));
            inner.is_narrow |= whole.lanes == 1;
            edge = Some(self.version(outline.body, lanes, &inner)?);
        }
        Ok(Loop { position, counter, range: outline.range, steady, main, edge, is_open: false })
    }

    fn can_mask(&self, piece: &Piece) -> bool {
        let mut arrays = piece.statement.accesses().map(|access| &self.arrays[access.array]);
        arrays.all(|array| matches!(array.home, Home::Copies(_)) || (self.masks)(array))
    }

    fn serial(&mut self, outline: Outline, scope: &Scope) -> Result<Loop, Unfit> {
        let (position, counter) = (outline.position, outline.position);
        let is_innermost = outline.body.iter().all(|tree| matches!(tree, Tree::Piece(_)));
        let (mut steady, mut step) = (Vec::new(), 1);
        let plain = scope.with(counter, outline.range.all.iter().cloned());
        if is_innermost && !scope.is_rolled {
            let lone;
            (steady, lone) = self.steady(&outline, scope);
            for shadow in lone {
                if self.solver.is_feasible(&[shadow, &steady, &plain.known]) {
                    let cut = bounds::cut(self.solver, &[&steady, &plain.known], shadow, position);
                    steady.extend(cut);
                }
            }
            step = self.transposed_columns(&outline, scope);
            if !self.solver.is_feasible(&[&steady, &plain.known]) {
                (steady, step) = (Vec::new(), 1);
            }
        }
        let mut inner = plain.clone();
        inner.known.extend(steady.iter().cloned());
        inner.repeats = step;
        let main = Version { is_unrolled: step > 1, ..self.version(outline.body, step, &inner)? };
        let mut edge = None;
        if step > 1 || !steady.is_empty() {
            edge = Some(self.version(outline.body, 1, &Scope { is_rolled: true, ..plain })?);
        }
        let is_open = is_innermost && scope.frames.is_empty() && !scope.is_rolled;
        Ok(Loop { position, counter, range: outline.range, steady, main, edge, is_open })
    }

    fn version(&mut self, body: &[Tree], step: u32, scope: &Scope) -> Result<Version, Unfit> {
        let facts = [scope.known.clone(), scope.blocks()].concat();
        let body = self.body(body, scope)?;
        Ok(Version { step, is_unrolled: false, body, facts, kept: Vec::new() })
    }

    /// The bounds within which all pieces have instances, and the shadows of those that do not
    /// count because they have a single position.
    fn steady<'o>(
        &self,
        outline: &'o Outline,
        scope: &Scope,
    ) -> (Conjunction, Vec<&'o Conjunction>) {
        let (mut steady, mut lone) = (Vec::new(), Vec::new());
        for (piece, shadow) in &outline.pieces {
            let domain = scope.domain(piece);
            // A piece that this loop pins in a block has one position for each of the block's.
            let pins = |&(depth, _): &(usize, _)| {
                piece.is_pinned(depth) && piece.path[depth].0.factor(outline.position) != 0
            };
            if scope.frames.iter().any(pins)
                || bounds::is_single(self.solver, scope, &domain, outline.position)
            {
                lone.push(shadow);
            } else {
                steady.extend(bounds::everywhere(scope, &domain, outline.position));
            }
        }
        if lone.len() == outline.pieces.len() {
            lone.clear();
        }
        (self.solver.simplify(steady, &[&scope.known[..], &outline.range.all].concat()), lone)
    }

    /// How many iterations to take at once, so that operands which are strided along the lanes
    /// and dense along this loop can move in rows.
    fn transposed_columns(&self, outline: &Outline, scope: &Scope) -> u32 {
        let Some(lanes) = scope.spreads().find(|spread| spread.lanes > 1) else { return 1 };
        let all = outline.pieces.iter().flat_map(|(piece, _)| piece.statement.accesses());
        let columns = |access: &Access| {
            let array = &self.arrays[access.array];
            let is_across = array.walk_of(access, lanes.position) == Walk::Strided
                && matches!(array.walk_of(access, outline.position), Walk::Dense(_));
            is_across.then(|| (TRANSPOSED_BYTES / array.bytes).clamp(1, 8) as u32)
        };
        all.filter_map(columns).min().map_or(1, |columns| columns.min(lanes.lanes))
    }

    /// A piece's part of the open blocks, in loops instead of copies.
    fn rolled(&mut self, piece: &Piece, scope: &Scope) -> Result<Option<Node>, Unfit> {
        let is_wide = |&(depth, spread): &(usize, Spread)| {
            !piece.is_pinned(depth)
                && (spread.count > 1
                    || spread.lanes > 1 && !self.suits_vectors(piece, scope, spread))
        };
        let wide = scope.frames.iter().copied().enumerate().filter(|(_, frame)| is_wide(frame));
        let Some((at, (depth, spread))) = wide.min_by_key(|(_, (_, spread))| spread.lanes) else {
            return Ok(Some(self.run(piece, scope)));
        };
        let mut inner = scope.clone();
        if spread.lanes == 1 || !self.suits_vectors(piece, scope, spread) {
            inner.frames.remove(at);
            let mut piece = piece.clone();
            piece.domain.extend(spread.holds(&spread.position.into()));
            return self.around(depth, Kind::Serial, &[Tree::Piece(piece)], &inner);
        }
        let counter = cursor(depth);
        let last = &Affine::from(counter) + i64::from(spread.lanes - 1);
        inner = inner.with(counter, [spread.holds(&counter.into()), spread.holds(&last)].concat());
        inner.frames[at].1 = Spread { start: counter, count: 1, ..spread };
        let main = self.version(&[Tree::Piece(piece.clone())], spread.lanes, &inner)?;
        let range = Range { all: spread.holds(&counter.into()).into(), any: Vec::new() };
        let steady = Vec::new();
        let l =
            Loop { position: counter, counter, range, steady, main, edge: None, is_open: false };
        Ok(Some(Node::Loop(Box::new(l))))
    }

    fn suits_vectors(&self, piece: &Piece, scope: &Scope, lanes: Spread) -> bool {
        let is_strided = |access: &Access| {
            self.arrays[access.array].walk_of(access, lanes.position) == Walk::Strided
        };
        !piece.statement.accesses().any(is_strided)
            && (self.can_mask(piece) || !mentions(&self.predicate(piece, scope), lanes.position))
    }

    fn predicate(&self, piece: &Piece, scope: &Scope) -> Conjunction {
        self.solver.simplify(scope.domain(piece), &[scope.known.clone(), scope.blocks()].concat())
    }

    fn run(&mut self, piece: &Piece, scope: &Scope) -> Node {
        let frames = scope.frames.iter().filter(|frame| !piece.is_pinned(frame.0));
        let mut spreads: Vec<Spread> = frames.map(|frame| frame.1).collect();
        spreads.sort_by_key(|spread| spread.lanes);
        let (statement, predicate) = (piece.statement.clone(), self.predicate(piece, scope));
        let around = [scope.known.clone(), scope.blocks()].concat();
        let usage = |(access, is_certain): (&Access, bool)| {
            let is_free = |var| {
                spreads.iter().any(|s| s.position == var) && !mentions(&access.subscripts, var)
            };
            let may_widen = is_certain && access.indirect.is_none() && !predicate.is_empty();
            let wider = may_widen.then(|| bounds::exactly(self.solver, &piece.domain, is_free));
            let is_real = match wider.flatten() {
                Some(wider) => self.solver.simplify(wider, &around),
                None => predicate.clone(),
            };
            Use { is_real, is_certain, kept: None, is_partial: false }
        };
        let uses = statement.accesses().zip(certain_accesses(&statement)).map(usage).collect();
        let copies: u64 = spreads.iter().map(|spread| u64::from(spread.count)).product();
        self.size += copies * u64::from(scope.repeats.max(1)) * (statement.exprs.len() as u64 + 1);
        let facts = [&around[..], &predicate].concat();
        let domain = piece.domain.clone();
        Node::Run(Run { statement, spreads, domain, predicate, facts, uses })
    }
}

fn pieces(body: &[Tree]) -> Vec<&Piece> {
    fn of(tree: &Tree) -> Vec<&Piece> {
        match tree {
            Tree::Piece(piece) => vec![piece],
            Tree::Loop { body, .. } => pieces(body),
        }
    }
    body.iter().flat_map(of).collect()
}
