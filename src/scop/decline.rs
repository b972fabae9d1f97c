//! Why a nest has no model, in a programmer's words.

use crate::llvm::Inst;

pub type Result<T> = std::result::Result<T, Declined>;

#[derive(Clone, Copy, Debug)]
pub struct Declined {
    pub why: Why,
    /// The instruction to blame.
    pub at: Inst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    Call,
    Volatile,
    Unsupported,
    EarlyExit,
    Tangled,
    Entry,
    Bound,
    Wrap,
    FailedCheck,
    Condition,
    Pointer,
    Subscript,
    Copy,
    Hoist,
    Rows,
    Errno,
    TooLarge,
    TooComplex,
}

impl Why {
    pub fn at(self, at: Inst) -> Declined {
        Declined { why: self, at }
    }

    /// The name of its remark, and the text.
    pub fn remark(self) -> (&'static str, &'static str) {
        match self {
            Why::Call => (
                "OpaqueCall",
                "this call may touch memory, throw or never return; let it be inlined, mark its \
                 function const, or move it out of the loops",
            ),
            Why::Volatile => (
                "VolatileAccess",
                "this access is volatile or atomic, so it must stay in order; work on plain memory \
                 inside the loops",
            ),
            Why::Unsupported => (
                "UnsupportedOperation",
                "this operation cannot be moved or copied; take it out of the loops",
            ),
            Why::EarlyExit => (
                "EarlyExit",
                "a loop is left here before its count runs out; find the count first, or guard \
                 the body with an if",
            ),
            Why::Tangled => (
                "TangledControl",
                "control flow here is not plain loops and ifs; write it without goto, and without \
                 a switch on data",
            ),
            Why::Entry => (
                "NoPreheader",
                "no block leads into this loop from outside all others; run loop-simplify first",
            ),
            Why::Bound => (
                "UnknownBound",
                "this loop's count is not a linear function of outer counters and fixed sizes; \
                 keep the bound in a local variable and step by a constant",
            ),
            Why::Wrap => (
                "WrappingIndex",
                "an integer here may wrap round in a way that no test before the loops rules out; \
                 use a wider or a signed type",
            ),
            Why::FailedCheck => (
                "UnpredictableCheck",
                "this check depends on data, so it cannot be made before the loops; check the \
                 sizes once, outside them",
            ),
            Why::Condition => (
                "UnpredictableBranch",
                "this branch between the loops cannot be decided before them; decide it earlier",
            ),
            Why::Pointer => (
                "UnknownArray",
                "the array that this pointer points into changes inside the loops; index from a \
                 pointer that stays fixed",
            ),
            Why::Subscript => (
                "UnboundedSubscript",
                "this subscript is not linear in the counters, so no test can tell whether its \
                 array overlaps another; declare the pointers restrict",
            ),
            Why::Copy => (
                "IrregularCopy",
                "this fill or copy may overlap itself, or does not cover whole elements; write it \
                 as a loop between two arrays",
            ),
            Why::Hoist => (
                "UnsafeEarlyLoad",
                "this size or pointer may not be computed before the loops; put it in a local \
                 variable first",
            ),
            Why::Rows => (
                "UncertainRows",
                "it is not certain which row pointers are read here, so they cannot be tested \
                 before the loops; read them unconditionally, or use one flat array",
            ),
            Why::Errno => (
                "ErrnoAccess",
                "this may access errno, which a call in the loops sets; use a local variable, or \
                 compile with -fno-math-errno",
            ),
            Why::TooLarge => (
                "TooLarge",
                "it has more loops, statements, arrays or sizes than the limits allow; split it \
                 into smaller nests",
            ),
            Why::TooComplex => (
                "TooComplex",
                "its conditions and subscripts take more work than the limits allow; simplify \
                 them, or split it into smaller nests",
            ),
        }
    }
}
