#pragma once

#include "handles.h"
#include "llvm/Support/CommandLine.h"

namespace gp {
using TextOption = cl::list<std::string>;

inline void option_register(rust::Str Name, rust::Str Help) {
  new TextOption(ref(Name), cl::desc(ref(Help)), cl::ValueOptional, cl::value_desc("value"));
}
inline rust::Vec<rust::String> option_values(rust::Str Name) {
  rust::Vec<rust::String> Values;
  if (cl::Option *Option = cl::getRegisteredOptions().lookup(ref(Name)))
    for (const std::string &Each : *static_cast<TextOption *>(Option))
      Values.push_back(copy(Each));
  return Values;
}
inline bool option_is_given(rust::Str Name) {
  cl::Option *Option = cl::getRegisteredOptions().lookup(ref(Name));
  return Option && Option->getNumOccurrences();
}
} // namespace gp
