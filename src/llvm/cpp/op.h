#pragma once

#include "handles.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"

namespace gp {
inline Predicate compare_predicate(Inst I) { return cast<CmpInst>(I)->getPredicate(); }
inline void compare_set_predicate(Inst I, Predicate P) { cast<CmpInst>(I)->setPredicate(P); }
inline uint64_t alloca_alignment(Inst I) { return cast<AllocaInst>(I)->getAlign().value(); }
inline bool alloca_is_static(Inst I) { return cast<AllocaInst>(I)->isStaticAlloca(); }
inline uint64_t access_alignment(Inst I) { return getLoadStoreAlignment(I).value(); }

inline Block phi_block(Inst I, uint32_t N) { return cast<PHINode>(I)->getIncomingBlock(N); }
inline void phi_set_block(Inst I, uint32_t N, Block B) { cast<PHINode>(I)->setIncomingBlock(N, B); }

inline Bytes call_intrinsic(Inst I) {
  Intrinsic::ID Id = cast<CallBase>(I)->getIntrinsicID();
  return bytes(Id ? Intrinsic::getBaseName(Id) : "");
}
inline bool call_has_attribute(Inst I, rust::Str Name) {
  auto *Call = cast<CallBase>(I);
  auto Kind = Attribute::getAttrKindFromName(ref(Name));
  return Kind ? Call->hasFnAttr(Kind) : Call->hasFnAttr(ref(Name));
}
} // namespace gp
