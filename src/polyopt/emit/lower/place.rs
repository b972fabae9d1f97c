//! Rewrites each piece of a plan from its own counters to its positions along the plan's loops.

use std::rc::Rc;

use super::pack;
use crate::polyopt::emit::Unfit;
use crate::polyopt::emit::code::{Array, Home, Walk, position, start};
use crate::polyopt::plan::{self, Kind, Step, TILE};
use crate::polyopt::solver::{Solver, replace};
use crate::scop::{
    Affine, ArrayId, Conjunction, Expr, LiveOut, Scop, Statement, StatementId, Storage, Var,
};

/// With parameters of at most 40 bits, this keeps every bound far from overflowing.
const MAX_FACTOR: i64 = 1 << 12;

pub enum Tree {
    Loop { depth: usize, kind: Kind, body: Vec<Tree> },
    Piece(Piece),
}

#[derive(Clone)]
pub struct Piece {
    pub origin: StatementId,
    pub statement: Rc<Statement>,
    pub domain: Conjunction,
    /// Its position along the loop at each depth, and that loop's kind. Along a lockstep loop it
    /// is *pinned* if this is not the loop's own variable, and then it runs once for a block.
    pub path: Vec<(Affine, Kind)>,
}

impl Piece {
    pub fn is_pinned(&self, depth: usize) -> bool {
        self.path[depth].0 != position(depth).into()
    }
}

pub struct Placer<'a> {
    pub scop: &'a Scop,
    pub solver: &'a Solver,
    pub arrays: Vec<Array>,
    kinds: Vec<Kind>,
    /// Scalars, the arrays that stand for them, and the depths that those are indexed by.
    privates: Vec<(ArrayId, ArrayId, Vec<usize>)>,
}

impl<'a> Placer<'a> {
    pub fn new(scop: &'a Scop, solver: &'a Solver, arrays: Vec<Array>) -> Self {
        Placer { scop, solver, arrays, kinds: Vec::new(), privates: Vec::new() }
    }

    /// Also gives the bytes that their packed operands take, with the model's buffer below them.
    pub fn steps(&mut self, steps: &[Step]) -> Result<(Vec<Tree>, i64), Unfit> {
        let buffer = self.scop.arrays.iter().find_map(|array| match array.storage {
            Storage::Buffer { bytes } => Some(bytes),
            _ => None,
        });
        let (mut trees, mut packed) = (Vec::new(), buffer.unwrap_or(0));
        for step in steps {
            match step {
                Step::Run(piece) => trees.extend(self.piece(piece)?.map(Tree::Piece)),
                Step::Loop(l) => {
                    let (tree, bytes) = self.around(l)?;
                    trees.push(tree);
                    packed = packed.max(bytes);
                }
            }
        }
        Ok((trees, packed))
    }

    fn around(&mut self, l: &plan::Loop) -> Result<(Tree, i64), Unfit> {
        let (depth, privates) = (self.kinds.len(), self.privates.len());
        if depth == TILE {
            return Err(Unfit::TooLarge);
        }
        self.kinds.push(l.kind);
        for &scalar in &l.private {
            self.privatise(scalar, depth)?;
        }
        let (mut body, mut packed) = self.steps(&l.body)?;
        if !self.kinds.iter().any(|kind| kind.is_lockstep()) {
            pack::apply(self, &l.packs, depth, &mut body, &mut packed);
        }
        self.kinds.pop();
        self.privates.truncate(privates);
        Ok((Tree::Loop { depth, kind: l.kind, body }, packed))
    }

    fn privatise(&mut self, scalar: ArrayId, depth: usize) -> Result<(), Unfit> {
        let mut live_outs = self.scop.region.live_outs.iter();
        if live_outs.any(|(_, out)| matches!(out, LiveOut::Scalar(live) if *live == scalar)) {
            return Err(Unfit::LastValue);
        }
        let outer = self.privates.iter().rfind(|each| each.0 == scalar);
        let mut depths = outer.map_or(Vec::new(), |each| each.2.clone());
        depths.push(depth);
        depths.sort_by_key(|&depth| matches!(self.kinds[depth], Kind::Lanes { .. }));
        let extents: Vec<u32> = depths.iter().map(|&depth| self.kinds[depth].block()).collect();
        let copies = self.add_array(scalar, Home::Copies(extents.iter().product()), &extents);
        self.privates.push((scalar, copies, depths));
        Ok(())
    }

