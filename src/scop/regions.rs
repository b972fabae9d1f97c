//! Chooses regions: runs of loops that follow one another, as far out and as long as they can be
//! modelled.

use rustc_hash::{FxHashMap, FxHashSet};

use super::affine::{Affine, Var};
use super::build::build;
use super::decline::{Declined, Result, Why};
use super::flow::{Flow, Item, Line};
use super::invariants::Claimed;
use super::model::{Scop, Statement};
use super::numbers::Numbers;
use super::survey::Survey;
use super::{Scops, limits};
use crate::llvm::{Block, Context, Inst, Loop, Loops, Op, Opcode, Value};

/// How many loads may turn out to be unsafe before the loops, each at the cost of a new attempt.
const MOST_PINNED: usize = 4;

struct Finder<'a> {
    cx: &'a Context,
    survey: Survey<'a>,
    /// The way from each loop to the next of its run.
    ways: FxHashMap<Loop, Vec<Item>>,
    claimed: Claimed,
    blamed: FxHashSet<Inst>,
    unmodelled: Vec<Unmodelled>,
    work_left: usize,
}

/// A nest without a model. The nests inside it may have their own.
pub struct Unmodelled {
    pub nest: Loop,
    /// Why, and what a programmer could change.
    pub reason: &'static str,
}

/// Each model has a nest of at least two loops.
pub fn find(cx: &Context) -> Scops {
    let (nests, singles): (Vec<Loop>, _) =
        cx.loops().outermost().into_iter().partition(|l| !l.is_innermost());
    let mut survey = Survey::new(cx);
    nests.into_iter().for_each(|l| survey.add(l));
    if survey.loops.is_empty() {
        return Scops::default();
    }
    let is_promising = survey.loops.iter().any(|&l| !l.is_innermost() && survey.is_clear(l));
    singles.into_iter().filter(|_| is_promising).for_each(|l| survey.add(l));
    // A region may use what the regions before it compute, so those must be known by then.
    let mut loops = survey.loops.clone();
    if is_promising {
        let by_header: FxHashMap<_, _> = loops.iter().map(|&l| (l.header(), l)).collect();
        loops = cx
            .function()
            .reverse_post_order()
            .iter()
            .filter_map(|block| by_header.get(block).copied())
            .collect();
    } else {
        loops.retain(|l| !l.is_innermost());
    }
    let (ways, work_left) =
        (ways(&loops, &survey), limits::FUNCTION_WORK.0 + limits::FUNCTION_WORK.1 * loops.len());
    let mut finder = Finder {
        cx,
        survey,
        ways,
        claimed: Claimed::default(),
        blamed: FxHashSet::default(),
        unmodelled: Vec::new(),
        work_left,
    };
    let scops = loops.into_iter().filter_map(|l| finder.starting_at(l)).collect();
    Scops(scops, finder.unmodelled)
}

/// The one block from which a loop is entered, if a test could go at its end.
pub fn entry_of(l: Loop, loops: Loops) -> Option<Block> {
    let mut sources = l.header().predecessors().filter(|&from| !l.contains(from));
    sources.next().filter(|&entry| {
        sources.next().is_none()
            && loops.around(entry) == l.parent()
            && matches!(entry.terminator().op(), Op::Jump(_) | Op::Branch(..) | Op::Switch(_))
    })
}

/// Of the copies that unswitching has made of a nest, only the fullest leads on to the next loop.
fn ways(loops: &[Loop], survey: &Survey) -> FxHashMap<Loop, Vec<Item>> {
    let mut into: FxHashMap<_, (Loop, Vec<Item>)> = FxHashMap::default();
    for &l in loops.iter().filter(|&&l| survey.is_clear(l)) {
        let Some(way) = survey.way_on(l) else { continue };
        let next = way[way.len() - 1].first_block();
        if into
            .get(&next)
            .is_none_or(|best| survey.summaries[&best.0].loops < survey.summaries[&l].loops)
        {
            into.insert(next, (l, way));
        }
    }
    into.into_values().collect()
}

