//! Reads of neighbouring cells in a row, as in a stencil. One of them, the *anchor*, is loaded, and
//! the others may be shuffled out of its vectors.

use crate::scop::Access;

/// Whether that beats loading: a vector as wide as a cache line nearly always straddles two.
pub fn prefers_shuffles(cell_bytes: u32, lanes: u32) -> bool {
    cell_bytes >= 4 && cell_bytes * lanes == 64
}

/// The anchor of a read's row unless it is that itself, and how many cells past it the read is.
/// It is the one in the column that is read most often, so that jammed rows share it.
pub fn anchor_of(reads: &[Access], read: usize) -> Option<(usize, i64)> {
    let (column, row) = reads[read].subscripts.split_last()?;
    let alike = reads.iter().enumerate().filter_map(|(index, other)| {
        let (theirs, their_row) = other.subscripts.split_last()?;
        let is_alike = other.array == reads[read].array && theirs.terms == column.terms;
        (is_alike && other.indirect.is_none()).then_some((index, theirs.constant, their_row == row))
    });
    let distance = |at: i64| alike.clone().map(|each| each.1.abs_diff(at)).sum::<u64>();
    let (anchor, at, _) =
        alike.clone().filter(|each| each.2).min_by_key(|each| distance(each.1))?;
    (at != column.constant).then_some((anchor, column.constant - at))
}
