#pragma once

#include "handles.h"

namespace llvm {
class PassBuilder;
}

namespace gp {
struct Registration;
struct RustResult;
using PassBuilderRef = PassBuilder *;

void host_register(PassBuilderRef Builder, rust::Box<Registration> Plugin);
const RustResult &host_result(AnalysesRef A, size_t Slot);
void host_fail(rust::Str Message);
} // namespace gp
