//! The changes that one run makes, and the repairs that they call for.

use rustc_hash::FxHashSet;

use crate::llvm::{Block, Context, Inst, Loop, Opcode, Place, Value};

/// None of these changes adds or removes a block or an edge.
pub struct Edits<'a> {
    pub cx: &'a Context,
    l: Loop,
    changed: bool,
    has_news: bool,
    /// Values that have lost a use.
    loose: Vec<Value>,
    /// The outermost loop whose exit tests have changed.
    stale: Option<Loop>,
}

impl<'a> Edits<'a> {
    pub fn new(cx: &'a Context, l: Loop) -> Self {
        Edits { cx, l, changed: false, has_news: false, loose: Vec::new(), stale: None }
    }

    /// Every rewrite must be reported.
    pub fn report(&mut self, name: &str, at: impl Into<Place>, text: &str) {
        (self.changed, self.has_news) = (true, true);
        self.cx.remark(name, at, || text.into());
    }

    pub fn replace(&mut self, old: Inst, new: Value) {
        let branches = old.users().filter(|user| user.opcode() == Opcode::Br);
        branches.for_each(|branch| self.outdate_exit(branch));
        self.loose.push(new);
        old.replace_all_uses_with(new);
        self.erase(old);
    }

    /// For an instruction whose users go too.
    pub fn erase(&mut self, inst: Inst) {
        if !inst.is_erased() {
            self.loose.extend(inst.operands());
            self.cx.erase(inst);
        }
    }

    pub fn set_operand(&mut self, user: Inst, index: usize, new: Value) {
        self.loose.push(user.operand(index));
        user.set_operand(index, new);
        self.cx.evolution().forget_value(*user);
    }

    pub fn set_condition(&mut self, branch: Inst, condition: Value) {
        self.set_operand(branch, 0, condition);
        self.outdate_exit(branch);
    }

    /// Whether LCSSA form lets `block` use the value directly.
    pub fn keeps_loops_closed(&self, value: Value, block: Block) -> bool {
        let home = value.as_inst().and_then(|inst| self.cx.loops().around(inst.block()));
        home.is_none_or(|home| home.contains(block))
    }

    /// Notes that a branch has a new condition, so that trip counts may be better known.
    fn outdate_exit(&mut self, branch: Inst) {
        let block = branch.block();
        let around = self.stale.unwrap_or(self.l).outwards();
        let left = around
            .take_while(|l| l.contains(block) && block.successors().any(|to| !l.contains(to)));
        self.stale = left.last().or(self.stale);
    }

    /// Notes that the loop has new counters.
    pub fn outdate_counters(&mut self) {
        self.stale.get_or_insert(self.l);
    }

    /// Whether there has been a rewrite since the last call.
    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_news)
    }

    /// Erases what the changes so far have left unused.
    pub fn sweep(&mut self) {
        self.cx.erase_if_dead(self.loose.drain(..));
    }

    /// Makes ScalarEvolution look at the changed loops afresh.
    pub fn refresh_evolution(&mut self) {
        if let Some(l) = self.stale.take() {
            self.cx.evolution().forget_loop(l);
        }
    }

    /// Says whether anything changed.
    pub fn finish(mut self) -> bool {
        self.sweep();
        self.refresh_evolution();
        self.changed
    }
}

/// What a walk over users does with one of them.
pub enum Visit {
    Follow,
    Skip,
    GiveUp,
}

/// `root` and the users that `visit` follows from it, each before its own users but for cycles.
/// `None` if there are more than `limit`.
pub fn dependents(
    root: Inst,
    limit: usize,
    mut visit: impl FnMut(Inst) -> Visit,
) -> Option<Vec<Inst>> {
    let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
    let mut stack = vec![(root, root.users())];
    while let Some((inst, users)) = stack.last_mut() {
        let Some(user) = users.next() else {
            order.push(*inst);
            stack.pop();
            continue;
        };
        if user != root && !seen.contains(&user) {
            match visit(user) {
                Visit::Skip => {}
                Visit::Follow if seen.len() < limit => {
                    seen.insert(user);
                    stack.push((user, user.users()));
                }
                _ => return None,
            }
        }
    }
    order.reverse();
    Some(order)
}
