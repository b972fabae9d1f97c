#pragma once

#include "analyses.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

namespace gp {
inline void inst_change_type(Inst I, Type T) { I->mutateType(T); }
inline Inst build_masked_load(BuilderRef B, Type T, Value From, uint64_t Alignment, Value Mask) {
  return B->CreateMaskedLoad(T, From, Align(Alignment), Mask, Constant::getNullValue(T));
}
inline Inst build_masked_store(BuilderRef B, Value V, Value To, uint64_t Alignment, Value Mask) {
  return B->CreateMaskedStore(V, To, Align(Alignment), Mask);
}
inline bool call_has_vector_form(Inst Call) {
  return isTriviallyVectorizable(cast<CallBase>(Call)->getIntrinsicID());
}
inline bool call_keeps_scalar(Inst Call, uint32_t Index) {
  return isVectorIntrinsicWithScalarOpAtArg(cast<CallBase>(Call)->getIntrinsicID(), Index, nullptr);
}
inline bool target_masks_lanes(Target T, Type Lane, uint64_t Alignment) {
  return T->isLegalMaskedLoad(Lane, Align(Alignment), 0) &&
         T->isLegalMaskedStore(Lane, Align(Alignment), 0);
}
inline void latch_add_hint(Inst Latch, rust::Str Name) {
  LLVMContext &C = Latch->getContext();
  auto *One = ConstantAsMetadata::get(ConstantInt::get(llvm::Type::getInt32Ty(C), 1));
  MDNode *Hint = MDNode::get(C, {MDString::get(C, ref(Name)), One});
  MDNode *Old = Latch->getMetadata(LLVMContext::MD_loop);
  Latch->setMetadata(LLVMContext::MD_loop, makePostTransformationMetadata(C, Old, {}, {Hint}));
}
inline void branch_set_weights(Inst Branch, uint32_t OnTrue, uint32_t OnFalse) {
  MDBuilder Metadata(Branch->getContext());
  Branch->setMetadata(LLVMContext::MD_prof, Metadata.createBranchWeights(OnTrue, OnFalse, true));
}
inline Function blocks_outline(Slice<Block> Blocks, rust::Str Suffix) {
  Function From = Blocks[0]->getParent();
  CodeExtractor Extractor(ArrayRef(Blocks.data(), Blocks.size()), nullptr, false, nullptr, nullptr,
                          nullptr, false, true, nullptr, ref(Suffix).str());
  // The cache only finds stack objects to move along, and filling it walks the whole function.
  std::unique_ptr<llvm::Function> Empty(
      llvm::Function::Create(From->getFunctionType(), GlobalValue::ExternalLinkage, 0));
  Function To = Extractor.extractCodeRegion(CodeExtractorAnalysisCache(*Empty));
  To->setSection(From->getSection());
  To->removeFnAttr(Attribute::AlwaysInline);
  To->addFnAttr(Attribute::NoInline);
  return To;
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
inline bool alloca_is_promotable(Inst Object) {
  return isAllocaPromotable(cast<AllocaInst>(Object));
}
inline void allocas_promote(Dominators Tree, Slice<Inst> Objects) {
  SmallVector<AllocaInst *> All;
  for (Inst Object : Objects)
    All.push_back(cast<AllocaInst>(Object));
  PromoteMemToReg(All, *Tree);
}
} // namespace gp
