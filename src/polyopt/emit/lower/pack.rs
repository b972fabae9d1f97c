//! Packing: serving a read from a dense copy on the stack, with its lanes next to each other.
//!
//! The copy is one more statement in loops of its own, so it gets vectors, edges and transposes
//! as any other does. A read that cannot be copied exactly is left as it is.

use std::rc::Rc;

use super::bounds::exactly;
use super::place::{Piece, Placer, Tree};
use crate::polyopt::emit::code::{Home, Walk, certain_accesses, mentions, position, start};
use crate::polyopt::plan::{Kind, PACK_BYTES, Pack, TILE};
use crate::scop::{Access, Affine, Expr, Statement, Var};

/// Puts the copies for the loop at `depth` before its body. They lie above the `used` bytes.
pub fn apply(
    placer: &mut Placer,
    packs: &[Pack],
    depth: usize,
    body: &mut Vec<Tree>,
    used: &mut i64,
) {
    let mut copies: Vec<(Piece, Vec<usize>)> = Vec::new();
    for piece in pieces_mut(body) {
        let origin = piece.origin;
        for pack in packs.iter().filter(|pack| pack.statement == origin) {
            let Some((mut copy, layout, extents)) = copy_of(placer, piece, pack.read, depth) else {
                continue;
            };
            let statement = Rc::make_mut(&mut copy.statement);
            let source = &statement.reads[0];
            let same = copies.iter().map(|(other, _)| &other.statement).find(|other| {
                (other.reads[0].array, &other.reads[0].subscripts, &other.write.subscripts)
                    == (source.array, &source.subscripts, &statement.write.subscripts)
            });
            statement.write.array = if let Some(same) = same {
                same.write.array
            } else {
                let cell = placer.arrays[source.array].bytes;
                let bytes = extents.iter().fold(cell, |n, &m| n.saturating_mul(m.into()));
                if bytes > PACK_BYTES as i64 - *used {
                    continue;
                }
                let home = Home::Packed(*used);
                *used += (bytes + 63) & !63;
                placer.add_array(source.array, home, &extents)
            };
            Rc::make_mut(&mut piece.statement).reads[pack.read] = statement.write.clone();
            let is_made = |(other, _): &(Piece, _)| {
                other.statement.write == copy.statement.write
                    && other.domain.iter().all(|c| placer.solver.implies(&[&copy.domain], c))
            };
            if !copies.iter().any(is_made) {
                copies.push((copy, layout));
            }
        }
    }
    body.splice(..0, copies.into_iter().map(|(copy, layout)| loops(placer, copy, layout)));
}

fn pieces_mut(body: &mut [Tree]) -> Vec<&mut Piece> {
    let of = |tree| match tree {
        &mut Tree::Piece(ref mut piece) => vec![piece],
        Tree::Loop { body, .. } => pieces_mut(body),
    };
    body.iter_mut().flat_map(of).collect()
}

/// The statement that copies a read, the depths of the buffer's dimensions, and their extents.
fn copy_of(
    placer: &Placer,
    piece: &Piece,
    read: usize,
    depth: usize,
) -> Option<(Piece, Vec<usize>, Vec<u32>)> {
    let source = &piece.statement.reads[read];
    let is_copy = matches!(placer.arrays[source.array].home, Home::Packed(_) | Home::Copies(_));
    if is_copy || source.indirect.is_some() || !certain_accesses(&piece.statement)[read] {
        return None;
    }
    let moves = |&inner: &usize| mentions(&source.subscripts, position(inner));
    let mut layout: Vec<usize> = (depth + 1..piece.path.len()).filter(moves).collect();
    layout.sort_by_key(|&inner| {
        let kind = piece.path[inner].1;
        (kind.is_lockstep(), matches!(kind, Kind::Lanes { .. }))
    });
    let is_inner = |var| matches!(var, Var::Counter(number) if number % TILE > depth);
    let index = |&inner: &usize| {
        (0..=depth).rev().find_map(|outer| {
            let (at, Kind::Tiles(size)) = &piece.path[outer] else { return None };
            let is_along = !(at - &position(inner).into()).vars().any(is_inner);
            is_along.then(|| (at - &(&Affine::from(start(outer)) * i64::from(*size)), *size))
        })
    };
    let (subscripts, extents) = layout.iter().map(index).collect::<Option<(Vec<_>, Vec<_>)>>()?;
    let is_unused = |var| is_inner(var) && !mentions(&source.subscripts, var);
    let domain = exactly(placer.solver, &piece.domain, is_unused)?;
    let statement = Statement {
        exprs: vec![Expr::Read(0)],
        reads: vec![source.clone()],
        write: Access { array: source.array, subscripts, indirect: None, source: None },
        value: 0,
        guard: None,
        reduction: None,
        ..Statement::clone(&piece.statement)
    };
    Some((Piece { statement: Rc::new(statement), domain, ..piece.clone() }, layout, extents))
}

/// The loops around a copy. The one that walks along the source's rows is innermost.
fn loops(placer: &Placer, copy: Piece, mut order: Vec<usize>) -> Tree {
    let source = &copy.statement.reads[0];
    let walk = |depth| placer.arrays[source.array].walk_of(source, position(depth));
    order.sort_by_key(|&depth| matches!(walk(depth), Walk::Dense(_)));
    let kind = |depth: usize| match copy.path[depth].1 {
        Kind::Lanes { lanes, .. } if walk(depth) == Walk::Strided => {
            Kind::Lanes { lanes, vectors: 1 }
        }
        kind @ Kind::Lanes { .. } => kind,
        _ => Kind::Serial,
    };
    let loops: Vec<_> = order.iter().map(|&depth| (depth, kind(depth))).collect();
    let around = |inner, (depth, kind)| Tree::Loop { depth, kind, body: vec![inner] };
    loops.into_iter().rfold(Tree::Piece(copy), around)
}
