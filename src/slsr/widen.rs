//! Computes `int` indices with a run-time stride at the width of an address, early on:
//!
//! ```text
//! p[sext((y + 1) * w + x + 1)]  =>  p[(sext(y) + 1) * sext(w) + sext(x) + 1]
//! ```
//!
//! LLVM's `reassociate` reorders a sum of three operands and drops its `nsw`. From then on the
//! index may wrap, so no pass can tell that `p[i + 1]` is next to `p[i]`. This runs before it,
//! while the flags still prove that both sides are equal.

use std::ffi::CStr;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::llvm::{Builder, Context, Flags, Inst, Loop, Op, Opcode, Preserved, Type, Value};
use crate::pass::{Declared, FunctionPass};

/// Enough for a subscript in four dimensions.
const MAX_OPERATIONS: usize = 24;

#[derive(Default)]
pub struct WidenIndices;

impl Declared for WidenIndices {
    const NAME: &CStr = c"rust-slsr-widen";
    const CLASS: &str = "RustSlsrWidenPass";
}

impl FunctionPass for WidenIndices {
    fn run(&self, cx: &Context) -> Preserved {
        let indices: Vec<Index> = cx
            .function()
            .instructions()
            .filter(|inst| inst.opcode() == Opcode::SExt)
            .filter_map(Index::read)
            .collect();
        // A GPU pays twice for wide arithmetic.
        if indices.is_empty() || cx.target().is_gpu() {
            return Preserved::ALL;
        }
        let mut sharers = FxHashMap::<Value, usize>::default();
        for &factor in indices.iter().flat_map(|index| &index.factors) {
            *sharers.entry(factor).or_default() += 1;
        }
        let pays = |index: &&Index| index.pays(cx, |factor| sharers[&factor] > 1);
        let chosen: Vec<&Index> = indices.iter().filter(pays).collect();
        for &&Index { extension, .. } in &chosen {
            cx.remark("WidenedIndex", extension, || {
                "computed an index at the width of an address, where it cannot wrap".into()
            });
        }
        let pairs: Vec<_> = chosen.iter().map(|index| (index.extension, index.emit())).collect();
        super::rewrite::replace(cx, &pairs);
        if pairs.is_empty() { Preserved::ALL } else { Preserved::CONTROL_FLOW }
    }
}

/// A sign-extended subscript that has a product of two variables, and a sum that LLVM may reorder.
struct Index {
    extension: Inst,
    /// The operands that are not looked into.
    leaves: SmallVec<[Value; 8]>,
    /// The leaves that are multiplied by a variable.
    factors: SmallVec<[Value; 4]>,
}

/// An operation that gives the same result at any greater width, unless it is poison.
fn exact_operation(value: Value) -> Option<(Opcode, Value, Value)> {
    let Op::Binary(opcode, left, right) = value.op() else { return None };
    let is_linear = matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Mul)
        || (opcode == Opcode::Shl && right.as_u64().is_some());
    (is_linear && value.as_inst()?.flags().contains(Flags::NSW)).then_some((opcode, left, right))
}

fn is_sum(value: Value) -> bool {
    matches!(exact_operation(value), Some((Opcode::Add | Opcode::Sub, ..)))
}

impl Index {
    fn read(extension: Inst) -> Option<Self> {
        let narrow = extension.operand(0);
        exact_operation(narrow)?;
        let (mut leaves, mut factors) = (SmallVec::new(), SmallVec::new());
        let (mut pending, mut operations) = (vec![narrow], 0);
        let (mut has_product, mut has_long_sum) = (false, false);
        while let Some(value) = pending.pop() {
            let Some((opcode, left, right)) = exact_operation(value) else {
                leaves.push(value);
                continue;
            };
            operations += 1;
            if operations > MAX_OPERATIONS {
                return None;
            }
            if opcode == Opcode::Mul && !left.is_constant() && !right.is_constant() {
                has_product = true;
                factors
                    .extend([left, right].into_iter().filter(|&it| exact_operation(it).is_none()));
            }
            has_long_sum |= is_sum(value) && (is_sum(left) || is_sum(right));
            pending.extend([left, right]);
        }
        let is_subscript = extension.ty().is_int()
            && narrow.has_one_use()
            && extension.users().all(|user| user.opcode() == Opcode::Gep);
        (has_product && has_long_sum && is_subscript).then_some(Self { extension, leaves, factors })
    }

    /// Wide code pays where the index has neighbours: in other iterations, or with its stride.
    fn pays(&self, cx: &Context, is_shared: impl Fn(Value) -> bool) -> bool {
        let is_native = self
            .extension
            .ty()
            .int_bits()
            .is_some_and(|bits| cx.layout().is_legal_int(bits.into()));
        let has_neighbour = self.factors.iter().any(|&factor| is_shared(factor));
        let Some(l) = cx.loops().around(self.extension.block()) else {
            return is_native && has_neighbour;
        };
        let is_counter = |leaf: &Value| leaf.as_phi().is_some_and(|phi| phi.block() == l.header());
        // A vectorised gather would handle only half as many wide indices at a time.
        let is_regular =
            self.leaves.iter().all(|leaf| is_counter(leaf) || looks_invariant(l, *leaf));
        is_native && is_regular && (has_neighbour || self.leaves.iter().any(is_counter))
    }

    fn emit(&self) -> Value {
        fn widen(b: &Builder, value: Value, ty: Type) -> Value {
            match exact_operation(value) {
                Some((opcode, left, right)) => {
                    b.binary_with(opcode, widen(b, left, ty), widen(b, right, ty), Flags::NSW)
                }
                None => b.cast(Opcode::SExt, value, ty),
            }
        }
        widen(&Builder::before(self.extension), self.extension.operand(0), self.extension.ty())
    }
}

/// Also true of a field that the loop loads, because LICM has yet to run.
fn looks_invariant(l: Loop, value: Value) -> bool {
    let is_fixed = |pointer: Value| match pointer.as_gep() {
        Some(gep) => gep.operands().all(|operand| l.is_invariant(operand)),
        None => l.is_invariant(pointer),
    };
    l.is_invariant(value) || matches!(value.op(), Op::Load(load) if is_fixed(load.pointer()))
}
