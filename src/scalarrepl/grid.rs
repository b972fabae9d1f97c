//! Cuts an object into cells, so that each access covers whole cells wherever its key points.
//!
//! The places that run-time indices reach form *regions* that repeat with some period. A region is
//! a table with one row for each period, and an access moves up and down its *columns*. The bytes
//! between regions are tables of one row.
//!
//! ```text
//! struct { long n; struct { float d; int i; } near[3]; }     n | d0 i0 | d1 i1 | d2 i2
//! columns: {n}, {d0, d1, d2}, {i0, i1, i2}
//! ```

use num_integer::Integer;

use super::Declined;
use super::object::Object;
use super::position::{Reach, Span};
use super::transfer::Side;
use crate::llvm::{Layout, Type, TypeKind};

/// Wider cells would be integers that no target has.
const MAX_CELL_BYTES: u32 = 8;
/// Narrower lanes often just carry copied bytes, and should not cut the elements that they cross.
const MIN_CUTTING_LANE_BYTES: u32 = 4;
/// Each round passes the cuts on one side of a copy on to its other side.
const MAX_ROUNDS: usize = 8;

/// Cells of one type, at `first + period * row`.
pub struct Column {
    pub first: u32,
    pub period: u32,
    pub rows: u32,
    pub bytes: u32,
    pub ty: Type,
}

/// Neighbouring cells of one column, as an access meets them.
#[derive(Clone, Copy)]
pub struct Run {
    /// The bytes from the start of the access.
    pub at: u32,
    pub column: usize,
    /// The row of the first cell, for each key.
    pub rows: Reach,
    pub length: u32,
}

pub struct Grid {
    pub columns: Vec<Column>,
    /// The column of each byte.
    owners: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Region {
    start: u32,
    end: u32,
    period: u32,
}

/// A scalar that an access reads or writes.
struct Scalar {
    span: Span,
    ty: Type,
}

impl Grid {
    pub fn of(object: &Object, layout: Layout) -> Result<Grid, Declined> {
        let scalars = scalars(object, layout);
        let mut spans: Vec<Span> = object.accesses.iter().flat_map(|each| each.spans()).collect();
        let cuts = |scalar: &&Scalar| {
            scalar.span.bytes >= MIN_CUTTING_LANE_BYTES || scalar.ty.is_pointer()
        };
        spans.extend(scalars.iter().filter(cuts).map(|scalar| scalar.span));

        for _ in 0..MAX_ROUNDS {
            let mut grid = Grid { columns: Vec::new(), owners: vec![0; object.size as usize] };
            for region in regions(&spans, object.size) {
                grid.add_columns(region, &spans, object.key_type);
            }
            let uneven = grid.uneven_cells(object);
            if uneven.is_empty() {
                grid.choose_types(&scalars)?;
                return grid.keeps_pointers(object).then_some(grid).ok_or(Declined::MixedPointers);
            }
            spans.extend(uneven);
        }
        Err(Declined::UnevenCopy)
    }

    /// The cells under a span, one by one.
    pub fn cells(&self, span: Span) -> Vec<Run> {
        let (mut cells, mut at) = (Vec::new(), 0);
        while at < span.bytes {
            let offset = span.reach.first + at;
            let index = self.owners[offset as usize];
            let column = &self.columns[index];
            let first = (offset - column.first) / column.period;
            let rows = Reach { first, step: span.reach.step / column.period, ..span.reach };
            cells.push(Run { at, column: index, rows, length: 1 });
            at += column.bytes;
        }
        cells
    }

    fn add_columns(&mut self, region: Region, spans: &[Span], any_type: Type) {
        let Region { start, end, period } = region;
        let edges = spans.iter().flat_map(|span| [span.reach.first, span.reach.first + span.bytes]);
        let inside = edges.chain([end]).filter(|edge| (start..=end).contains(edge));
        let mut cuts: Vec<u32> = inside.map(|edge| (edge - start) % period).collect();
        cuts.extend([0, period]);
        cuts.sort_unstable();
        cuts.dedup();
        for pair in cuts.windows(2) {
            let (mut first, stop) = (start + pair[0], start + pair[1]);
            while first < stop {
                let aligned = MAX_CELL_BYTES - first % MAX_CELL_BYTES;
                let bytes = if stop - first > MAX_CELL_BYTES { aligned } else { stop - first };
                let rows = (end - first).div_ceil(period);
                for cell in (first..end).step_by(period as usize) {
                    self.owners[cell as usize..][..bytes as usize].fill(self.columns.len());
                }
                let ty = any_type.types().int(8 * bytes);
                self.columns.push(Column { first, period, rows, bytes, ty });
                first += bytes;
            }
        }
    }

    /// A column has the type that all who use just one of its cells agree on, or else is integers.
    /// A pointer never passes through an integer, since it would lose what it may point to.
    fn choose_types(&mut self, scalars: &[Scalar]) -> Result<(), Declined> {
        let mut voted = vec![false; self.columns.len()];
        for scalar in scalars {
            let index = self.owners[scalar.span.reach.first as usize];
            let column = &mut self.columns[index];
            if column.bytes == scalar.span.bytes && column.starts_at(scalar.span.reach.first) {
                let agrees = !std::mem::replace(&mut voted[index], true) || column.ty == scalar.ty;
                column.ty =
                    if agrees { scalar.ty } else { scalar.ty.types().int(8 * column.bytes) };
            }
        }
        let fits = |scalar: &Scalar| {
            let Span { reach, bytes } = scalar.span;
            let owners = &self.owners[reach.first as usize..][..bytes as usize];
            let mut types = owners.iter().map(|&owner| self.columns[owner].ty);
            types.all(|ty| converts(ty, scalar.ty))
        };
        if scalars.iter().all(fits) { Ok(()) } else { Err(Declined::MixedPointers) }
    }

