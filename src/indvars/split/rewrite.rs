//! Builds the loops that run a plan.
//!
//! ```text
//! guard:     if (the loop or a period is short) goto original
//! dispatch:  if (a guess is wrong) { if (only briefly) goto detour; else goto original }
//!            if (a check would fail) goto original
//! stretch:   for (k = 0; k <= last; k++) the body, with no events
//!            if (the loop is done) goto exit; else goto dispatch
//! detour:    the body as it was, while the guess is wrong; goto dispatch
//! original:  the loop as it was, for all that remains
//! ```
//!
//! If the only events are checks, there is one stretch, and the original takes over from it.

use rustc_hash::FxHashMap;

use super::model::Form;
use super::plan::Plan;
use super::stretch::{Outlook, Stretch, combine};
use crate::indvars::growth::Role;
use crate::indvars::shape::Shape;
use crate::llvm::{
    Block, Builder, Context, Flags, Inst, Loop, LoopCopy, Op, Opcode, Phi, Predicate, Value,
};

/// A detour is brief if it takes no more than this many iterations, or a quarter of what remains.
const BRIEF: u32 = 8;

/// A block with a phi for each of the loop's header phis.
struct Junction {
    block: Block,
    phis: Vec<Phi>,
}

impl Junction {
    fn at(block: Block, originals: &[Phi]) -> Junction {
        let phis = originals.iter().map(|phi| block.add_phi(phi.ty(), 3)).collect();
        Junction { block, phis }
    }

    fn join(&self, from: Block, values: impl IntoIterator<Item = Value>) {
        self.phis.iter().zip(values).for_each(|(phi, value)| phi.add_incoming(value, from));
    }

    fn values(&self) -> impl Iterator<Item = Value> {
        self.phis.iter().map(|phi| phi.value())
    }
}

struct Site<'a> {
    cx: &'a Context,
    plan: &'a Plan<'a>,
    shape: &'a Shape,
    phis: Vec<Phi>,
    /// The loop that holds the new blocks.
    around: Option<Loop>,
    /// Where the original starts.
    original: Junction,
}

pub fn apply(cx: &Context, plan: &Plan) {
    let shape = plan.model.shape;
    let (l, guard) = (shape.l, shape.preheader);
    let is_long = plan.length.test(cx, guard);
    let phis: Vec<_> = shape.header.phis().collect();
    let starts: Vec<_> = phis.iter().map(|phi| phi.operand(index_of(*phi, guard))).collect();
    let original = Junction::at(cx.split_block(guard.terminator()), &phis);
    original.join(guard, starts.iter().copied());
    let outer = plan.repeats().then(|| cx.loops().new_loop(l.parent()));
    let site = Site { cx, plan, shape, phis, around: outer.or(l.parent()), original };

    let entry = site.new_block("split", l.parent());
    let dispatch = Junction::at(site.new_block("dispatch", site.around), &site.phis);
    site.builder(entry).jump(dispatch.block);
    dispatch.join(entry, starts.iter().copied());
    let again = outer.map(|_| Junction::at(site.new_block("dispatch.again", outer), &site.phis));
    if let Some(again) = &again {
        site.builder(again.block).jump(dispatch.block);
        dispatch.join(again.block, again.values());
    }
    let next = again.as_ref().unwrap_or(&site.original);

    let place = site.builder(dispatch.block).unreachable();
    let state: Vec<_> = site.phis.iter().copied().zip(dispatch.values()).collect();
    let mut stretch = Stretch::new(cx, plan, guard.terminator(), place, &state);
    let periods_are_long = stretch.periods_are_long();
    let outlook = stretch.outlook();
    let fast = site.build_stretch(&mut stretch, outlook.last, next);
    let can_start = stretch.both(outlook.guesses_hold, outlook.checks_pass);
    cx.erase(place);
    match can_start {
        Some(can_start) => {
            let otherwise = site.build_alternatives(&outlook, &dispatch, next);
            site.builder(dispatch.block).branch(can_start, fast.preheader, otherwise)
        }
        None => site.builder(dispatch.block).jump(fast.preheader),
    };

    for ((phi, start), resumed) in site.phis.iter().zip(starts).zip(&site.original.phis) {
        if resumed.incoming().len() > 1 {
            phi.set_operand(index_of(*phi, site.original.block), resumed.value());
        } else {
            cx.replace(**resumed, start);
        }
    }
    Role::Fallback.give_to(l);
    outer.into_iter().for_each(|outer| Role::Short.give_to(outer));
    let builder = Builder::before(guard.terminator());
    let pays = combine(is_long, periods_are_long, |one, other| builder.and(one, other));
    cx.enter_version(
        l,
        guard,
        pays.unwrap_or(cx.types().bool().int(1)),
        entry,
        outer.unwrap_or(fast.l),
    );
}

