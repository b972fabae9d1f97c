#pragma once

#include "bounds.h"
#include "inst.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace gp {
using ScevKind = SCEVTypes;
using ScevExpander = SCEVExpander;

inline MaybeScev computed(Scev S) { return isa<SCEVCouldNotCompute>(S) ? nullptr : S; }

inline ScevKind scev_kind(Scev S) { return S->getSCEVType(); }
inline Slice<Scev> scev_operands(Scev S) { return slice(S->operands()); }
inline Value scev_value(Scev S) {
  auto *C = dyn_cast<SCEVConstant>(S);
  return C ? C->getValue() : cast<SCEVUnknown>(S)->getValue();
}
inline Loop scev_loop(Scev S) { return const_cast<Loop>(cast<SCEVAddRecExpr>(S)->getLoop()); }
inline Type scev_type(Scev S) { return S->getType(); }
inline uint16_t scev_size(Scev S) { return S->getExpressionSize(); }
inline uint8_t scev_flags(Scev S) {
  auto *N = dyn_cast<SCEVNAryExpr>(S);
  return N ? flag::NUW * N->hasNoUnsignedWrap() | flag::NSW * N->hasNoSignedWrap() : 0;
}
inline rust::String scev_printed(Scev S) { return printed(*S); }

inline MaybeScev se_of(Evolution E, Value V) {
  return E->isSCEVable(V->getType()) ? E->getSCEV(V) : nullptr;
}
inline Scev se_after(Evolution E, Scev S, Loop L) {
  return E->getSCEVAtScope(S, L->getParentLoop());
}
inline Scev se_add(Evolution E, Scev A, Scev B) { return E->getAddExpr(A, B); }
inline MaybeScev se_sub(Evolution E, Scev A, Scev B) { return computed(E->getMinusSCEV(A, B)); }
inline Scev se_resize(Evolution E, Scev S, Type To, bool IsSigned) {
  return IsSigned ? E->getTruncateOrSignExtend(S, To) : E->getTruncateOrZeroExtend(S, To);
}
inline MaybeScev se_at_iteration(Evolution E, Scev S, Scev Iteration) {
  return computed(cast<SCEVAddRecExpr>(S)->evaluateAtIteration(Iteration, *E));
}
inline bool se_is_invariant(Evolution E, Scev S, Loop L) { return E->isLoopInvariant(S, L); }
inline Bounds se_bounds(Evolution E, Scev S) {
  return {E->getSignedRange(S), E->getUnsignedRange(S)};
}
inline bool se_holds_at(Evolution E, Predicate P, Scev A, Scev B, Inst Place) {
  return E->isKnownPredicateAt(P, A, B, Place);
}
inline bool se_holds_on_entry(Evolution E, Predicate P, Scev A, Scev B, Loop L) {
  return E->isLoopEntryGuardedByCond(L, P, A, B);
}
inline ScalarEvolution::ExitCountKind count_kind(bool AtMost) {
  return AtMost ? ScalarEvolution::SymbolicMaximum : ScalarEvolution::Exact;
}
inline MaybeScev se_back_edges(Evolution E, Loop L, bool AtMost) {
  return computed(E->getBackedgeTakenCount(L, count_kind(AtMost)));
}
inline MaybeScev se_exit_count(Evolution E, Loop L, Block Exiting, bool AtMost) {
  return computed(E->getExitCount(L, Exiting, count_kind(AtMost)));
}
inline void se_forget_value(Evolution E, Value V) { E->forgetValue(V); }
inline void se_forget_loop(Evolution E, Loop L) { E->forgetLoop(L); }
inline void se_forget_dispositions(Evolution E) { E->forgetBlockAndLoopDispositions(); }

inline std::unique_ptr<ScevExpander> expander_new(Evolution E) {
  auto Expander = std::make_unique<SCEVExpander>(*E, "expanded");
  // Canonical mode would add a counter from zero to each loop that it meets.
  Expander->disableCanonicalMode();
  return Expander;
}
inline bool expander_is_safe(const ScevExpander &X, Scev S, Inst Place) {
  return X.isSafeToExpandAt(S, Place);
}
inline bool expander_is_costly(ScevExpander &X, Scev S, Loop L, uint32_t Budget, Target T,
                               Inst Place) {
  return X.isHighCostExpansion(S, L, Budget, T, Place);
}
inline Value expander_expand(ScevExpander &X, Scev S, Inst Place) {
  return X.expandCodeFor(S, S->getType(), Place);
}
} // namespace gp
