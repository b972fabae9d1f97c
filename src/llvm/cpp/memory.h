#pragma once

#include "analyses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace gp {
inline uint32_t type_least_lanes(Type T) {
  return cast<ScalableVectorType>(T)->getMinNumElements();
}
inline uint32_t function_vscale(Function F) { return F->getVScaleValue(); }
inline bool alloca_is_swift_error(Inst I) { return cast<AllocaInst>(I)->isSwiftError(); }
inline Inst build_alloca_in(BuilderRef B, Type T, uint32_t Space, uint64_t Alignment) {
  AllocaInst *Object = B->CreateAlloca(T, Space);
  Object->setAlignment(Align(Alignment));
  return Object;
}
inline void access_set_alignment(Inst I, uint64_t Alignment) {
  setLoadStoreAlignment(I, Align(Alignment));
}

inline bool call_only_reads_through(Inst I, uint32_t N) {
  auto *Call = cast<CallBase>(I);
  return N < Call->arg_size() && !capturesFullProvenance(Call->getCaptureInfo(N)) &&
         (Call->onlyReadsMemory(N) || Call->onlyReadsMemory());
}
inline uint64_t call_argument_alignment(Inst I, uint32_t N) {
  return cast<CallBase>(I)->getParamAlign(N).valueOrOne().value();
}
inline void call_reset_argument(Inst I, uint32_t N, uint64_t Alignment) {
  auto *Call = cast<CallBase>(I);
  Call->setAttributes(Call->getAttributes().removeParamAttributes(I->getContext(), N));
  if (Alignment > 1)
    Call->addParamAttr(N, Attribute::getWithAlignment(I->getContext(), Align(Alignment)));
}
inline void assume_drop_operand(Inst I, uint32_t N) {
  llvm::Value::dropDroppableUse(I->getOperandUse(N));
}

inline void access_inherit(Inst I, Inst From, uint64_t Offset) {
  I->copyMetadata(*From, {LLVMContext::MD_mem_parallel_loop_access, LLVMContext::MD_access_group,
                          LLVMContext::MD_nontemporal});
  AAMDNodes Tags = From->getAAMetadata();
  if (Tags && isa<LoadInst, StoreInst>(I))
    I->setAAMetadata(Tags.adjustForAccess(Offset, getLoadStoreType(I), I->getDataLayout()));
  else if (Tags)
    I->setAAMetadata(Tags.shift(Offset));
}
inline bool load_promises_non_null(Inst I) {
  return I->getType()->isPointerTy() && I->hasMetadata(LLVMContext::MD_nonnull) &&
         I->hasMetadata(LLVMContext::MD_noundef);
}
inline bool pointer_is_never_null(Value V, Layout L) { return isKnownNonZero(V, *L); }
inline void context_assume(AnalysesRef A, BuilderRef B, Value Condition) {
  auto *Assume = cast<AssumeInst>(B->CreateAssumption(Condition));
  if (AssumptionCache *Cache = A->cached<AssumptionAnalysis>())
    Cache->registerAssumption(Assume);
}

inline Value build_extract_leaf(BuilderRef B, Value Aggregate, Slice<uint32_t> Path) {
  return B->CreateExtractValue(Aggregate, ref(Path));
}
inline Value build_insert_leaf(BuilderRef B, Value Aggregate, Value Leaf, Slice<uint32_t> Path) {
  return B->CreateInsertValue(Aggregate, Leaf, ref(Path));
}
inline Slice<uint32_t> insertion_path(Inst I) {
  return slice(cast<InsertValueInst>(I)->getIndices());
}
inline uint32_t layout_field_at(Layout L, Type T, uint64_t Offset) {
  return L->getStructLayout(cast<StructType>(T))->getElementContainingOffset(Offset);
}

inline Inst block_fork(Value Condition, Inst Place, MaybeInst Weighed) {
  MDNode *Weights = Weighed ? Weighed->getMetadata(LLVMContext::MD_prof) : nullptr;
  Block Head = Place->getParent();
  Inst Then, Else;
  SplitBlockAndInsertIfThenElse(Condition, Place->getIterator(), &Then, &Else, Weights);
  return Head->getTerminator();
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
