#pragma once

#include "handles.h"
#include "llvm/IR/DataLayout.h"

namespace gp {
inline uint32_t type_int_bits(Type T) { return T->isIntegerTy() ? T->getIntegerBitWidth() : 0; }
inline bool type_is_float(Type T) { return T->isFloatingPointTy(); }
inline int32_t type_precision(Type T) { return T->getFPMantissaWidth(); }
inline bool type_has_fixed_size(Type T) { return T->isSized() && !T->isScalableTy(); }
inline bool type_is_lane(Type T) { return VectorType::isValidElementType(T); }
inline rust::String type_printed(Type T) { return printed(*T); }

inline uint64_t layout_bits(Layout L, Type T) {
  bool IsScalar = T->isIntOrPtrTy() || T->isFloatingPointTy();
  return IsScalar || type_has_fixed_size(T) ? L->getTypeSizeInBits(T).getFixedValue() : UINT64_MAX;
}
inline uint32_t layout_index_bits(Layout L, Type T) { return L->getIndexTypeSizeInBits(T); }
inline bool layout_is_non_integral(Layout L, Type T) {
  return L->isNonIntegralPointerType(T->getScalarType());
}
inline bool layout_is_legal_int(Layout L, uint64_t Bits) { return L->isLegalInteger(Bits); }
inline uint32_t layout_widest_legal_int(Layout L) { return L->getLargestLegalIntTypeSizeInBits(); }
} // namespace gp
