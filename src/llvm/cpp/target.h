#pragma once

#include "handles.h"
#include "llvm/Analysis/TargetTransformInfo.h"

namespace gp {
// What the target cannot do at all comes out as very costly.
inline uint32_t number(InstructionCost Cost) {
  constexpr int64_t Limit = 1 << 16;
  return Cost.isValid() ? std::clamp<int64_t>(Cost.getValue(), 0, Limit) : Limit;
}

inline bool target_diverges(Target T) { return T->hasBranchDivergence(); }
inline bool target_folds(Target T, Type Accessed, int64_t Offset, int64_t Scale, uint32_t Space) {
  return T->isLegalAddressingMode(Accessed, nullptr, Offset, true, Scale, Space);
}
inline bool target_truncates_freely(Target T, Type From, Type To) {
  return T->isTruncateFree(From, To);
}
inline bool target_masks(Target T, Type Lane, uint64_t Alignment, uint32_t Space) {
  return T->isLegalMaskedLoad(Lane, Align(Alignment), Space) &&
         T->isLegalMaskedStore(Lane, Align(Alignment), Space);
}
inline uint32_t target_registers(Target T, bool Vector) {
  return T->getNumberOfRegisters(T->getRegisterClassForType(Vector));
}
inline uint32_t target_vector_bits(Target T) {
  return T->getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector).getFixedValue();
}
inline uint32_t target_arithmetic_cost(Target T, Opcode O, Type Of) {
  return number(T->getArithmeticInstrCost(unsigned(O), Of));
}
} // namespace gp