fn index_of(phi: Phi, from: Block) -> usize {
    phi.incoming().position(|(_, block)| block == from).expect("a phi has an input for each edge")
}

impl Site<'_> {
    fn new_block(&self, name: &str, within: Option<Loop>) -> Block {
        let block = self.original.block.new_block_before(name);
        self.cx.loops().add_block(within, block);
        block
    }

    fn builder(&self, block: Block) -> Builder {
        let builder = Builder::at_end(block);
        builder.set_location(self.shape.latch.terminator().location());
        builder
    }

    /// Copies the loop, to start from `state`.
    fn copy(&self, name: &str, state: impl IntoIterator<Item = Value>) -> LoopCopy {
        let copy = self.cx.copy_loop(self.shape.l, self.around, name);
        for (phi, value) in copy.l.header().phis().zip(state) {
            phi.set_operand(index_of(phi, copy.preheader), value);
        }
        copy
    }

    fn nexts(&self) -> impl Iterator<Item = Value> {
        self.phis.iter().map(|phi| phi.operand(index_of(*phi, self.shape.latch)))
    }

    fn build_stretch(
        &self,
        stretch: &mut Stretch,
        last: Option<Value>,
        next: &Junction,
    ) -> LoopCopy {
        let (cx, model, count) = (self.cx, &self.plan.model, stretch.count);
        let last = last.unwrap_or(count.int(-1));
        let state: Vec<_> = self.phis.iter().map(|phi| stretch.first(phi.value())).collect();
        let fast = self.copy("stretch", state);
        let (header, old_branch) = (fast.l.header(), fast.inst(self.shape.latch.terminator()));
        for (inside, outside) in self.shape.l.exit_edges() {
            if inside != self.shape.latch {
                fast.join_exit(inside, outside);
            }
        }
        for &(branch, truth) in &self.plan.decided {
            fast.inst(branch).set_operand(0, cx.types().bool().int(truth));
        }

        let after = self.new_block("stretch.after", self.around);
        self.finish_stretch(
            Finish {
                stretch,
                fast: &fast,
                last,
                builder: self.builder(after),
                lasts: FxHashMap::default(),
            },
            next,
        );

        let k = header.add_phi(count, 2);
        k.set_name("k");
        let builder = Builder::before(old_branch);
        k.add_incoming(count.zero(), fast.preheader);
        k.add_incoming(
            builder.binary_with(Opcode::Add, k.value(), count.int(1), Flags::NUW),
            old_branch.block(),
        );
        let is_done = builder.compare(Predicate::Eq, k.value(), last);
        builder.branch(is_done, after, header).copy_metadata(old_branch, "llvm.loop");
        cx.erase(old_branch);

        let top = header.first_insertion_point().expect("a header that can be copied is no pad");
        let mut replaced = Vec::new();
        for node in
            model.nodes.iter().filter(|node| !matches!(node.form, Form::Counter | Form::Plain))
        {
            let (builder, copy) = (Builder::before(top), fast.inst(node.inst));
            builder.set_location(node.inst.location().or(top.location()));
            copy.replace_all_uses_with(stretch.at(&builder, *node.inst, k.value()));
            replaced.push(copy);
        }
        replaced.into_iter().for_each(|copy| cx.erase(copy));
        Role::Long.give_to(fast.l);
        fast
    }

    /// Does what the latch would have done in the stretch's last iteration.
    fn finish_stretch(&self, mut finish: Finish, next: &Junction) {
        let Shape { l, latch, .. } = *self.shape;
        let Op::Branch(condition, on_true, on_false) = latch.terminator().op() else {
            unreachable!("a planned loop leaves at its latch")
        };
        let after = finish.builder.block();
        next.join(after, self.nexts().map(|value| finish.value(self.plan, value)));
        let (exit, targets) = if l.contains(on_true) {
            (on_false, (next.block, on_false))
        } else {
            (on_true, (on_true, next.block))
        };
        for phi in exit.phis() {
            phi.add_incoming(finish.value(self.plan, phi.operand(index_of(phi, latch))), after);
        }
        let condition = finish.value(self.plan, condition);
        finish.builder.branch(condition, targets.0, targets.1);
    }

    /// Gives the block to go to when no stretch can start.
    fn build_alternatives(&self, outlook: &Outlook, dispatch: &Junction, next: &Junction) -> Block {
        let (Some(guesses_hold), Some(length)) = (outlook.guesses_hold, outlook.detour) else {
            self.original.join(dispatch.block, dispatch.values());
            return self.original.block;
        };
        let choice = self.new_block("dispatch.detour", self.around);
        let (builder, count) = (self.builder(choice), length.ty());
        let remaining = outlook.remaining.unwrap_or(count.int(-1));
        let length = builder.unsigned_min(length, remaining);
        let brief = builder
            .unsigned_max(builder.binary(Opcode::LShr, remaining, count.int(2)), count.int(BRIEF));
        let is_brief =
            builder.and(builder.not(guesses_hold), builder.compare(Predicate::Ule, length, brief));
        builder.branch(is_brief, self.build_detour(length, dispatch, next), self.original.block);
        self.original.join(choice, dispatch.values());
        choice
    }

    /// Copies the loop, to run `length + 1` iterations at most. Gives its preheader.
    fn build_detour(&self, length: Value, dispatch: &Junction, next: &Junction) -> Block {
        let detour = self.copy("detour", dispatch.values());
        for (inside, outside) in self.shape.l.exit_edges() {
            detour.join_exit(inside, outside);
        }
        let (header, branch) = (detour.l.header(), detour.inst(self.shape.latch.terminator()));
        let latch = self.new_block("detour.count", Some(detour.l));
        let back_edge = branch.block().successors().position(|to| to == header);
        branch.block().set_successor(back_edge.expect("a latch has a back edge"), latch);
        branch.drop_metadata("llvm.loop");
        header.phis().for_each(|phi| phi.set_incoming_block(index_of(phi, branch.block()), latch));

        let (left, builder, count) =
            (header.add_phi(length.ty(), 2), self.builder(latch), length.ty());
        left.add_incoming(length, detour.preheader);
        left.add_incoming(builder.sub(left.value(), count.int(1)), latch);
        builder.branch(
            builder.compare(Predicate::Eq, left.value(), count.zero()),
            next.block,
            header,
        );
        next.join(latch, self.nexts().map(|value| detour.value(value)));
        Role::Short.give_to(detour.l);
        detour.preheader
    }
}

/// The values of a stretch's last iteration, as computed after it.
struct Finish<'a, 'b> {
    stretch: &'a mut Stretch<'b>,
    fast: &'a LoopCopy,
    last: Value,
    builder: Builder,
    lasts: FxHashMap<Value, Value>,
}

impl Finish<'_, '_> {
    fn value(&mut self, plan: &Plan, original: Value) -> Value {
        if let Some(&known) = self.lasts.get(&original) {
            return known;
        }
        let is_tail = |inst: &Inst| inst.opcode() != Opcode::Phi && plan.tail.contains(inst);
        let value = if let Some(inst) = original.as_inst().filter(is_tail) {
            let operands: Vec<_> = inst.operands().map(|each| self.value(plan, each)).collect();
            *self.builder.copy_with(inst, operands)
        } else if plan.model.node(original).is_some() {
            self.stretch.at(&self.builder, original, self.last)
        } else {
            self.fast.value(original)
        };
        self.lasts.insert(original, value);
        value
    }
}
