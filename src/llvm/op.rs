//! Typed views of instructions, for `match` and `let else`.

use std::ops::Deref;

use inkwell::llvm_sys::core::*;

use super::handle::table_name;
use super::{Block, Function, Inst, Opcode, Predicate, Type, Value};

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("op.h");
        type Inst = crate::llvm::Inst;
        type Block = crate::llvm::Block;
        type Predicate = crate::llvm::Predicate;

        fn compare_predicate(compare: Inst) -> Predicate;
        fn compare_set_predicate(compare: Inst, predicate: Predicate);
        fn alloca_alignment(alloca: Inst) -> u64;
        fn alloca_is_static(alloca: Inst) -> bool;
        fn access_alignment(access: Inst) -> u64;
        fn phi_block(phi: Inst, index: u32) -> Block;
        fn phi_set_block(phi: Inst, index: u32, block: Block);
        fn call_intrinsic(call: Inst) -> &'static [u8];
        fn call_has_attribute(call: Inst, name: &str) -> bool;
    }
}

/// What a value computes. Operands come in the order in which IR prints them.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Binary(Opcode, Value, Value),
    Cast(Opcode, Value),
    ICmp(Predicate, Value, Value),
    FCmp(Predicate, Value, Value),
    Select(Value, Value, Value),
    Freeze(Value),
    Phi(Phi),
    Gep(Gep),
    Alloca,
    Load(Access),
    Store(Access),
    /// A `call`, an `invoke` or a `callbr`.
    Call(Call),
    Jump(Block),
    /// The condition, then the successors for true and for false.
    Branch(Value, Block, Block),
    Switch(Switch),
    /// Any other instruction, or a value that is none.
    Other,
}

impl Value {
    #[inline]
    pub fn op(self) -> Op {
        let (opcode, inst) = (self.opcode(), Inst(self.0));
        match opcode {
            _ if opcode.is_binary() => {
                let [left, right] = inst.leading_operands();
                Op::Binary(opcode, left, right)
            }
            _ if opcode.is_cast() => Op::Cast(opcode, inst.operand(0)),
            Opcode::ICmp | Opcode::FCmp => {
                let [left, right] = inst.leading_operands();
                let view = if opcode == Opcode::ICmp { Op::ICmp } else { Op::FCmp };
                view(ffi::compare_predicate(inst), left, right)
            }
            Opcode::Select => {
                let [condition, on_true, on_false] = inst.leading_operands();
                Op::Select(condition, on_true, on_false)
            }
            Opcode::Freeze => Op::Freeze(inst.operand(0)),
            Opcode::Phi => Op::Phi(Phi(inst)),
            Opcode::Gep => Op::Gep(Gep(inst)),
            Opcode::Alloca => Op::Alloca,
            Opcode::Load => Op::Load(Access(inst)),
            Opcode::Store => Op::Store(Access(inst)),
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => Op::Call(Call(inst)),
            Opcode::Br if inst.operands().len() == 1 => Op::Jump(Block(inst.operand(0).0)),
            Opcode::Br => {
                let [condition, on_false, on_true] = inst.leading_operands();
                Op::Branch(condition, Block(on_true.0), Block(on_false.0))
            }
            Opcode::Switch => Op::Switch(Switch(inst)),
            _ => Op::Other,
        }
    }
}

impl Inst {
    #[inline]
    fn leading_operands<const N: usize>(self) -> [Value; N] {
        let mut operands = self.operands();
        std::array::from_fn(|_| operands.next().expect("the opcode fixes the number of operands"))
    }

    /// The member that an `extractvalue` with one index reads.
    pub fn extracted_index(self) -> Option<u32> {
        let is_plain =
            self.opcode() == Opcode::ExtractValue && unsafe { LLVMGetNumIndices(self.raw()) } == 1;
        is_plain.then(|| unsafe { *LLVMGetIndices(self.raw()) })
    }

    /// Changes what an `icmp` or an `fcmp` tests.
    pub fn set_predicate(self, predicate: Predicate) {
        assert!(matches!(self.opcode(), Opcode::ICmp | Opcode::FCmp));
        ffi::compare_set_predicate(self, predicate);
    }
}

