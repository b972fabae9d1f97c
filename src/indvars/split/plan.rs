//! Walks the body as a stretch would, and decides whether what is left of it can be vectorised.

use super::Shortest;
use super::guess::Wish;
use super::model::{Event, Form, Model, cursor_step};
use crate::indvars::divide::Division;
use crate::indvars::growth::{self, Length};
use crate::indvars::shape::Shape;
use crate::llvm::{Block, Context, Inst, Op, Opcode, Phi, Value};

/// Each cursor that turns out to be none costs another walk.
const MOST_CURSORS: usize = 6;
const MOST_EVENTS: usize = 48;
/// In elements. Beyond it, a vector access is a gather, which is no faster than the scalars.
const WIDEST_STRIDE: u64 = 4;

pub struct Plan<'a> {
    pub model: Model<'a>,
    /// The branches with a guessed result.
    pub decided: Vec<(Inst, bool)>,
    /// The instructions that only prepare the next iteration. The last iteration of a stretch
    /// does not need them, so they are computed again after it, and their events may fall in it.
    pub tail: Vec<Inst>,
    pub length: Length,
}

#[derive(Clone, Copy)]
pub enum Refusal {
    Exit,
    Control,
    Effect,
    Address,
    Carried,
    Short,
    Large,
}

impl Refusal {
    pub fn text(self) -> &'static str {
        match self {
            Refusal::Exit => "where it ends is unknown when it starts",
            Refusal::Control => "its branches could not be vectorised",
            Refusal::Effect => "it has a call or an access that could not be vectorised",
            Refusal::Address => "an address would still be irregular or far from the one before",
            Refusal::Carried => "each iteration would still wait for the one before",
            Refusal::Short => "it is too short",
            Refusal::Large => "its copies would be too large",
        }
    }
}

impl<'a> Plan<'a> {
    /// There is no refusal for a loop in which nothing calls for a split.
    pub fn of(cx: &Context, shape: &'a Shape, shortest: Shortest) -> Result<Self, Option<Refusal>> {
        if shape.counters.is_empty() || !shape.l.is_simplified() {
            return Err(None);
        }
        let layout = cx.layout();
        let as_cursor =
            |phi: Phi| Some((phi, cursor_step(phi.value_from(shape.latch)?, phi, layout, 0)?));
        let others = shape.header.phis().filter(|phi| shape.counter(phi.value()).is_none());
        let mut cursors: Vec<_> = others.filter_map(as_cursor).take(MOST_CURSORS).collect();
        loop {
            let model = Model::new(shape, layout, shortest, &cursors);
            let mut plan =
                Plan { model, decided: Vec::new(), tail: Vec::new(), length: Length::Unknown };
            let walked = plan.walk();
            match cursors.iter().position(|&(phi, _)| plan.model.close(phi).is_none()) {
                Some(index) => _ = cursors.remove(index),
                None => return plan.judge(cx, walked),
            }
        }
    }

    /// Whether the loop goes on with another stretch after an event.
    pub fn repeats(&self) -> bool {
        self.model.events.iter().any(|(_, event)| event.is_edge())
    }

    /// Whether some iterations between stretches need the loop's own code.
    pub fn has_detours(&self) -> bool {
        let is_guess = |(at, event): &(Inst, Event)| {
            matches!(event, Event::Holds(_)) && !self.tail.contains(at)
        };
        self.model.events.iter().any(is_guess)
    }

    /// Visits each block that a stretch can reach, after all that lead to it.
    fn walk(&mut self) -> Result<(), Refusal> {
        let Shape { l, header, .. } = *self.model.shape;
        let (mut ready, mut arrivals, mut visited) = (vec![header], Vec::new(), 0);
        while let Some(block) = ready.pop() {
            visited += 1;
            let is_live =
                block == header || self.model.live_edges.iter().any(|&(_, to)| to == block);
            if is_live {
                block.instructions().try_for_each(|inst| self.visit(inst))?;
            }
            for next in block.successors().filter(|&next| next != header && l.contains(next)) {
                arrivals.push(next);
                if arrivals.iter().filter(|&&each| each == next).count()
                    == next.predecessors().count()
                {
                    ready.push(next);
                }
            }
        }
        if visited == l.blocks().len() { Ok(()) } else { Err(Refusal::Control) }
    }

