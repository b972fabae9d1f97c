#pragma once

#include "handles.h"
#include "llvm/IR/Function.h"

namespace gp {
inline uint32_t block_number(Block B) { return B->getNumber(); }
inline MaybeInst block_first(Block B) { return B->empty() ? nullptr : &B->front(); }
inline MaybeInst block_first_insertion_point(Block B) {
  auto Place = B->getFirstInsertionPt();
  return Place == B->end() ? nullptr : &*Place;
}
inline bool block_address_is_taken(Block B) { return B->hasAddressTaken(); }

inline uint32_t function_block_number_limit(Function F) { return F->getMaxBlockNumber(); }
inline bool function_has_attribute(Function F, rust::Str Name) {
  auto Kind = Attribute::getAttrKindFromName(ref(Name));
  return Kind ? F->hasFnAttribute(Kind) : F->hasFnAttribute(ref(Name));
}
inline rust::String function_attribute(Function F, rust::Str Name) {
  return copy(F->getFnAttribute(ref(Name)).getValueAsString());
}
inline void function_set_attribute(Function F, rust::Str Name, rust::Str Text) {
  F->addFnAttr(ref(Name), ref(Text));
}
} // namespace gp
