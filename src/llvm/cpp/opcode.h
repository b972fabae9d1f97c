#pragma once

#include "handles.h"
#include "llvm/IR/Instructions.h"

namespace gp {
inline Bytes opcode_name(Opcode O) { return bytes(Instruction::getOpcodeName(unsigned(O))); }
inline Predicate predicate_inverse(Predicate P) { return CmpInst::getInversePredicate(P); }
inline Predicate predicate_swapped(Predicate P) { return CmpInst::getSwappedPredicate(P); }
inline Predicate predicate_signed(Predicate P) { return ICmpInst::getSignedPredicate(P); }
inline Predicate predicate_unsigned(Predicate P) { return ICmpInst::getUnsignedPredicate(P); }
inline Predicate predicate_strict(Predicate P) { return CmpInst::getStrictPredicate(P); }
inline Predicate predicate_non_strict(Predicate P) { return CmpInst::getNonStrictPredicate(P); }
} // namespace gp
