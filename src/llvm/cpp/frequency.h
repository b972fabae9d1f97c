#pragma once

#include "analyses.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"

namespace gp {
inline bool frequency_is_available(AnalysesRef A) { return !A->Standard; }
inline uint64_t frequency_of(AnalysesRef A, Block B) {
  return A->get<BlockFrequencyAnalysis>()->getBlockFreq(B).getFrequency();
}
} // namespace gp
