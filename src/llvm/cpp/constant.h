#pragma once

#include "handles.h"
#include "llvm/IR/Constants.h"

namespace gp {
inline Slice<uint64_t> constant_words(Value V, uint32_t &Bits) {
  auto *C = dyn_cast<ConstantInt>(V);
  if (!C || !C->getType()->isIntegerTy())
    return {};
  Bits = C->getBitWidth();
  return {C->getValue().getRawData(), C->getValue().getNumWords()};
}
inline Value constant_from_words(Type T, Slice<uint64_t> Words) {
  return ConstantInt::get(T, APInt(T->getScalarSizeInBits(), ref(Words)));
}
} // namespace gp
