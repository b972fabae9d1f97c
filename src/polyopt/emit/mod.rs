//! Carries out a plan: bounds, register tiles and their edges, packing, vectors, and the run-time
//! test that falls back on the original loops.
//!
//! [`prepare`] lowers a plan to [`code`], or declines, and changes nothing. [`emit`] writes that as
//! IR, and cannot fail. Neither reorders more than the plan says, and the new code touches only
//! cells that the old code touches.

mod code;
mod listing;
mod lower;
mod write;

use std::fmt;

use itertools::Itertools;

use super::plan::Plan;
use crate::llvm::{Context, Loop, Type, TypeKind};
use crate::scop::{self, Check, Expr, Invariant, Polynomial, Scop, Statement, Storage, Var};
use code::{Array, Home, Node};

/// The hint on each loop that this pass has made or has kept as a fallback.
const DONE: &str = "geppasses.polyopt.done";

/// Each choice may evaluate what its sides share once more.
const MAX_CHOICES: usize = 8;
const MAX_EXPRS: usize = 500;

/// New code for one region.
pub struct Program {
    scop: Scop,
    arrays: Vec<Array>,
    body: Vec<Node>,
    packed_bytes: i64,
    worthwhile: Vec<Polynomial>,
    /// The parameters that the domains of statements name.
    bounding_params: Vec<usize>,
}

/// Why a plan cannot be carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfit {
    Type,
    Extent,
    Shape,
    Quotient,
    SharedCell,
    LastValue,
    TooLarge,
}

impl fmt::Display for Unfit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Unfit::Type => "it works on a type that does not fit in a vector",
            Unfit::Extent => "the size of an array that may overlap another is unknown",
            Unfit::Shape => "its bounds are too intricate",
            Unfit::Quotient => "a bound or a subscript divides a loop counter",
            Unfit::SharedCell => "all lanes of a vector would write the same element",
            Unfit::LastValue => "a temporary's last value is used after the loops",
            Unfit::TooLarge => "the new code would be too large",
        })
    }
}

pub fn is_done(l: Loop) -> bool {
    l.hint(DONE).is_some()
}

pub fn prepare(cx: &Context, scop: &Scop, plan: &Plan) -> Result<Program, Unfit> {
    scop.statements.iter().try_for_each(|statement| check_statement(scop, statement))?;
    for check in &scop.checks {
        let arrays = match *check {
            Check::Disjoint(a, b) => vec![a, b],
            Check::DisjointInOrder(rows, ref others) => [&others[..], &[rows]].concat(),
            _ => continue,
        };
        let mut dimensions = arrays.into_iter().flat_map(|id| &scop.arrays[id].dimensions);
        if dimensions.any(|each| each.lowest.is_empty() || each.highest.is_empty()) {
            return Err(Unfit::Extent);
        }
    }
    let arrays = (0..scop.arrays.len()).map(|id| array(cx, scop, id)).collect::<Option<_>>();
    let masks = |array: &Array| cx.target().masks_lanes(array.element, array.alignment);
    let lower::Lowered { body, arrays, packed_bytes } =
        lower::lower(scop, plan, arrays.ok_or(Unfit::Type)?, &masks)?;
    let domains = scop.statements.iter().flat_map(|each| each.domain.0.iter().flatten());
    let bounds: Vec<_> = domains.chain(scop.quotients.iter().map(|each| &each.dividend)).collect();
    let is_bounding = |&id: &usize| bounds.iter().any(|form| form.factor(Var::Param(id)) != 0);
    let bounding_params = (0..scop.params.len()).filter(is_bounding).collect();
    let (scop, worthwhile) = (scop.clone(), plan.worthwhile.clone());
    Ok(Program { scop, arrays, body, packed_bytes, worthwhile, bounding_params })
}

/// Writes all the programs of a function. No analysis is valid afterwards.
pub fn emit(cx: &Context, programs: Vec<Program>, may_outline: bool) {
    let outermost = programs.iter().flat_map(|each| each.scop.region.loops.iter().copied());
    outermost.flat_map(super::nest_of).for_each(|l| l.set_hint(DONE, 1));
    write::replace(cx, &programs, may_outline);
}

fn check_statement(scop: &Scop, statement: &Statement) -> Result<(), Unfit> {
    let choices = statement.exprs.iter().filter(|expr| matches!(expr, Expr::Choice(..)));
    if statement.exprs.len() > MAX_EXPRS || choices.count() > MAX_CHOICES {
        return Err(Unfit::TooLarge);
    }
    let fits = |expr: &Expr| match *expr {
        Expr::Copy(inst, _) => inst.ty().can_be_lane(),
        Expr::Bitcast(_, ty) => ty.can_be_lane(),
        Expr::Invariant(id) => invariant_type(scop, id).can_be_lane(),
        _ => true,
    };
    statement.exprs.iter().all(fits).then_some(()).ok_or(Unfit::Type)
}

fn invariant_type(scop: &Scop, id: usize) -> Type {
    match scop.invariants[id] {
        Invariant::Value(value) => value.ty(),
        Invariant::Copy(inst, _) => inst.ty(),
    }
}

fn array(cx: &Context, scop: &Scop, id: scop::ArrayId) -> Option<Array> {
    let array = &scop.arrays[id];
    let (element, layout) = (array.element, cx.layout());
    let bytes = layout.alloc_size(element)?;
    let home = match array.storage {
        Storage::Memory { base, offset } => Home::Memory { base, offset },
        Storage::Rows { table, offset } => Home::Rows { table, offset },
        Storage::Buffer { .. } => Home::Packed(0),
        Storage::Scalar { .. } | Storage::Errno => Home::Copies(1),
    };
    // Accesses that must not happen go to the stack instead.
    if let Home::Memory { base, .. } | Home::Rows { table: base, .. } = home
        && (invariant_type(scop, base).kind() != TypeKind::Pointer(0) || cx.target().is_gpu())
    {
        return None;
    }
    let strides = array.dimensions.iter().map(|each| each.stride.clone()).collect();
    let is_dense = layout.bits(element) == Some(8 * bytes);
    // A masked access may start at a neighbour of the cells that the source touches.
    let alignment = array.alignment.clamp(1, 1 << bytes.trailing_zeros().min(12));
    let accesses = scop.statements.iter().flat_map(Statement::accesses);
    let sources = accesses.filter(|each| each.array == id).filter_map(|each| each.source);
    let has_one_type = sources.tuple_windows().all(|(a, b)| a.shares_metadata(b, "tbaa"));
    let bytes = bytes as i64;
    let array = Array { home, element, bytes, is_dense, has_one_type, alignment, strides };
    element.can_be_lane().then_some(array)
}
