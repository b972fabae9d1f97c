#pragma once

#include "analyses.h"
#include "bounds.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"

namespace gp {
inline void known_bits(AnalysesRef A, Value V, Inst Place, uint64_t &Zeros, uint64_t &Ones) {
  auto Known = computeKnownBits(V, A->query(Place));
  Zeros = Known.Zero.getRawData()[0];
  Ones = Known.One.getRawData()[0];
}
inline Bounds known_bounds(AnalysesRef A, Value V, Inst Place) {
  SimplifyQuery Query = A->query(Place);
  WithCache<const llvm::Value *> Cached(V);
  return {computeConstantRangeIncludingKnownBits(Cached, true, Query),
          computeConstantRangeIncludingKnownBits(Cached, false, Query)};
}
inline bool known_non_negative(AnalysesRef A, Value V, Inst Place) {
  return isKnownNonNegative(V, A->query(Place));
}
inline bool known_defined(AnalysesRef A, Value V, Inst Place) {
  return isGuaranteedNotToBeUndefOrPoison(V, A->assumptions(), Place, A->dominators());
}
inline bool known_not_poison(AnalysesRef A, Value V, Inst Place) {
  return isGuaranteedNotToBePoison(V, A->assumptions(), Place, A->dominators());
}
inline MaybeValue known_simpler(AnalysesRef A, Inst I) {
  return simplifyInstruction(I, A->query(I));
}
inline bool known_loadable(AnalysesRef A, Value Pointer, Type T, uint64_t Alignment, Inst Place) {
  return isSafeToLoadUnconditionally(Pointer, T, Align(Alignment), A->F->getDataLayout(), Place);
}
inline size_t assumption_count(AnalysesRef A, Value V) {
  return A->assumptions()->assumptionsFor(V).size();
}
inline MaybeInst assumption_at(AnalysesRef A, Value V, size_t Index) {
  return cast_or_null<Instruction>(A->assumptions()->assumptionsFor(V)[Index].Assume);
}
inline bool poison_is_ub(Inst I) { return programUndefinedIfPoison(I); }
inline Value underlying_object(Value V) { return getUnderlyingObject(V); }
inline bool objects_may_overlap(Aliases AA, Value A, Value B) { return !AA->isNoAlias(A, B); }
} // namespace gp
