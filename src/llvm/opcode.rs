//! Opcodes and comparison predicates. The bridge checks their numbers against LLVM's.

pub use ffi::{Opcode, Predicate};

#[cxx::bridge(namespace = "gp")]
mod ffi {
    /// What an instruction does. Other values have the opcode `None`.
    #[derive(Debug, Hash)]
    #[repr(u8)]
    enum Opcode {
        None,
        Ret,
        Br,
        Switch,
        IndirectBr,
        Invoke,
        Resume,
        Unreachable,
        CleanupRet,
        CatchRet,
        CatchSwitch,
        CallBr,
        FNeg,
        Add,
        FAdd,
        Sub,
        FSub,
        Mul,
        FMul,
        UDiv,
        SDiv,
        FDiv,
        URem,
        SRem,
        FRem,
        Shl,
        LShr,
        AShr,
        And,
        Or,
        Xor,
        Alloca,
        Load,
        Store,
        #[cxx_name = "GetElementPtr"]
        Gep,
        Fence,
        AtomicCmpXchg,
        AtomicRMW,
        Trunc,
        ZExt,
        SExt,
        FPToUI,
        FPToSI,
        UIToFP,
        SIToFP,
        FPTrunc,
        FPExt,
        PtrToInt,
        PtrToAddr,
        IntToPtr,
        BitCast,
        AddrSpaceCast,
        CleanupPad,
        CatchPad,
        ICmp,
        FCmp,
        #[cxx_name = "PHI"]
        Phi,
        Call,
        Select,
        VAArg = 61,
        ExtractElement,
        InsertElement,
        ShuffleVector,
        ExtractValue,
        InsertValue,
        LandingPad,
        Freeze,
    }

    /// The test that an `icmp` or an `fcmp` makes.
    #[derive(Debug, Hash)]
    #[repr(u32)]
    enum Predicate {
        #[cxx_name = "FCMP_OEQ"]
        FloatOeq = 1,
        #[cxx_name = "FCMP_OGT"]
        FloatOgt,
        #[cxx_name = "FCMP_OGE"]
        FloatOge,
        #[cxx_name = "FCMP_OLT"]
        FloatOlt,
        #[cxx_name = "FCMP_OLE"]
        FloatOle,
        #[cxx_name = "FCMP_ONE"]
        FloatOne,
        #[cxx_name = "FCMP_UEQ"]
        FloatUeq = 9,
        #[cxx_name = "FCMP_UGT"]
        FloatUgt,
        #[cxx_name = "FCMP_UGE"]
        FloatUge,
        #[cxx_name = "FCMP_ULT"]
        FloatUlt,
        #[cxx_name = "FCMP_ULE"]
        FloatUle,
        #[cxx_name = "FCMP_UNE"]
        FloatUne,
        #[cxx_name = "ICMP_EQ"]
        Eq = 32,
        #[cxx_name = "ICMP_NE"]
        Ne,
        #[cxx_name = "ICMP_UGT"]
        Ugt,
        #[cxx_name = "ICMP_UGE"]
        Uge,
        #[cxx_name = "ICMP_ULT"]
        Ult,
        #[cxx_name = "ICMP_ULE"]
        Ule,
        #[cxx_name = "ICMP_SGT"]
        Sgt,
        #[cxx_name = "ICMP_SGE"]
        Sge,
        #[cxx_name = "ICMP_SLT"]
        Slt,
        #[cxx_name = "ICMP_SLE"]
        Sle,
    }

    unsafe extern "C++" {
        include!("opcode.h");
        type Opcode;
        type Predicate;

        fn opcode_name(opcode: Opcode) -> &'static [u8];
        fn predicate_inverse(predicate: Predicate) -> Predicate;
        fn predicate_swapped(predicate: Predicate) -> Predicate;
        fn predicate_signed(predicate: Predicate) -> Predicate;
        fn predicate_unsigned(predicate: Predicate) -> Predicate;
        fn predicate_strict(predicate: Predicate) -> Predicate;
        fn predicate_non_strict(predicate: Predicate) -> Predicate;
    }
}

impl Opcode {
    /// The word that stands for it in IR.
    pub fn name(self) -> &'static str {
        super::handle::table_name(ffi::opcode_name(self))
    }

    pub fn is_terminator(self) -> bool {
        (Self::Ret.repr..=Self::CallBr.repr).contains(&self.repr)
    }

    pub fn is_binary(self) -> bool {
        (Self::Add.repr..=Self::Xor.repr).contains(&self.repr)
    }

    pub fn is_cast(self) -> bool {
        (Self::Trunc.repr..=Self::AddrSpaceCast.repr).contains(&self.repr)
    }
}

impl Predicate {
    /// The test that holds exactly when this one fails.
    pub fn inverse(self) -> Self {
        ffi::predicate_inverse(self)
    }

    /// The same test, for operands in the other order.
    pub fn swapped(self) -> Self {
        ffi::predicate_swapped(self)
    }

    /// The signed form of an integer ordering; an equality as it is.
    pub fn signed(self) -> Self {
        ffi::predicate_signed(self)
    }

    /// The unsigned form of an integer ordering; an equality as it is.
    pub fn unsigned(self) -> Self {
        ffi::predicate_unsigned(self)
    }

    /// `<` for `<=`, and `>` for `>=`.
    pub fn strict(self) -> Self {
        ffi::predicate_strict(self)
    }

    /// `<=` for `<`, and `>=` for `>`.
    pub fn non_strict(self) -> Self {
        ffi::predicate_non_strict(self)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Ugt | Self::Uge | Self::Ult | Self::Ule)
    }
}