impl Finder<'_> {
    fn starting_at(&mut self, first: Loop) -> Option<Scop> {
        if self.claimed.contains(&first.header()) {
            return None;
        }
        let mut line = self.line(first);
        let declined = loop {
            let tried = match line {
                Ok(line) if line.loops().all(Loop::is_innermost) => return None,
                Ok(_) if self.survey.is_degenerate(first) => return None,
                Ok(line) => line,
                Err(declined) => break declined,
            };
            match self.attempt(&tried) {
                Ok(scop) if scop.statements.is_empty() => return None,
                Ok(scop) => {
                    // One such nest would keep the others from being optimised.
                    let awkward = first_awkward(&scop).map(|at| Why::Subscript.at(at));
                    if let Some(shorter) =
                        awkward.and_then(|awkward| shortened(tried.clone(), awkward))
                    {
                        line = Ok(shorter);
                        continue;
                    }
                    self.claimed.extend(tried.items.iter().flat_map(|item| item.blocks()));
                    self.cx.remark("Model", first, || scop.summary());
                    return Some(scop);
                }
                Err(declined) => line = shortened(tried, declined).ok_or(declined),
            }
        };
        if !first.is_innermost() && self.blamed.insert(declined.at) {
            let (name, text) = declined.why.remark();
            let mut place = crate::llvm::Place::from(declined.at);
            place.location = place.location.filter(|at| at.line() != 0).or(first.location());
            self.unmodelled.push(Unmodelled { nest: first, reason: text });
            self.cx.missed(name, place, || format!("loop nest not modelled: {text}"));
        }
        None
    }

    /// The longest run from a loop.
    fn line(&self, first: Loop) -> Result<Line> {
        let mut size = self.survey.summaries[&first];
        if let Some(obstacle) = size.obstacle {
            return Err(obstacle);
        }
        let entry = entry_of(first, self.cx.loops()).filter(|entry| !self.claimed.contains(entry));
        let entry = entry.ok_or(Why::Entry.at(first.header().terminator()))?;
        let (mut line, mut last) = (Line { entry, items: vec![Item::Loop(first)] }, first);
        while let Some(way) = self.ways.get(&last).filter(|_| line.loops().count() < limits::NESTS)
        {
            for &item in way {
                size.add(match item {
                    Item::Block(block) => self.survey.block(block),
                    Item::Loop(l) => self.survey.summaries[&l],
                });
            }
            let is_taken = |item: &Item| {
                item.first_block() == entry
                    || line.items.contains(item)
                    || self.claimed.contains(&item.first_block())
            };
            let Some(&Item::Loop(next)) =
                way.last().filter(|_| !size.is_too_large() && !way.iter().any(is_taken))
            else {
                break;
            };
            if self.is_optional(first, next) {
                break;
            }
            line.items.extend(way);
            last = next;
        }
        Ok(line)
    }

    /// Whether more than a small size may skip one loop on the way to another. The later one then
    /// needs a region of its own, or it would run as the old code whenever the first is skipped.
    fn is_optional(&self, first: Loop, next: Loop) -> bool {
        let dominators = self.cx.dominators();
        let fork = dominators.depth(dominators.common(first.header(), next.header()));
        let above = std::iter::successors(dominators.parent(first.header()), |&each| {
            dominators.parent(each)
        });
        above.take_while(|&block| dominators.depth(block) >= fork).take(limits::BLOCKS).any(
            |block| match block.terminator().op() {
                Op::Branch(test, ..) => !tests_a_size(test, 3),
                op => matches!(op, Op::Switch(_)),
            },
        )
    }

    fn attempt(&mut self, line: &Line) -> Result<Scop> {
        let (mut pinned, exhausted) =
            (Vec::new(), Why::TooComplex.at(line.items[0].first_block().terminator()));
        let mut unsafe_load = None;
        loop {
            let work = self.work_left.min(limits::WORK);
            if work == 0 {
                return Err(exhausted);
            }
            let flow = Flow::new(line.clone(), self.cx.loops());
            let mut numbers = Numbers::new(self.cx, flow, &pinned, &self.claimed, work);
            let built = build(&mut numbers);
            self.work_left -= work - numbers.prover.work_left();
            match built {
                _ if numbers.prover.work_left() == 0 => return Err(exhausted),
                // It may do as a value that is read where the old code reads it.
                Err(declined) if declined.why == Why::Hoist && pinned.len() < MOST_PINNED => {
                    pinned.push(declined.at);
                    unsafe_load.get_or_insert(declined);
                }
                _ => return built.map_err(|declined| unsafe_load.unwrap_or(declined)),
            }
        }
    }
}

/// Whether a condition looks like the guard of a loop, rather than a flag or a parity.
fn tests_a_size(test: Value, steps: usize) -> bool {
    match test.op() {
        Op::ICmp(predicate, left, _) => {
            !predicate.is_equality()
                || left.opcode() != Opcode::And && left.ty().is_int() && !left.has_one_use()
        }
        Op::Binary(..) | Op::Select(..) | Op::Freeze(_) if steps > 0 => {
            let mut parts = test.as_inst().into_iter().flat_map(|inst| inst.operands());
            parts.all(|part| part.is_constant() || tests_a_size(part, steps - 1))
        }
        _ => false,
    }
}

/// The run up to the loop that is to blame, or else its first half.
fn shortened(mut line: Line, declined: Declined) -> Option<Line> {
    let count = line.loops().count();
    let blamed = line.items.iter().position(|item| match *item {
        Item::Block(block) => block == declined.at.block(),
        Item::Loop(l) => l.contains(declined.at.block()),
    });
    let before = blamed.map_or(0, |at| {
        line.items[..at].iter().filter(|item| matches!(item, Item::Loop(_))).count()
    });
    let is_local = !matches!(declined.why, Why::TooLarge | Why::TooComplex);
    let kept = if is_local { before.max(1) } else { count / 2 };
    let last = line.loops().nth(kept.checked_sub(1)?).filter(|_| kept < count)?;
    line.items.truncate(line.items.iter().position(|item| *item == Item::Loop(last))? + 1);
    Some(line)
}

/// The first store of a statement with a quotient of counters or an unknown subscript.
fn first_awkward(scop: &Scop) -> Option<Inst> {
    let divides_counter = |var| match var {
        Var::Quotient(index) => {
            scop.quotients[index].dividend.vars().any(|var| !matches!(var, Var::Param(_)))
        }
        _ => false,
    };
    let is_awkward = |statement: &&Statement| {
        let subscripts = statement.accesses().flat_map(|access| &access.subscripts);
        statement.accesses().any(|access| access.indirect.is_some())
            || statement
                .domain
                .0
                .iter()
                .flatten()
                .chain(subscripts)
                .flat_map(Affine::vars)
                .any(divides_counter)
    };
    scop.statements.iter().filter(is_awkward).find_map(|statement| statement.write.source)
}