    /// Adds a dense array with the elements of another.
    pub fn add_array(&mut self, like: ArrayId, home: Home, extents: &[u32]) -> ArrayId {
        let bytes = self.arrays[like].bytes;
        let stride = |at: usize| extents[at + 1..].iter().fold(bytes, |n, &m| n * i64::from(m));
        let strides = (0..extents.len()).map(|at| stride(at).into()).collect();
        let alignment = 1 << bytes.trailing_zeros().min(6);
        self.arrays.push(Array { home, alignment, strides, ..self.arrays[like] });
        self.arrays.len() - 1
    }

    fn piece(&self, piece: &plan::Piece) -> Result<Option<Piece>, Unfit> {
        let source = &self.scop.statements[piece.statement];
        let counters = solve(source.depth, &piece.at, &self.kinds).ok_or(Unfit::Shape)?;
        let placed = |form: &Affine| {
            replace(form, |var| match var {
                Var::Counter(tile @ TILE..) => {
                    let Kind::Tiles(size) = self.kinds[tile - TILE] else { return None };
                    Some(&Affine::from(start(tile - TILE)) * size.into())
                }
                Var::Counter(depth) => Some(counters[depth].clone()),
                _ => None,
            })
        };
        let path: Vec<_> = piece.at.iter().map(placed).zip(self.kinds.iter().copied()).collect();
        let mut domain: Conjunction = piece.within.iter().map(placed).collect();
        for (depth, (at, kind)) in path.iter().enumerate() {
            let (first, size) = match *kind {
                Kind::Tiles(size) => (&Affine::from(start(depth)) * size.into(), size.into()),
                Kind::Serial => (position(depth).into(), 1),
                Kind::Jam(_) | Kind::Lanes { .. } => continue,
            };
            domain.extend([at - &first, &(&first - at) + (size - 1)]);
        }
        let context = &self.scop.context;
        let parts = source.domain.0.iter().map(|part| part.iter().map(placed).collect::<Vec<_>>());
        let parts: Vec<_> =
            parts.filter(|part| self.solver.is_feasible(&[context, &domain, part])).collect();
        let covers = |part: &&Conjunction| {
            parts.len() == 1 || part.iter().all(|c| self.solver.implies(&[context, &domain], c))
        };
        if parts.is_empty() {
            return Ok(None);
        }
        let mut source = source.clone();
        let hull = match parts.iter().find(covers) {
            Some(part) => part.clone(),
            None if source.guard.is_some() => return Err(Unfit::Shape),
            // The loops run over all that the parts have in common, and a guard picks the instances.
            None => {
                source.guard = Some(source.exprs.len());
                source.exprs.push(Expr::Within(source.domain.clone()));
                let is_common =
                    |c: &&Affine| parts.iter().all(|part| self.solver.implies(&[context, part], c));
                parts.iter().flatten().filter(is_common).cloned().collect()
            }
        };
        let domain = self.solver.simplify([domain, hull].concat(), &[]);
        let statement = self.statement(source, &path, placed);
        let piece = Piece { origin: piece.statement, statement: Rc::new(statement), domain, path };
        self.check(&piece)?;
        Ok(Some(piece))
    }

