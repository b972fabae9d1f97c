#pragma once

#include "handles.h"

namespace gp {
using UseRef = Use *;
using MaybeUse = Use *;
static_assert(sizeof(Use) == 4 * sizeof(void *), "value.rs mirrors llvm::Use");

inline Opcode value_opcode(Value V) {
  auto *I = dyn_cast<Instruction>(V);
  return I ? Opcode(I->getOpcode()) : Opcode::None;
}
inline Type value_type(Value V) { return V->getType(); }
inline MaybeUse value_first_use(Value V) {
  return V->materialized_use_empty() ? nullptr : &*V->materialized_use_begin();
}
inline void value_take_name(Value V, Value From) {
  if (!V->hasName())
    V->takeName(From);
}
inline rust::String value_printed(Value V) { return printed(*V); }
inline rust::String value_printed_as_operand(Value V) {
  std::string Text;
  raw_string_ostream Stream(Text);
  V->printAsOperand(Stream, false);
  return copy(Text);
}
} // namespace gp
