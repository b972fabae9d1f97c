#pragma once

#include "handles.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugProgramInstruction.h"

namespace gp {
using Record = DbgVariableRecord *;

inline bool function_has_debug_info(Function F) { return F->hasMetadata() && F->getSubprogram(); }
inline bool value_has_records(Value V) { return V->isUsedByMetadata(); }
inline void value_records(Value V, rust::Vec<Record> &Out) {
  SmallVector<Record> Users;
  findDbgUsers(V, Users);
  append(Out, Users);
}
inline void inst_assignments(Inst I, rust::Vec<Record> &Out) {
  append(Out, at::getDVRAssignmentMarkers(I));
}

inline bool record_is_value(Record R) { return R->isDbgValue(); }
inline bool record_is_assignment(Record R) { return R->isDbgAssign(); }
inline MaybeValue record_address(Record R) {
  if (R->isDbgAssign())
    return R->getAddress();
  return R->hasArgList() ? nullptr : R->getVariableLocationOp(0);
}
inline Slice<uint64_t> record_address_expression(Record R) {
  return slice((R->isDbgAssign() ? R->getAddressExpression() : R->getExpression())->getElements());
}
inline bool record_fragment(Record R, uint64_t &Offset, uint64_t &Size) {
  auto Fragment = R->getFragment();
  if (Fragment)
    Offset = Fragment->OffsetInBits, Size = Fragment->SizeInBits;
  return Fragment.has_value();
}
inline uint64_t record_variable_bits(Record R) {
  return R->getVariable()->getSizeInBits().value_or(0);
}
inline rust::String record_name(Record R) {
  return rust::String::lossy(R->getVariable()->getName().str());
}
inline rust::String record_field_name(Record R, uint64_t Offset) {
  DIType *Whole = R->getVariable()->getType();
  for (int Steps = 0; Steps < 8 && isa_and_nonnull<DIDerivedType>(Whole); Steps++)
    Whole = cast<DIDerivedType>(Whole)->getBaseType();
  if (auto *Struct = dyn_cast_or_null<DICompositeType>(Whole))
    for (DINode *Element : Struct->getElements())
      if (auto *Field = dyn_cast_or_null<DIDerivedType>(Element))
        if (Field->getTag() == dwarf::DW_TAG_member && !Field->isStaticMember() &&
            Field->getOffsetInBits() == 8 * Offset)
          return rust::String::lossy(Field->getName().str());
  return {};
}
inline size_t record_variable(Record R) { return reinterpret_cast<size_t>(R->getVariable()); }
inline size_t record_inlined_at(Record R) {
  return reinterpret_cast<size_t>(R->getDebugLoc().getInlinedAt());
}
inline Inst record_place(Record R) { return R->getMarker()->MarkedInstr; }
inline void record_erase(Record R) { R->eraseFromParent(); }

inline DIExpression *expression(Value V, Slice<uint64_t> Operations) {
  return DIExpression::get(V->getContext(), ref(Operations));
}
inline void record_add_value(Record Like, Value V, Slice<uint64_t> Operations, Inst Place) {
  Record New = DbgVariableRecord::createDbgVariableRecord(
      V, Like->getVariable(), expression(V, Operations), getDebugValueLoc(Like));
  Place->getParent()->insertDbgRecordBefore(New, Place->getIterator());
}
inline void record_add_declare(Record Like, Value Address, Slice<uint64_t> Operations) {
  DbgVariableRecord::createDVRDeclare(Address, Like->getVariable(), expression(Address, Operations),
                                      Like->getDebugLoc())
      ->insertBefore(Like);
}
inline void record_add_assignment(Record Like, Inst Object, Slice<uint64_t> Operations,
                                  Slice<uint64_t> AddressOperations) {
  LLVMContext &C = Object->getContext();
  if (!Object->hasMetadata(LLVMContext::MD_DIAssignID))
    Object->setMetadata(LLVMContext::MD_DIAssignID, DIAssignID::getDistinct(C));
  DbgVariableRecord::createLinkedDVRAssign(Object, PoisonValue::get(llvm::Type::getInt1Ty(C)),
                                           Like->getVariable(), expression(Object, Operations),
                                           Object, expression(Object, AddressOperations),
                                           Like->getDebugLoc());
}
} // namespace gp
