//! A drawing of the busiest statement's iterations along two of its loops, with the dependences
//! between them and the tiles that a plan cuts them into.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use maud::{Markup, html};

use super::sample::{self, Instance, SIZE};
use crate::polyopt::plan::{Kind, Plan};
use crate::scop::{Affine, Scop, StatementId, Var};

/// The side of a tile in the drawing, in iterations, and that of an iteration, in pixels.
const TILE_SIDE: i64 = 4;
const STEP: i64 = 26;
const MARGIN: i64 = 34;
/// How many iterations show all their dependences.
const SINKS: usize = 3;
const COLOURS: [&str; 4] = ["#bcd7f5", "#fbdcaa", "#c4e8c9", "#e3d0f2"];

type Point = [i64; 2];

pub fn draw(scop: &Scop, plan: Option<&Plan>) -> Option<Markup> {
    let live = (0..scop.statements.len()).filter(|&id| !scop.statements[id].domain.0.is_empty());
    let lead =
        live.max_by_key(|&id| (scop.statements[id].depth, scop.statements[id].exprs.len()))?;
    let mut cuts = plan.map_or(Vec::new(), |plan| cuts(plan, lead));
    let cut = cuts.iter().flat_map(|each| each.0.vars());
    let cut = cut.filter_map(|var| if let Var::Counter(depth) = var { Some(depth) } else { None });
    let mut depths =
        cut.chain((0..scop.statements[lead].depth).rev()).unique().next_array::<2>()?;
    depths.sort_unstable();
    let is_shown = |var| depths.iter().any(|&depth| var == Var::Counter(depth));
    cuts.retain(|each| each.0.vars().all(is_shown));
    cuts.truncate(2);

    let instances = sample::run(scop, depths);
    let point = |each: &Instance| depths.map(|depth| each.counters[depth]);
    let mut tiles: BTreeMap<Point, usize> = BTreeMap::new();
    let mut sources: BTreeMap<Point, BTreeSet<Point>> = BTreeMap::new();
    for each in instances.iter().filter(|each| each.statement == lead) {
        let number = |(form, _): &(Affine, u32)| {
            let slope = form.terms.iter().map(|term| term.1.abs()).max().unwrap_or(1);
            sample::value(scop, form, &each.counters).div_euclid(TILE_SIDE + slope.min(5) - 1)
        };
        let colour = cuts.iter().fold(0, |colour, cut| 2 * colour + (number(cut) & 1) as usize);
        tiles.insert(point(each), colour);
        let from = sample::origins(&instances, each).into_iter().map(point);
        sources.entry(point(each)).or_default().extend(from.filter(|&from| from != point(each)));
    }
    let first = [0, 1].map(|axis| tiles.keys().map(|point| point[axis]).min().unwrap_or(0));
    let is_inside = |point: &Point| {
        (0..2).all(|axis| (0..SIZE).contains(&point[axis].saturating_sub(first[axis])))
    };
    tiles.retain(|point, _| is_inside(point));
    let pixels = |point: &Point| [1, 0].map(|axis| MARGIN + (point[axis] - first[axis]) * STEP);
    let sinks = (1..=SINKS)
        .filter_map(|nth| tiles.keys().nth(tiles.len() * nth / (SINKS + 1) + 3 * nth % 7));
    let arrows: Vec<_> = sinks
        .flat_map(|sink| {
            sources[sink]
                .iter()
                .filter(|from| is_inside(from))
                .map(|from| (pixels(from), pixels(sink)))
        })
        .collect();
    let side = MARGIN + SIZE * STEP;
    (!tiles.is_empty()).then(|| html! {
        figure {
            svg viewBox=(format!("0 0 {side} {side}")) role="img" aria-label="Iteration space" {
                marker id="head" viewBox="0 0 6 6" refX="7.5" refY="3" markerWidth="5" markerHeight="5" orient="auto" {
                    path d="M0 0L6 3L0 6z" fill="#c0262d" {}
                }
                text x=(MARGIN) y="13" { "i" (depths[1]) " →" }
                text x="0" y=(MARGIN + 4) { "i" (depths[0]) }
                text x="3" y=(MARGIN + 22) { "↓" }
                @for ([x, y], &colour) in tiles.iter().map(|(point, colour)| (pixels(point), colour)) {
                    @if !cuts.is_empty() {
                        rect x=(x - STEP / 2) y=(y - STEP / 2) width=(STEP) height=(STEP) fill=(COLOURS[colour]) {}
                    }
                    circle cx=(x) cy=(y) r="2.5" fill="#39424e" {}
                }
                @for (from, to) in &arrows {
                    line x1=(from[0]) y1=(from[1]) x2=(to[0]) y2=(to[1]) stroke="#c0262d" stroke-width="1.6" marker-end="url(#head)" {}
                }
            }
            figcaption {
                "A dot is an iteration, with every size set to " (SIZE) "; i0 is the outermost loop. "
                @if arrows.is_empty() { "No value flows between these iterations. " }
                @else { "Arrows show the results that some of them read. " }
                @if !cuts.is_empty() {
                    "Colours are tiles, which really span " (cuts.iter().map(|cut| cut.1).join(" by ")) " iterations."
                }
            }
        }
    })
}

/// The forms along which a statement is cut into tiles, or else into blocks, with the sizes.
fn cuts(plan: &Plan, statement: StatementId) -> Vec<(Affine, u32)> {
    let own = plan.pieces().into_iter().filter(|each| each.0.statement == statement);
    let (mut tiles, mut blocks) = (Vec::new(), Vec::new());
    for (at, l) in own.flat_map(|(piece, loops)| piece.at.iter().zip(loops)) {
        match l.kind {
            Kind::Serial => {}
            Kind::Tiles(size) => tiles.push((at.clone(), size)),
            kind => blocks.push((at.clone(), kind.block())),
        }
    }
    let all = if tiles.is_empty() { blocks } else { tiles };
    all.into_iter().unique_by(|cut| cut.0.terms.clone()).collect()
}
