#pragma once

#include "handles.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"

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
} // namespace gp
