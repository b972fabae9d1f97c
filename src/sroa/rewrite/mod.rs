//! Carrying out the plans of one round, in one walk down the dominator tree.

mod access;
mod object;
mod relay;
mod transfer;

use std::cell::LazyCell;
use std::ops::Deref;

use rustc_hash::{FxHashMap, FxHashSet};

use self::object::{Home, Object};
use self::relay::Sources;
use self::transfer::Site;
use super::plan::{Outcome, Plan};
use crate::llvm::{Alloca, Block, Builder, Context, Inst, Layout, Value};
use crate::slots::{Kind, Splicer, Touch};
use crate::ssa::Ssa;

struct Rewriter<'a> {
    cx: &'a Context,
    b: &'a Builder,
    layout: Layout,
    ssa: &'a mut Ssa,
    /// The instruction that is being rewritten, and its block.
    origin: Inst,
    block: Block,
    /// Values that may have turned out to be needless.
    spare: Vec<Value>,
    /// What the integers that were put together from several pieces consist of.
    joined: FxHashMap<Value, Vec<(u64, Value)>>,
    /// For a vector, the shorter vectors that were last put into it.
    tiles: FxHashMap<Value, Vec<(u64, Value)>>,
    sources: Sources,
    /// The stores of integers that are among this round's touches.
    stores: &'a dyn Deref<Target = FxHashSet<Inst>>,
    /// The tests that stand for the `!nonnull` of loads that are gone.
    non_null: Vec<Inst>,
}

/// Gives the objects that are in memory afterwards.
pub fn all(cx: &Context, ssa: &mut Ssa, plans: Vec<Plan>) -> Vec<Alloca> {
    let origin = cx.function().entry().terminator();
    let b = &Builder::before(origin);
    let mut events = Vec::with_capacity(plans.iter().map(|plan| plan.slot.touches.len()).sum());
    let mut objects = Vec::with_capacity(plans.len());
    for (index, plan) in (0u32..).zip(plans) {
        let object = Object::new(cx, b, ssa, plan);
        for (at, touch) in (0u32..).zip(&object.slot.touches) {
            if !object.leave_in_memory(cx, b, touch) {
                events.push((touch.inst, touch.block, (index, at)));
            }
        }
        objects.push(object);
    }
    let events = ssa.in_order(&events);
    let stores = LazyCell::new(|| {
        let touches = objects.iter().flat_map(|object| &object.slot.touches);
        let stores = touches.filter(|touch| matches!(touch.kind, Kind::Store(ty) if ty.is_int()));
        stores.map(|touch| touch.inst).collect::<FxHashSet<_>>()
    });
    let mut rewriter = Rewriter {
        cx,
        b,
        layout: cx.layout(),
        ssa,
        origin,
        block: origin.block(),
        spare: vec![],
        joined: FxHashMap::default(),
        tiles: FxHashMap::default(),
        sources: Sources::new(&objects),
        stores: &stores,
        non_null: vec![],
    };
    // A copy may have a touch on each side.
    for touches in events.chunk_by(|one, next| one.0 == next.0) {
        let (mut main, mut source) = (None, None);
        for &(_, _, (object, touch)) in touches {
            let object = &objects[object as usize];
            let touch = &object.slot.touches[touch as usize];
            *if touch.kind == Kind::CopyOut { &mut source } else { &mut main } =
                Some((object, touch));
        }
        (rewriter.origin, rewriter.block, _) = touches[0];
        rewriter.rewrite(main, source);
    }
    let Rewriter { spare, non_null, .. } = rewriter;
    finish(cx, ssa, objects, spare, non_null)
}

type Side<'a> = Option<(&'a Object, &'a Touch)>;

impl<'a> Rewriter<'a> {
    fn splicer(&self) -> Splicer<'a> {
        Splicer { b: self.b, layout: self.layout }
    }

    fn rewrite(&mut self, main: Side, source: Side) {
        let inst = self.origin;
        match main {
            Some((object, touch)) if touch.is_marker() => return self.mark(object, touch),
            Some((object, touch)) if object.outcome == Outcome::Scalar => {
                return self.access_scalar(object, touch);
            }
            _ => self.b.move_before(inst),
        }
        match main {
            Some((object, touch @ Touch { kind: Kind::Load(_), .. })) => {
                return self.load(Site::of(object, touch));
            }
            Some((object, touch @ Touch { kind: Kind::Store(_), .. })) => {
                self.store(Site::of(object, touch));
            }
            Some((object, touch @ Touch { kind: Kind::Fill, size: Some(size), .. })) => {
                self.fill(Site::of(object, touch), *size);
            }
            _ => {
                let size = main.or(source).and_then(|(_, touch)| touch.size);
                let [to, from] = [(main, 0), (source, 1)].map(|(side, operand)| match side {
                    Some((object, touch)) => Site::of(object, touch),
                    None => Site::argument(inst, operand),
                });
                self.copy(to, from, size.expect("a copy of unknown length is pinned"));
                self.spare.extend(inst.operands().take(2));
            }
        }
        if main.is_none_or(|(object, _)| object.outcome != Outcome::Mirrored) {
            self.cx.erase(inst);
        }
    }

    /// A new lifetime starts with no value, so none is carried around a loop.
    fn mark(&mut self, object: &Object, touch: &Touch) {
        let starts = touch.kind == Kind::LifetimeStart;
        for cell in &object.cells {
            match cell.home {
                Home::Register { variable, ty, .. } if starts => {
                    self.ssa.write(variable, self.block, ty.undef());
                }
                Home::Register { .. } => {}
                Home::Memory(alloca) => {
                    self.b.move_before(touch.inst);
                    self.b
                        .copy_with(touch.inst, [alloca.value()])
                        .as_call()
                        .inspect(|marker| marker.reset_argument(0, 1));
                }
            }
        }
    }
}

fn finish(
    cx: &Context,
    ssa: &mut Ssa,
    objects: Vec<Object>,
    mut spare: Vec<Value>,
    non_null: Vec<Inst>,
) -> Vec<Alloca> {
    let phis = ssa.finish(cx);
    if !phis.is_empty() {
        let cells =
            objects.iter().flat_map(|object| object.cells.iter().map(move |cell| (object, cell)));
        let owners: Vec<_> = cells.filter(|(_, cell)| cell.is_register()).collect();
        for (variable, phi) in phis {
            let (object, cell) = owners[variable.index()];
            object.name(phi.value(), cell.bytes.start);
            object.variables.merge(&cell.bytes, phi);
            if object.outcome != Outcome::Scalar {
                spare.push(phi.value());
            }
        }
    }
    // Only now are the phis whole enough to be asked about.
    for test in non_null {
        if test.operand(0).is_never_null(cx.layout()) {
            cx.erase(test);
        } else {
            cx.assume(&Builder::before(test.next().expect("it is no terminator")), *test);
        }
    }
    let mut remaining = vec![];
    objects.into_iter().for_each(|object| object.finish(cx, &mut remaining));
    cx.erase_if_dead(spare);
    remaining
}
