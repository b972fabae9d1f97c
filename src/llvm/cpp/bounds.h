#pragma once

#include "handles.h"
#include "llvm/IR/ConstantRange.h"

namespace gp {
// `Bounds` in facts.rs.
struct Bounds {
  int64_t SignedMin, SignedMax;
  uint64_t UnsignedMin, UnsignedMax;

  Bounds(const ConstantRange &Signed, const ConstantRange &Unsigned)
      : SignedMin(Signed.getSignedMin().getSExtValue()),
        SignedMax(Signed.getSignedMax().getSExtValue()),
        UnsignedMin(Unsigned.getUnsignedMin().getZExtValue()),
        UnsignedMax(Unsigned.getUnsignedMax().getZExtValue()) {}
};
} // namespace gp
