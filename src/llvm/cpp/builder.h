#pragma once

#include "handles.h"
#include "llvm/IR/IRBuilder.h"

namespace gp {
inline Value build_binary(BuilderRef B, Opcode O, Value L, Value R) {
  return B->CreateBinOp(Instruction::BinaryOps(O), L, R);
}
inline Value build_cast(BuilderRef B, Opcode O, Value V, Type To) {
  return B->CreateCast(Instruction::CastOps(O), V, To);
}
inline bool cast_is_valid(Opcode O, Type From, Type To) {
  return CastInst::castIsValid(Instruction::CastOps(O), From, To);
}
inline Value build_compare(BuilderRef B, Predicate P, Value L, Value R) {
  return B->CreateCmp(P, L, R);
}
inline Inst build_load(BuilderRef B, Type T, Value Pointer, uint64_t Alignment) {
  return B->CreateAlignedLoad(T, Pointer, Align(Alignment));
}
inline Inst build_store(BuilderRef B, Value V, Value Pointer, uint64_t Alignment) {
  return B->CreateAlignedStore(V, Pointer, Align(Alignment));
}
inline Inst build_alloca(BuilderRef B, Type T, uint64_t Alignment) {
  AllocaInst *Object = B->CreateAlloca(T);
  Object->setAlignment(Align(Alignment));
  return Object;
}
inline Value build_shuffle(BuilderRef B, Value L, Value R, Slice<int32_t> Mask) {
  return B->CreateShuffleVector(L, R, ref(Mask));
}
inline Value build_splat(BuilderRef B, Value V, uint32_t Lanes) {
  return B->CreateVectorSplat(Lanes, V);
}
inline bool is_intrinsic(rust::Str Name) { return Intrinsic::lookupIntrinsicID(ref(Name)); }
inline Inst build_intrinsic(BuilderRef B, rust::Str Name, Type Result, Slice<Value> Arguments) {
  return B->CreateIntrinsic(Result, Intrinsic::lookupIntrinsicID(ref(Name)), ref(Arguments));
}
inline Inst build_phi(Block Where, Type T, uint32_t Capacity) {
  PHINode *Phi = PHINode::Create(T, Capacity);
  Phi->insertInto(Where, Where->begin());
  return Phi;
}
} // namespace gp
