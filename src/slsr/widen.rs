//! Computes `int` indices with a run-time stride at the width of an address, early on:
//!
//! ```text
//! p[sext((y + 1) * w + x + 1)]  =>  p[(sext(y) + 1) * sext(w) + sext(x) + 1]
//! ```
//!
//! LLVM's `reassociate` reorders a sum of three operands and drops its `nsw`. From then on the
//! index may wrap, so no pass can tell that `p[i + 1]` is next to `p[i]`. This runs before it,
//! while the flags still prove that both sides are equal.

use std::collections::BTreeSet;
use std::ffi::CStr;
use std::iter::zip;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::llvm::{Builder, Context, Flags, Inst, Loop, Op, Opcode, Phi, Preserved, Type, Value};
use crate::pass::{Declared, FunctionPass};

/// Enough for a subscript in four dimensions.
const MAX_OPERATIONS: usize = 24;
/// Fewer related indices do not repay the extensions of their operands.
const MIN_RELATED: usize = 3;
/// A loop over a constant range of this length is likely to be unrolled.
const SHORT_RANGE: u64 = 16;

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
        if indices.is_empty() {
            return Preserved::ALL;
        }
        let mut numbers = FxHashMap::default();
        let keys: Vec<_> = indices.iter().map(|index| index.key(&mut numbers)).collect();
        let mut relatives = FxHashMap::<_, Relatives>::default();
        for (index, key) in zip(&indices, &keys) {
            let own = relatives.entry(key).or_default();
            own.count += 1;
            own.rows.insert(index.products[0]);
        }
        let chosen = zip(&indices, &keys).filter(|(index, key)| index.pays(cx, &relatives[key]));
        let chosen: Vec<&Index> = chosen.map(|pair| pair.0).collect();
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
    /// The run-time operands that are not looked into.
    leaves: SmallVec<[Value; 8]>,
    /// Its products of two variables, the outermost first.
    products: SmallVec<[Value; 2]>,
}

/// The indices with the same leaves.
#[derive(Default)]
struct Relatives {
    count: usize,
    /// Their outermost products.
    rows: FxHashSet<Value>,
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
        let mut leaves = SmallVec::new();
        let (mut pending, mut operations) = (vec![narrow], 0);
        let (mut products, mut has_long_sum) = (SmallVec::new(), false);
        while let Some(value) = pending.pop() {
            let Some((opcode, left, right)) = exact_operation(value) else {
                leaves.extend((!value.is_constant()).then_some(value));
                continue;
            };
            operations += 1;
            if operations > MAX_OPERATIONS {
                return None;
            }
            let is_product = opcode == Opcode::Mul && !left.is_constant() && !right.is_constant();
            products.extend(is_product.then_some(value));
            has_long_sum |= is_sum(value) && (is_sum(left) || is_sum(right));
            pending.extend([left, right]);
        }
        let is_subscript = extension.ty().is_int()
            && narrow.has_one_use()
            && extension.users().all(|user| user.opcode() == Opcode::Gep);
        (!products.is_empty() && has_long_sum && is_subscript).then_some(Self {
            extension,
            leaves,
            products,
        })
    }

    /// The set of its leaves, which related indices share. `numbers` names values as they are met.
    fn key(&self, numbers: &mut FxHashMap<Value, usize>) -> BTreeSet<usize> {
        let number = |&leaf: &Value| {
            let next = numbers.len();
            *numbers.entry(leaf).or_insert(next)
        };
        self.leaves.iter().map(number).collect()
    }

    /// Wide code pays where the index has neighbours, or will have them after unrolling. What follows
    /// the counter of a longer loop is left to `indvars` and the back end.
    fn pays(&self, cx: &Context, relatives: &Relatives) -> bool {
        let is_legal = |bits: u32| cx.layout().is_legal_int(bits.into());
        let phis = || self.leaves.iter().filter_map(|leaf| leaf.as_phi());
        // A vectorised gather would handle only half as many wide indices at a time.
        let is_regular = |l: Loop| {
            self.leaves.iter().all(|&leaf| leaf.as_phi().is_some() || looks_invariant(l, leaf))
        };
        // A GPU pays twice for wide arithmetic, and its back end relates all but nested products.
        let has_neighbours = match cx.target().is_gpu() {
            true => relatives.rows.len() >= MIN_RELATED && self.products.len() > 1,
            false => relatives.count >= MIN_RELATED || phis().next().is_some(),
        };
        self.extension.ty().int_bits().is_some_and(is_legal)
            && has_neighbours
            && phis().all(is_short_counter)
            && cx.loops().around(self.extension.block()).is_none_or(is_regular)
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

/// Whether it starts at a constant, and is compared with one nearby.
fn is_short_counter(phi: Phi) -> bool {
    let Some(start) = phi.operands().find_map(Value::as_i64) else { return false };
    let is_test = |user: Inst| {
        let is_near = |end: i64| end.abs_diff(start) <= SHORT_RANGE;
        user.opcode() == Opcode::ICmp && user.operand(1).as_i64().is_some_and(is_near)
    };
    phi.users().take(MAX_OPERATIONS).any(is_test)
}

/// Also true of a field that the loop loads, because LICM has yet to run.
fn looks_invariant(l: Loop, value: Value) -> bool {
    let is_fixed = |pointer: Value| match pointer.as_gep() {
        Some(gep) => gep.operands().all(|operand| l.is_invariant(operand)),
        None => l.is_invariant(pointer),
    };
    l.is_invariant(value) || matches!(value.op(), Op::Load(load) if is_fixed(load.pointer()))
}
