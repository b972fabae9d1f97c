#pragma once

#include "analyses.h"
#include "llvm/Analysis/MemorySSA.h"

namespace gp {
struct FreshLoops {
  DominatorTree Tree;
  mutable LoopInfo All;

  explicit FreshLoops(Function F) : Tree(*F), All(Tree) {}
  Loops loops() const { return &All; }
};

inline std::unique_ptr<FreshLoops> verify_fresh_loops(Function F) {
  return std::make_unique<FreshLoops>(F);
}
inline bool verify_has_loops(AnalysesRef A) { return A->liveLoops(); }
inline bool verify_dominators(AnalysesRef A) {
  Dominators Tree = A->liveDominators();
  return !Tree || Tree->verify(DominatorTree::VerificationLevel::Fast);
}
inline bool verify_is_closed(Loop L, Dominators Tree, Loops All) {
  return L->isRecursivelyLCSSAForm(*Tree, *All);
}
inline void verify_evolution(AnalysesRef A) {
  if (Evolution E = A->liveEvolution())
    E->verify();
}

inline bool verify_has_memory(AnalysesRef A) { return A->memory(); }
inline Value memory_on_entry(AnalysesRef A) { return A->Standard->MSSA->getLiveOnEntryDef(); }
inline MaybeValue memory_phi(AnalysesRef A, Block B) {
  return A->Standard->MSSA->getMemoryAccess(B);
}
inline MaybeValue memory_phi_input(Value Phi, Block From) {
  auto *Merge = cast<MemoryPhi>(Phi);
  return Merge->getBasicBlockIndex(From) < 0 ? nullptr : Merge->getIncomingValueForBlock(From);
}
inline MaybeValue memory_node(AnalysesRef A, Inst I) {
  return A->Standard->MSSA->getMemoryAccess(I);
}
inline void memory_nodes(AnalysesRef A, Block B, rust::Vec<Value> &Out) {
  if (auto *Nodes = A->Standard->MSSA->getBlockAccesses(B))
    for (const MemoryAccess &Node : *Nodes)
      Out.push_back(const_cast<MemoryAccess *>(&Node));
}
inline bool memory_is_write(Value Node) { return isa<MemoryDef>(Node); }
inline Value memory_source(Value Node) { return cast<MemoryUseOrDef>(Node)->getDefiningAccess(); }
inline bool memory_dominates(AnalysesRef A, Value Above, Value Below) {
  return A->Standard->MSSA->dominates(cast<MemoryAccess>(Above), cast<MemoryAccess>(Below));
}
} // namespace gp