/// Declares a view of the instructions with some opcodes, and the `Value` method that makes one.
macro_rules! view {
    ($(#[$doc:meta])* $name:ident, $cast:ident, $opcodes:pat) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(super) Inst);

        #[allow(dead_code, reason = "not every view is needed as a value")]
        impl $name {
            pub fn value(self) -> Value {
                *self.0
            }
        }

        impl Deref for $name {
            type Target = Inst;

            fn deref(&self) -> &Inst {
                &self.0
            }
        }

        #[allow(dead_code, reason = "some views are only reached through `op`")]
        impl Value {
            pub fn $cast(self) -> Option<$name> {
                matches!(self.opcode(), $opcodes).then_some($name(Inst(self.0)))
            }
        }
    };
}

view!(Phi, as_phi, Opcode::Phi);

impl Phi {
    /// Each input, with its predecessor. A block with two edges to here comes twice.
    pub fn incoming(self) -> impl ExactSizeIterator<Item = (Value, Block)> + Clone {
        let block = move |index| ffi::phi_block(*self, index as u32);
        self.operands().enumerate().map(move |(index, value)| (value, block(index)))
    }

    pub fn incoming_block(self, index: usize) -> Block {
        assert!(index < self.operands().len());
        ffi::phi_block(*self, index as u32)
    }

    pub fn value_from(self, predecessor: Block) -> Option<Value> {
        self.incoming().find_map(|(value, block)| (block == predecessor).then_some(value))
    }

    #[track_caller]
    pub fn add_incoming(self, value: Value, predecessor: Block) {
        assert!(value.ty() == self.ty(), "`{value}` cannot be an input of `{}`", *self);
        unsafe { LLVMAddIncoming(self.raw(), &mut value.raw(), &mut predecessor.raw(), 1) }
    }

    pub fn set_incoming_block(self, index: usize, predecessor: Block) {
        assert!(index < self.operands().len());
        ffi::phi_set_block(*self, index as u32, predecessor);
    }
}

view! {
    /// A `getelementptr` instruction. `crate::address` turns it into bytes.
    Gep, as_gep, Opcode::Gep
}

impl Gep {
    pub fn base(self) -> Value {
        self.operand(0)
    }

    pub fn indices(self) -> impl ExactSizeIterator<Item = Value> + Clone {
        self.operands().skip(1)
    }

    /// The type that the first index steps over.
    pub fn source_type(self) -> Type {
        Type::from_raw(unsafe { LLVMGetGEPSourceElementType(self.raw()) })
    }
}

view!(Alloca, as_alloca, Opcode::Alloca);

impl Alloca {
    pub fn allocated_type(self) -> Type {
        Type::from_raw(unsafe { LLVMGetAllocatedType(self.raw()) })
    }

    /// How many of the allocated type it holds.
    pub fn count(self) -> Value {
        self.operand(0)
    }

    pub fn alignment(self) -> u64 {
        ffi::alloca_alignment(*self)
    }

    /// Whether it is in the entry block, with a constant count, and not `inalloca`.
    pub fn is_static(self) -> bool {
        ffi::alloca_is_static(*self)
    }
}

view! {
    /// A load or a store.
    Access, as_access, Opcode::Load | Opcode::Store
}

impl Access {
    pub fn pointer(self) -> Value {
        self.operands().next_back().expect("the pointer is the last operand of both")
    }

    /// What a store writes.
    pub fn stored(self) -> Option<Value> {
        (self.opcode() == Opcode::Store).then(|| self.operand(0))
    }

    /// The type that is read or written.
    pub fn accessed_type(self) -> Type {
        self.stored().unwrap_or(self.value()).ty()
    }

    pub fn alignment(self) -> u64 {
        ffi::access_alignment(*self)
    }

    /// Whether it is neither volatile nor atomic.
    pub fn is_simple(self) -> bool {
        !self.is_volatile() && !self.is_atomic()
    }
}

view!(Call, as_call, Opcode::Call | Opcode::Invoke | Opcode::CallBr);

impl Call {
    pub fn arguments(self) -> impl ExactSizeIterator<Item = Value> + Clone {
        self.operands().take(unsafe { LLVMGetNumArgOperands(self.raw()) } as usize)
    }

    /// The function, if the call is direct.
    pub fn callee(self) -> Option<Function> {
        Function::from_nullable(unsafe { LLVMIsAFunction(LLVMGetCalledValue(self.raw())) })
    }

    /// The intrinsic's name without its type suffixes, such as `llvm.memcpy` or `llvm.umin`.
    pub fn intrinsic(self) -> Option<&'static str> {
        Some(table_name(ffi::call_intrinsic(*self))).filter(|name| !name.is_empty())
    }

    /// Whether the call or its callee has this function attribute, such as `convergent`.
    pub fn has_attribute(self, name: &str) -> bool {
        ffi::call_has_attribute(*self, name)
    }
}

view!(Switch, as_switch, Opcode::Switch);

impl Switch {
    pub fn condition(self) -> Value {
        self.operand(0)
    }

    pub fn default(self) -> Block {
        Block::from_raw(unsafe { LLVMGetSwitchDefaultDest(self.raw()) })
    }

    /// Each case's constant and successor.
    pub fn cases(self) -> impl Iterator<Item = (Value, Block)> {
        (1..unsafe { LLVMGetNumSuccessors(self.raw()) }).map(move |index| unsafe {
            let constant = Value::from_raw(LLVMGetSwitchCaseValue(self.raw(), index));
            (constant, Block::from_raw(LLVMGetSuccessor(self.raw(), index)))
        })
    }
}
