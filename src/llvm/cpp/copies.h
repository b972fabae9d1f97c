#pragma once

#include "analyses.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

namespace gp {
inline void copies_copy_blocks(AnalysesRef A, Slice<Block> Originals, Block Before,
                               rust::Vec<Block> &Out) {
  ValueToValueMapTy Map;
  SmallVector<Block> Copies;
  for (Block Original : Originals) {
    Copies.push_back(CloneBasicBlock(Original, Map, ".copy"));
    Copies.back()->insertInto(A->F, Before);
    Map[Original] = Copies.back();
  }
  remapInstructionsInBlocks(Copies, Map);
  // A scope that is declared in the loop says nothing about another iteration's accesses.
  SmallVector<MDNode *> Scopes;
  identifyNoAliasScopesToClone(Copies, Scopes);
  cloneAndAdaptNoAliasScopes(Scopes, Copies, A->F->getContext(), "copy");
  for (Block Copy : Copies)
    for (Instruction &I : *Copy)
      if (auto *Assumption = dyn_cast<AssumeInst>(&I))
        A->assumptions()->registerAssumption(Assumption);
  append(Out, Copies);
}
inline Loop copies_new_loop(Loops All, MaybeLoop Parent) {
  Loop New = All->AllocateLoop();
  Parent ? Parent->addChildLoop(New) : All->addTopLevelLoop(New);
  return New;
}
inline void copies_add_block(Loops All, Loop L, Block B) { L->addBasicBlockToLoop(B, *All); }
inline void copies_add_edge(Dominators Tree, Block From, Block To) { Tree->insertEdge(From, To); }
inline void copies_forget_exit_phi(Evolution E, Loop L, Inst Phi) {
  E->forgetLcssaPhiWithNewPredecessor(L, cast<PHINode>(Phi));
}
inline void copies_dedicate_exits(Loop L, Dominators Tree, Loops All) {
  formDedicatedExitBlocks(L, Tree, All, nullptr, true);
}
inline void copies_close(Loop L, Dominators Tree, Loops All, Evolution E) {
  formLCSSARecursively(*L, *Tree, All, E);
}
// In place, because the pass manager and the updater hold its address.
inline void copies_rebuild_memory(AnalysesRef A) {
  if (MemorySSA *Memory = A->Standard->MSSA) {
    Memory->~MemorySSA();
    new (Memory) MemorySSA(*A->F, &A->Standard->AA, &A->Standard->DT);
  }
}
inline bool copies_in_loop_pass(AnalysesRef A) { return A->Updater; }
inline void copies_enqueue(AnalysesRef A, Loop Sibling) { A->Updater->addSiblingLoops(Sibling); }
inline void copies_set_unlikely(Inst Branch) {
  MDNode *Weights = MDBuilder(Branch->getContext()).createUnlikelyBranchWeights();
  Branch->setMetadata(LLVMContext::MD_prof, Weights);
}
inline void context_unroll(AnalysesRef A, Loop L, uint32_t Count) {
  auto *All = A->get<LoopAnalysis>();
  auto *E = A->get<ScalarEvolutionAnalysis>();
  simplifyLoop(L->getOutermostLoop(), A->dominators(), All, E, A->assumptions(), nullptr, false);
  formLCSSARecursively(*L->getOutermostLoop(), *A->dominators(), All, E);
  UnrollLoopOptions Options{Count, false, true, true, true, false, nullptr, 4};
  UnrollLoop(L, Options, All, E, A->dominators(), A->assumptions(), A->get<TargetIRAnalysis>(),
             nullptr, true);
}
} // namespace gp
