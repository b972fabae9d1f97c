#pragma once

#include "value.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Local.h"

namespace gp {
inline MaybeBlock inst_block(Inst I) { return I->getParent(); }
inline MaybeInst inst_next(Inst I) { return I->getNextNode(); }
inline MaybeUse inst_operands(Inst I, size_t &Count) {
  Count = I->getNumOperands();
  return I->op_begin();
}
inline bool inst_comes_before(Inst I, Inst Other) { return I->comesBefore(Other); }
inline void inst_move_before(Inst I, Inst Place) { I->moveBefore(Place->getIterator()); }
inline MaybeInst inst_place_after(Inst I) {
  auto Place = I->getInsertionPointAfterDef();
  return Place ? &**Place : nullptr;
}

// The bits of `Flags` in inst.rs.
namespace flag {
enum { NUW = 1, NSW = 2, Exact = 4, Disjoint = 8, NonNeg = 16, SameSign = 32, InBounds = 64 };
}

inline uint8_t inst_flags(Inst I) {
  if (isa<OverflowingBinaryOperator, TruncInst>(I))
    return flag::NUW * I->hasNoUnsignedWrap() | flag::NSW * I->hasNoSignedWrap();
  if (auto *G = dyn_cast<GetElementPtrInst>(I))
    return flag::NUW * G->hasNoUnsignedWrap() | flag::NSW * G->hasNoUnsignedSignedWrap() |
           flag::InBounds * G->isInBounds();
  if (isa<PossiblyExactOperator>(I))
    return flag::Exact * I->isExact();
  if (auto *Or = dyn_cast<PossiblyDisjointInst>(I))
    return flag::Disjoint * Or->isDisjoint();
  if (isa<PossiblyNonNegInst>(I))
    return flag::NonNeg * I->hasNonNeg();
  if (auto *Compare = dyn_cast<ICmpInst>(I))
    return flag::SameSign * Compare->hasSameSign();
  return 0;
}

inline void inst_set_flags(Inst I, uint8_t Flags) {
  if (isa<OverflowingBinaryOperator, TruncInst>(I)) {
    I->setHasNoUnsignedWrap(Flags & flag::NUW);
    I->setHasNoSignedWrap(Flags & flag::NSW);
  } else if (auto *G = dyn_cast<GetElementPtrInst>(I)) {
    using Wrap = GEPNoWrapFlags;
    G->setNoWrapFlags((Flags & flag::NUW ? Wrap::noUnsignedWrap() : Wrap::none()) |
                      (Flags & flag::NSW ? Wrap::noUnsignedSignedWrap() : Wrap::none()) |
                      (Flags & flag::InBounds ? Wrap::inBounds() : Wrap::none()));
  } else if (isa<PossiblyExactOperator>(I)) {
    I->setIsExact(Flags & flag::Exact);
  } else if (auto *Or = dyn_cast<PossiblyDisjointInst>(I)) {
    Or->setIsDisjoint(Flags & flag::Disjoint);
  } else if (isa<PossiblyNonNegInst>(I)) {
    I->setNonNeg(Flags & flag::NonNeg);
  } else if (auto *Compare = dyn_cast<ICmpInst>(I)) {
    Compare->setSameSign(Flags & flag::SameSign);
  }
}

inline void inst_drop_poison(Inst I) { I->dropPoisonGeneratingAnnotations(); }
inline void inst_drop_ub(Inst I) { I->dropUBImplyingAttrsAndMetadata(); }
inline void inst_copy_flags(Inst I, Value From) { I->copyIRFlags(From); }
inline bool inst_may_read(Inst I) { return I->mayReadFromMemory(); }
inline bool inst_may_write(Inst I) { return I->mayWriteToMemory(); }
inline bool inst_has_side_effects(Inst I) { return I->mayHaveSideEffects(); }
inline bool inst_always_continues(Inst I) { return isGuaranteedToTransferExecutionToSuccessor(I); }
inline bool inst_is_speculatable(Inst I) { return isSafeToSpeculativelyExecute(I); }
inline bool inst_is_removable(Inst I) { return wouldInstructionBeTriviallyDead(I); }
inline bool inst_is_volatile(Inst I) { return I->isVolatile(); }
inline bool inst_is_atomic(Inst I) { return I->isAtomic(); }
inline bool inst_is_eh_pad(Inst I) { return I->isEHPad(); }
inline void inst_drop_location(Inst I) { I->dropLocation(); }
} // namespace gp
