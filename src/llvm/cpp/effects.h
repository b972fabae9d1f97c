#pragma once

#include "analyses.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/Instructions.h"

namespace gp {
inline MemoryLocation anywhere_like(Inst I, Value Pointer) {
  AAMDNodes Tags;
  Tags.TBAA = I->getMetadata(LLVMContext::MD_tbaa);
  return MemoryLocation::getBeforeOrAfter(Pointer, Tags);
}
inline bool accesses_may_overlap(Aliases AA, Inst A, Value AtA, Inst B, Value AtB) {
  return !AA->isNoAlias(anywhere_like(A, AtA), anywhere_like(B, AtB));
}
inline bool is_never_written(Aliases AA, Value Pointer) {
  return !isModSet(AA->getModRefInfoMask(MemoryLocation::getBeforeOrAfter(Pointer)));
}
inline Value strip_constant_offsets(Value Pointer, Function F, int64_t &Offset) {
  APInt Sum(F->getDataLayout().getIndexTypeSizeInBits(Pointer->getType()), 0);
  Value Base = Pointer->stripAndAccumulateConstantOffsets(F->getDataLayout(), Sum, true);
  if (Base->getType() != Pointer->getType() || !Sum.isSignedIntN(48))
    return Pointer;
  Offset = Sum.getSExtValue();
  return Base;
}
inline bool call_may_change(Aliases AA, Inst Call, Inst Access) {
  return isModSet(AA->getModRefInfo(Call, MemoryLocation::get(Access)));
}
inline bool call_touches_only_errno(Inst Call) {
  MemoryEffects Effects = cast<CallBase>(Call)->getMemoryEffects();
  return Effects.getWithoutLoc(IRMemLocation::ErrnoMem).doesNotAccessMemory() &&
         Effects.onlyWritesMemory();
}
inline bool call_reads_only_arguments(Inst Call) {
  MemoryEffects Effects = cast<CallBase>(Call)->getMemoryEffects();
  return Effects.onlyAccessesArgPointees() && Effects.onlyReadsMemory();
}
inline bool does_the_same(Inst A, Inst B) {
  return A->isSameOperationAs(B) && A->hasSameSubclassOptionalData(B);
}
inline bool call_is_no_builtin(Inst Call) { return cast<CallBase>(Call)->isNoBuiltin(); }
inline bool call_has_bundles(Inst Call) { return cast<CallBase>(Call)->hasOperandBundles(); }
} // namespace gp