    fn visit(&mut self, inst: Inst) -> Result<(), Refusal> {
        match inst.op() {
            Op::Load(access) | Op::Store(access) => {
                if !access.is_simple() || !access.accessed_type().can_be_lane() {
                    return Err(Refusal::Effect);
                }
                let step = self.model.step(access.pointer()).ok_or(Refusal::Address)?;
                let size = self.model.layout.alloc_size(access.accessed_type()).unwrap_or(0);
                if step.unsigned_abs() > WIDEST_STRIDE * size {
                    return Err(Refusal::Address);
                }
            }
            Op::Branch(condition, on_true, on_false) if condition.as_u64().is_some() => {
                let next = if condition.is_zero() { on_false } else { on_true };
                if !self.model.shape.l.contains(next) {
                    return Err(Refusal::Exit);
                }
                self.follow(inst, next);
            }
            Op::Branch(condition, on_true, on_false) => {
                return self.visit_branch(inst, condition, on_true, on_false);
            }
            Op::Jump(next) => self.follow(inst, next),
            Op::Call(call) => {
                let is_note =
                    |name| ["llvm.assume", "llvm.experimental.noalias.scope.decl"].contains(&name);
                if !call.intrinsic().is_some_and(|name| is_note(name) || inst.is_speculatable()) {
                    return Err(Refusal::Effect);
                }
            }
            _ if inst.opcode().is_terminator() => return Err(Refusal::Control),
            _ if inst.has_side_effects() || inst.ty().is_vector() => return Err(Refusal::Effect),
            _ if Division::of(inst).is_some_and(|each| !each.divisor().is_constant()) => {
                self.model.step(*inst);
            }
            _ => {}
        }
        Ok(())
    }

    fn follow(&mut self, branch: Inst, to: Block) {
        if to != self.model.shape.header {
            self.model.live_edges.push((branch.block(), to));
        }
    }

    fn visit_branch(
        &mut self,
        branch: Inst,
        condition: Value,
        on_true: Block,
        on_false: Block,
    ) -> Result<(), Refusal> {
        let l = self.model.shape.l;
        let skips_to = |from: Block, to| {
            from.successors().any(|next| next == to)
                || !from.successors().all(|next| l.contains(next))
        };
        let wish = match (l.contains(on_true), l.contains(on_false)) {
            (true, true) if skips_to(on_true, on_false) => Wish::Prefers(true),
            (true, true) if skips_to(on_false, on_true) => Wish::Prefers(false),
            (true, true) => Wish::None,
            (stays_if, _) => Wish::Stays(stays_if),
        };
        match (self.model.guess(branch, condition, wish), wish) {
            (truth, Wish::Stays(stays_if)) if truth != Some(stays_if) => return Err(Refusal::Exit),
            (Some(truth), _) => {
                self.decided.push((branch, truth));
                self.follow(branch, if truth { on_true } else { on_false });
            }
            (None, _) => [on_true, on_false].into_iter().for_each(|to| self.follow(branch, to)),
        }
        Ok(())
    }

    fn judge(mut self, cx: &Context, walked: Result<(), Refusal>) -> Result<Self, Option<Refusal>> {
        let Shape { l, header, latch, .. } = *self.model.shape;
        let repeats = self.repeats();
        let checks_a_counter = |&(at, event): &(Inst, Event)| match event {
            Event::Stays(test) => {
                at.users().any(|user| user.block() != latch || user.opcode() != Opcode::Br)
                    && self.model.known_step(test.left) != self.model.known_step(test.right)
            }
            _ => false,
        };
        let has_checks = self.decided.iter().any(|(branch, _)| branch.block() != latch);
        if !(repeats || (has_checks && self.model.events.iter().any(checks_a_counter))) {
            return Err(None);
        }
        walked?;
        let leaves_at_latch = latch.successors().any(|next| !l.contains(next));
        if !leaves_at_latch || self.decided.last().is_none_or(|(branch, _)| branch.block() != latch)
        {
            return Err(Some(Refusal::Exit));
        }
        if !header.phis().all(|phi| self.can_carry(phi)) {
            return Err(Some(Refusal::Carried));
        }
        for counter in &self.model.shape.counters {
            self.model.step(*counter.next);
        }
        self.find_tail();
        // LLVM vectorises a loop by itself if it can count its exits and mask its branches.
        if (!repeats || self.only_saves_masks(cx)) && cx.evolution().back_edges(l).is_some() {
            return Err(None);
        }

        let fewest = u64::from(self.model.shortest.0).saturating_sub(1);
        self.length = Length::of(cx, l, cx.evolution().most_exit_count(l, latch), fewest);
        if matches!(self.length, Length::Short) {
            return Err(Some(Refusal::Short));
        }

        let copies = 1 + usize::from(self.has_detours());
        if self.model.events.len() > MOST_EVENTS || !growth::pay_for_copies(cx, l, copies) {
            return Err(Some(Refusal::Large));
        }
        Ok(self)
    }

