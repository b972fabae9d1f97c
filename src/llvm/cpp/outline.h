#pragma once

#include "handles.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Function.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

namespace gp {
inline Value furthest_object(Value Pointer) { return getUnderlyingObject(Pointer, 0); }
inline Function blocks_outline(Slice<Block> Blocks, rust::Str Suffix) {
  Function From = Blocks[0]->getParent();
  CodeExtractor Extractor(ArrayRef(Blocks.data(), Blocks.size()), nullptr, false, nullptr, nullptr,
                          nullptr, false, true, nullptr, ref(Suffix).str());
  // The cache only finds stack objects to move along, and filling it walks the whole function.
  std::unique_ptr<llvm::Function> Empty(
      llvm::Function::Create(From->getFunctionType(), GlobalValue::ExternalLinkage, 0));
  Function To = Extractor.extractCodeRegion(CodeExtractorAnalysisCache(*Empty));
  To->setSection(From->getSection());
  To->removeFnAttr(Attribute::AlwaysInline);
  To->addFnAttr(Attribute::NoInline);
  return To;
}
} // namespace gp