    fn statement(
        &self,
        mut statement: Statement,
        path: &[(Affine, Kind)],
        placed: impl Fn(&Affine) -> Affine,
    ) -> Statement {
        let place = |form: &mut Affine| *form = placed(form);
        for access in statement.reads.iter_mut().chain([&mut statement.write]) {
            access.subscripts.iter_mut().for_each(place);
            if let Some((_, copies, depths)) = self.privates.iter().rfind(|p| p.0 == access.array) {
                let offset = |&depth: &usize| &path[depth].0 - &start(depth).into();
                (access.array, access.subscripts) = (*copies, depths.iter().map(offset).collect());
            }
        }
        for expr in &mut statement.exprs {
            match expr {
                Expr::Affine(form, _) => place(form),
                Expr::Within(set) => set.0.iter_mut().flatten().for_each(place),
                _ => {}
            }
        }
        statement
    }

    fn check(&self, piece: &Piece) -> Result<(), Unfit> {
        let statement = &piece.statement;
        let of_exprs = statement.exprs.iter().flat_map(|expr| match expr {
            Expr::Affine(form, _) => vec![form],
            Expr::Within(set) => set.0.iter().flatten().collect(),
            _ => Vec::new(),
        });
        let subscripts = statement.accesses().flat_map(|access| &access.subscripts);
        let mut forms = piece.domain.iter().chain(subscripts).chain(of_exprs);
        if forms.any(|form| self.divides_a_counter(form)) {
            return Err(Unfit::Quotient);
        }
        let is_small = |form: &Affine| {
            form.constant.abs() < 1 << 40 && form.terms.iter().all(|t| t.1.abs() <= MAX_FACTOR << 8)
        };
        let mut counters = piece.path.iter().flat_map(|(at, _)| &at.terms);
        if !piece.domain.iter().all(is_small) || counters.any(|term| term.1.abs() > MAX_FACTOR) {
            return Err(Unfit::Shape);
        }
        let written = &self.arrays[statement.write.array];
        for (depth, (_, kind)) in piece.path.iter().enumerate() {
            let is_spread = matches!(kind, Kind::Lanes { .. }) && !piece.is_pinned(depth);
            if is_spread && written.walk_of(&statement.write, position(depth)) == Walk::Still {
                return Err(Unfit::SharedCell);
            }
        }
        Ok(())
    }

    fn divides_a_counter(&self, form: &Affine) -> bool {
        let mut varies = Vec::new();
        let is_varying = |var, varies: &[bool]| matches!(var, Var::Quotient(id) if varies[id]);
        for quotient in &self.scop.quotients {
            let mut vars = quotient.dividend.vars();
            varies.push(vars.any(|var| matches!(var, Var::Counter(_)) || is_varying(var, &varies)));
        }
        form.vars().any(|var| is_varying(var, &varies))
    }
}

/// A statement's counters in terms of its positions. Serial loops are used first, so that what is
/// left over pins the statement in lockstep loops, where it would otherwise need a mask.
fn solve(count: usize, at: &[Affine], kinds: &[Kind]) -> Option<Vec<Affine>> {
    const UNKNOWN: usize = 4 * TILE;
    let is_unknown = |var| matches!(var, Var::Counter(UNKNOWN..));
    let rank = |depth: usize| match kinds[depth] {
        Kind::Tiles(_) => None,
        Kind::Serial => Some((0, depth)),
        Kind::Jam(_) => Some((1, depth)),
        Kind::Lanes { .. } => Some((2, depth)),
    };
    let mut order: Vec<_> = (0..at.len()).filter_map(rank).collect();
    order.sort_unstable();
    let mut counters: Vec<Affine> = (0..count).map(|n| Var::Counter(UNKNOWN + n).into()).collect();
    for _ in 0..count {
        let (zero, var) = order.iter().find_map(|&(_, depth)| {
            let form = replace(&at[depth], |var| match var {
                Var::Counter(counter) => Some(counters[counter].clone()),
                _ => None,
            });
            let var = form.terms.iter().rfind(|t| is_unknown(t.0) && t.1.abs() == 1)?.0;
            Some((&form - &position(depth).into(), var))
        })?;
        let value = &zero.without(var) * -zero.factor(var);
        counters.iter_mut().for_each(|counter| *counter = counter.substitute(var, &value));
    }
    Some(counters)
}