    /// Whether its only edges are branches, around accesses that the target can mask.
    fn only_saves_masks(&self, cx: &Context) -> bool {
        let Shape { l, latch, .. } = *self.model.shape;
        let is_for_branch = |&(at, event): &(Inst, Event)| match event {
            Event::Holds(_) => {
                at.users().all(|user| user.opcode() == Opcode::Br || user.ty() == at.ty())
                    && at.opcode() == Opcode::ICmp
            }

            _ => !event.is_edge(),
        };
        let can_mask = |inst: Inst| match inst.op() {
            Op::Load(access) | Op::Store(access) => {
                cx.dominators().dominates(inst.block(), latch) || cx.target().masks(access)
            }
            _ => !inst.has_side_effects(),
        };
        self.model.events.iter().all(is_for_branch)
            && !self.model.nodes.iter().any(|node| matches!(node.form, Form::Same(_)))
            && l.blocks().into_iter().flat_map(Block::instructions).all(can_mask)
    }

    /// Whether a vector loop could have this header phi: a counter, an earlier iteration's load,
    /// or a reduction.
    fn can_carry(&self, phi: Phi) -> bool {
        let shape = self.model.shape;
        if self.model.node(phi.value()).is_some() || shape.counter(phi.value()).is_some() {
            return true;
        }
        let Some(next) = phi.value_from(shape.latch) else { return false };
        if next.opcode() == Opcode::Load
            || next.as_phi().is_some_and(|next| next.block() == shape.header)
        {
            return true;
        }
        let (mut members, mut visited, mut kind) = (vec![*phi], 0, None);
        while let Some(&member) = members.get(visited) {
            visited += 1;
            for user in member.users().filter(|user| shape.l.contains(user.block())) {
                if !matches!(user.opcode(), Opcode::Phi | Opcode::Select) {
                    match reduction_kind(user) {
                        Some(new) if *kind.get_or_insert(new) == new => {}
                        _ => return false,
                    }
                }
                if !members.contains(&user) {
                    members.push(user);
                }
            }
        }
        true
    }

    fn find_tail(&mut self) {
        let Shape { l, header, latch, .. } = *self.model.shape;
        self.tail.push(latch.terminator());
        for node in self.model.nodes.iter().rev() {
            let is_later = |user: Inst| {
                !l.contains(user.block())
                    || self.tail.contains(&user)
                    || (user.opcode() == Opcode::Phi && user.block() == header)
            };
            let is_phi = node.inst.opcode() == Opcode::Phi;
            if node.form == Form::Cursor || (!is_phi && node.inst.users().all(is_later)) {
                self.tail.push(node.inst);
            }
        }
    }
}

/// What a step of a reduction does, if its steps may be reordered.
fn reduction_kind(inst: Inst) -> Option<&'static str> {
    match inst.op() {
        Op::Binary(Opcode::Add | Opcode::Sub, ..) => Some("add"),
        Op::Binary(Opcode::FAdd | Opcode::FSub, ..) if inst.allows_reassociation() => Some("add"),
        Op::Binary(opcode @ (Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor), ..) => {
            Some(opcode.name())
        }
        Op::Call(call) => match call.intrinsic()? {
            "llvm.fmuladd" if inst.allows_reassociation() => Some("add"),
            name => (name.ends_with("min") || name.ends_with("max")).then_some(name),
        },
        _ => None,
    }
}
