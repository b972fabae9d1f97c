//! The scalars and vectors that aggregate types are made of.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::llvm::{Layout, Type, TypeKind};

/// An aggregate load or store with more members, at all levels, is not split.
const MAX_MEMBERS: usize = 4096;

#[derive(Clone)]
pub struct Leaf {
    pub ty: Type,
    pub offset: u64,
    /// The indices that `extractvalue` takes.
    pub path: SmallVec<[u32; 4]>,
}

/// In order. `None` if the type is scalable or has too many members.
pub fn of(layout: Layout, ty: Type) -> Option<Vec<Leaf>> {
    matching(layout, ty, |_| true)
}

/// Likewise, the leaves that are pointers or vectors of them.
pub fn pointers(layout: Layout, ty: Type) -> Option<Vec<Leaf>> {
    matching(layout, ty, |leaf| leaf.scalar().is_pointer())
}

fn matching(layout: Layout, ty: Type, is_wanted: fn(Type) -> bool) -> Option<Vec<Leaf>> {
    let mut pending: SmallVec<[Leaf; 8]> = smallvec![Leaf { ty, offset: 0, path: SmallVec::new() }];
    let (mut leaves, mut budget) = (vec![], MAX_MEMBERS);
    while let Some(outer) = pending.pop() {
        let count = match outer.ty.kind() {
            TypeKind::Array(element, _) if !element.is_aggregate() && !is_wanted(element) => 0,
            TypeKind::Array(_, length) => length as usize,
            TypeKind::Struct => outer.ty.field_count(),
            _ => {
                layout.bits(outer.ty)?;
                leaves.extend(is_wanted(outer.ty).then_some(outer));
                continue;
            }
        };
        budget = budget.checked_sub(count)?;
        for index in (0..count).rev() {
            let (ty, offset) = member(layout, outer.ty, index)?;
            let path = outer.path.iter().copied().chain([index as u32]).collect();
            pending.push(Leaf { ty, offset: outer.offset + offset, path });
        }
    }
    Some(leaves)
}

fn member(layout: Layout, aggregate: Type, index: usize) -> Option<(Type, u64)> {
    match aggregate.kind() {
        TypeKind::Array(element, _) => Some((element, index as u64 * layout.alloc_size(element)?)),
        _ => Some((aggregate.field(index), layout.field_offset(aggregate, index)?)),
    }
}

/// The innermost member of `ty`, or run of elements, that fills exactly these bytes.
pub fn type_at(layout: Layout, mut ty: Type, bytes: &Range<u64>) -> Option<Type> {
    let (mut offset, size) = (bytes.start, bytes.end - bytes.start);
    let mut found = None;
    while offset + size <= layout.alloc_size(ty)? {
        if offset == 0 && layout.alloc_size(ty) == Some(size) {
            found = Some(ty);
        }
        let index = match ty.kind() {
            TypeKind::Array(element, _) => {
                let each = layout.alloc_size(element)?;
                if size > each && size % each == 0 && offset % each == 0 {
                    return Some(element.array_of(size / each));
                }
                (offset / each) as usize
            }
            TypeKind::Struct => layout.field_at(ty, offset),
            _ => break,
        };
        let (inner, start) = member(layout, ty, index)?;
        (ty, offset) = (inner, offset - start);
    }
    found
}
