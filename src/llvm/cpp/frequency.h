#pragma once

#include "analyses.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/IR/MDBuilder.h"

namespace gp {
inline bool frequency_is_available(AnalysesRef A) { return !A->Standard; }
inline uint64_t frequency_of(AnalysesRef A, Block B) {
  return A->get<BlockFrequencyAnalysis>()->getBlockFreq(B).getFrequency();
}
inline void branch_set_weights(Inst Branch, uint32_t OnTrue, uint32_t OnFalse) {
  MDBuilder Metadata(Branch->getContext());
  Branch->setMetadata(LLVMContext::MD_prof, Metadata.createBranchWeights(OnTrue, OnFalse, true));
}
} // namespace gp
