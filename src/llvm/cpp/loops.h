#pragma once

#include "handles.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace gp {
inline Slice<Loop> loops_outermost(Loops All) { return slice<Loop>(All->getTopLevelLoops()); }
inline MaybeLoop loops_around(Loops All, Block B) { return All->getLoopFor(B); }
inline Slice<Block> loop_blocks(Loop L) { return slice(L->getBlocks()); }
inline Slice<Loop> loop_children(Loop L) { return slice<Loop>(L->getSubLoops()); }
inline MaybeLoop loop_parent(Loop L) { return L->getParentLoop(); }
inline MaybeBlock loop_preheader(Loop L) { return L->getLoopPreheader(); }
inline MaybeBlock loop_latch(Loop L) { return L->getLoopLatch(); }
inline bool loop_contains(Loop L, Block B) { return L->contains(B); }
inline bool loop_is_simplified(Loop L) { return L->isLoopSimplifyForm(); }
inline bool loop_must_progress(Loop L) { return isMustProgress(L); }
inline MaybeLocation loop_location(Loop L) { return L->getStartLoc().get(); }
inline bool loop_hint(Loop L, rust::Str Name, int64_t &Number) {
  MDNode *Hint = findOptionMDForLoop(L, ref(Name));
  if (Hint && Hint->getNumOperands() == 2)
    if (auto *C = mdconst::dyn_extract_or_null<ConstantInt>(Hint->getOperand(1)))
      Number = C->getLimitedValue(INT64_MAX);
  return Hint;
}
inline void loop_set_hint(Loop L, rust::Str Name, uint32_t Number) {
  addStringMetadataToLoop(L, std::string(Name).c_str(), Number);
}
inline void latch_add_hint(Inst Latch, rust::Str Name) {
  LLVMContext &C = Latch->getContext();
  auto *One = ConstantAsMetadata::get(ConstantInt::get(llvm::Type::getInt32Ty(C), 1));
  MDNode *Hint = MDNode::get(C, {MDString::get(C, ref(Name)), One});
  MDNode *Old = Latch->getMetadata(LLVMContext::MD_loop);
  Latch->setMetadata(LLVMContext::MD_loop, makePostTransformationMetadata(C, Old, {}, {Hint}));
}
} // namespace gp