    /// A copy within the object goes cell by cell. Gives the cells that one side of it lacks.
    fn uneven_cells(&self, object: &Object) -> Vec<Span> {
        let shape = |span| {
            let cell = |cell: &Run| (cell.at, self.columns[cell.column].bytes);
            self.cells(span).iter().map(cell).collect::<Vec<_>>()
        };
        let mut lacking = Vec::new();
        for (to, from) in object.transfers().filter_map(|copy| copy.to.span().zip(copy.from.span()))
        {
            if shape(to) != shape(from) {
                lacking.extend(shape(from).into_iter().map(|(at, bytes)| to.part(at, bytes)));
                lacking.extend(shape(to).into_iter().map(|(at, bytes)| from.part(at, bytes)));
            }
        }
        lacking
    }

    /// Whether pointers are copied only to and from their like, and filled only with zeros.
    fn keeps_pointers(&self, object: &Object) -> bool {
        let types = |span| self.cells(span).into_iter().map(|cell| self.columns[cell.column].ty);
        object.transfers().all(|transfer| match (transfer.to.span(), &transfer.from) {
            (Some(to), Side::Byte) => !types(to).any(Type::is_pointer),
            (Some(to), Side::Inside(from)) => {
                types(to).zip(types(from.span)).all(|(one, other)| converts(one, other))
            }
            _ => true,
        })
    }
}

/// Whether anything reads less than a cell, and so could tell which of its bytes are poison.
pub fn shows_single_bytes(object: &Object, layout: Layout) -> bool {
    let loads = object.accesses.iter().filter(|access| access.read().is_some());
    loads.filter_map(|load| load.typed()).any(|(_, ty)| has_narrow_lanes(ty, layout))
        || object.transfers().any(|transfer| matches!(transfer.to, Side::Outside(_)))
}

/// Whether several lanes of this type may share a cell.
pub fn has_narrow_lanes(ty: Type, layout: Layout) -> bool {
    ty.is_vector() && size_of(ty.scalar(), layout) < MIN_CUTTING_LANE_BYTES
}

impl Column {
    fn starts_at(&self, offset: u32) -> bool {
        (offset - self.first).is_multiple_of(self.period)
    }
}

fn converts(one: Type, other: Type) -> bool {
    one == other || !(one.is_pointer() || other.is_pointer())
}

fn size_of(ty: Type, layout: Layout) -> u32 {
    layout.store_size(ty).expect("the type is of a checked access or a cell") as u32
}

/// Covers the object with regions, in order.
fn regions(spans: &[Span], size: u32) -> Vec<Region> {
    let region = |span: &Span| {
        let region = Region { start: span.reach.first, end: span.end(), period: span.reach.step };
        span.reach.varies().then_some(region)
    };
    let gap = |start, end| (start < end).then(|| Region { start, end, period: end - start });
    let mut reached: Vec<Region> = spans.iter().filter_map(region).collect();
    reached.sort_by_key(|region| region.start);
    let mut regions: Vec<Region> = Vec::new();
    for next in reached {
        match regions.last_mut() {
            Some(last) if next.start < last.end => {
                (last.end, last.period) = (last.end.max(next.end), last.period.gcd(&next.period));
            }
            last => {
                let covered = last.map_or(0, |last| last.end);
                regions.extend(gap(covered, next.start).into_iter().chain([next]));
            }
        }
    }
    regions.extend(gap(regions.last().map_or(0, |last| last.end), size));
    regions
}

/// The scalars and vector lanes that are loaded or stored, and the pointers that are only copied.
fn scalars(object: &Object, layout: Layout) -> Vec<Scalar> {
    let mut scalars = Vec::new();
    for access in &object.accesses {
        let Some((span, ty)) = access.typed() else { continue };
        let lanes = ty.lanes();
        let (ty, bytes) = (ty.scalar(), size_of(ty.scalar(), layout));
        scalars.extend((0..lanes).map(|lane| Scalar { span: span.part(lane * bytes, bytes), ty }));
    }
    if object.transfers().any(|transfer| transfer.is_copy()) {
        scalars.extend(declared_pointers(object, layout));
    }
    scalars
}

fn declared_pointers(object: &Object, layout: Layout) -> Vec<Scalar> {
    let alloca = object.slot.alloca;
    let whole = alloca.allocated_type().array_of(alloca.count().as_u64().unwrap_or(1));
    let (mut pointers, mut pending) = (Vec::new(), vec![(0, whole)]);
    while let Some((offset, ty)) = pending.pop() {
        match ty.kind() {
            _ if layout.alloc_size(ty) == Some(0) => {}
            TypeKind::Pointer(_) => {
                let span = Span::fixed(offset as u32, size_of(ty, layout));
                pointers.push(Scalar { span, ty });
            }
            TypeKind::Array(element, count) => {
                let stride = layout.alloc_size(element).unwrap_or(0);
                pending.extend((0..count).map(|index| (offset + index * stride, element)));
            }
            TypeKind::Vector(lane, count) if lane.is_pointer() => {
                pending.push((offset, lane.array_of(count.into())));
            }
            TypeKind::Struct => pending.extend((0..ty.field_count()).map(|field| {
                (offset + layout.field_offset(ty, field).unwrap_or(0), ty.field(field))
            })),
            _ => {}
        }
    }
    pointers
}
