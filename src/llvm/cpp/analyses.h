// What a pass manager gives to one run of a pass.
#pragma once

#include "handles.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopAnalysisManager.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemorySSAUpdater.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/SimplifyQuery.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"

namespace llvm {
class LPMUpdater;
}

namespace gp {
struct Analyses {
  Function F;
  // A function pass has the manager; a loop pass has the other two.
  FunctionAnalysisManager *Manager;
  LoopStandardAnalysisResults *Standard = nullptr;
  LPMUpdater *Updater = nullptr;
  std::optional<MemorySSAUpdater> MemoryUpdater = std::nullopt;
  std::optional<OptimizationRemarkEmitter> Remarks = std::nullopt;

  template <typename A> typename A::Result *get() { return &Manager->getResult<A>(*F); }
  template <typename A> typename A::Result *cached() { return Manager->getCachedResult<A>(*F); }

  Dominators dominators() { return Standard ? &Standard->DT : get<DominatorTreeAnalysis>(); }
  AssumptionCache *assumptions() { return Standard ? &Standard->AC : get<AssumptionAnalysis>(); }
  TargetLibraryInfo *library() { return Standard ? &Standard->TLI : get<TargetLibraryAnalysis>(); }

  // These are null where nobody has computed the analysis, so nothing needs to be kept true.
  Dominators liveDominators() { return Standard ? &Standard->DT : cached<DominatorTreeAnalysis>(); }
  Loops liveLoops() { return Standard ? &Standard->LI : cached<LoopAnalysis>(); }
  Evolution liveEvolution() { return Standard ? &Standard->SE : cached<ScalarEvolutionAnalysis>(); }
  MemorySSAUpdater *memory() { return MemoryUpdater ? &*MemoryUpdater : nullptr; }

  SimplifyQuery query(Inst Place) {
    return {F->getDataLayout(), library(), dominators(), assumptions(), Place};
  }
};
} // namespace gp
