#pragma once

#include "analyses.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

namespace gp {
enum class RemarkKind : uint8_t;

inline Function context_function(AnalysesRef A) { return A->F; }
inline Dominators context_dominators(AnalysesRef A) { return A->dominators(); }
inline Loops context_loops(AnalysesRef A) {
  return A->Standard ? &A->Standard->LI : A->get<LoopAnalysis>();
}
inline Evolution context_evolution(AnalysesRef A) {
  return A->Standard ? &A->Standard->SE : A->get<ScalarEvolutionAnalysis>();
}
inline Target context_target(AnalysesRef A) {
  return A->Standard ? &A->Standard->TTI : A->get<TargetIRAnalysis>();
}
inline Aliases context_aliases(AnalysesRef A) {
  return A->Standard ? &A->Standard->AA : A->get<AAManager>();
}

inline bool context_open_remarks(AnalysesRef A, Bytes Pass) {
  if (OptimizationRemarkEmitter::allowExtraAnalysis(*A->F, toStringRef(ref(Pass))))
    A->Remarks.emplace(A->F);
  return A->Remarks.has_value();
}
// A template only so that `RemarkKind` may be defined later, by the bridge.
template <typename Kind = RemarkKind>
void context_remark(AnalysesRef A, Kind Which, Bytes PassWithNul, rust::Str Name,
                    MaybeLocation Where, Block Region, rust::Str Text) {
  auto *Pass = reinterpret_cast<const char *>(PassWithNul.data());
  auto Emit = [&](auto Remark) { A->Remarks->emit(Remark << ref(Text)); };
  if (Which == Kind::Done)
    Emit(OptimizationRemark(Pass, ref(Name), DebugLoc(Where), Region));
  else if (Which == Kind::Missed)
    Emit(OptimizationRemarkMissed(Pass, ref(Name), DebugLoc(Where), Region));
  else
    Emit(OptimizationRemarkAnalysis(Pass, ref(Name), DebugLoc(Where), Region));
}
inline void context_error(AnalysesRef A, rust::Str Text) {
  A->F->getContext().emitError(ref(Text));
}

// All of `eraseFromParent` but the freeing.
inline void context_unlink(AnalysesRef A, Inst I) {
  if (A->memory())
    A->memory()->removeMemoryAccess(I);
  if (I->hasValueHandle())
    ValueHandleBase::ValueIsDeleted(I);
  if (A->F->hasMetadata() && I->hasMetadataOtherThanDebugLoc())
    I->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
  I->removeFromParent();
  I->dropAllReferences();
}
inline void inst_salvage_debug_info(Inst I) {
  if (I->isUsedByMetadata())
    salvageDebugInfo(*I);
}
inline void inst_free(Inst I) { I->deleteValue(); }

inline Block context_split_block(AnalysesRef A, Inst Place) {
  return SplitBlock(Place->getParent(), Place, A->liveDominators(), A->liveLoops(), A->memory());
}
} // namespace gp
