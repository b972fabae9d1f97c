// The C++ side of the handles that Rust holds, and conversions for the forwarders.
#pragma once

#include "rust/cxx.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/raw_ostream.h"

namespace llvm {
class AAResults;
class DominatorTree;
class IRBuilderBase;
class Loop;
class LoopInfo;
class SCEV;
class ScalarEvolution;
class TargetTransformInfo;
} // namespace llvm

namespace gp {
using namespace llvm;

using Value = llvm::Value *;
using Inst = Instruction *;
using Block = BasicBlock *;
using Function = llvm::Function *;
using Type = llvm::Type *;
using Layout = const DataLayout *;
using Location = DILocation *;
using BuilderRef = IRBuilderBase *;
using Dominators = DominatorTree *;
using Loops = LoopInfo *;
using Loop = llvm::Loop *;
using Evolution = ScalarEvolution *;
using Scev = const SCEV *;
using Target = TargetTransformInfo *;
using Aliases = AAResults *;
using AnalysesRef = struct Analyses *;

// These may be null.
using MaybeValue = Value;
using MaybeInst = Inst;
using MaybeBlock = Block;
using MaybeLocation = Location;
using MaybeLoop = Loop;
using MaybeScev = Scev;

using Predicate = CmpInst::Predicate;

enum class Opcode : uint8_t {
  None,
#define HANDLE_INST(Number, Name, Class) Name = Number,
#include "llvm/IR/Instruction.def"
};

template <typename T> using Slice = rust::Slice<const T>;
using Bytes = Slice<uint8_t>;

inline StringRef ref(rust::Str S) { return {S.data(), S.size()}; }
inline StringRef ref(const rust::String &S) { return {S.data(), S.size()}; }
template <typename T> ArrayRef<T> ref(Slice<T> S) { return {S.data(), S.size()}; }
template <typename T> Slice<T> slice(ArrayRef<T> A) { return {A.data(), A.size()}; }
inline Bytes bytes(StringRef S) { return {S.bytes_begin(), S.size()}; }
inline rust::String copy(StringRef S) { return rust::String::lossy(S.data(), S.size()); }

template <typename T, typename Range> void append(rust::Vec<T> &Out, Range &&Items) {
  for (T Item : Items)
    Out.push_back(Item);
}

template <typename T> rust::String printed(const T &Object) {
  std::string Text;
  raw_string_ostream(Text) << Object;
  return copy(Text);
}
} // namespace gp
