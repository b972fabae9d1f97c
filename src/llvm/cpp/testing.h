#pragma once

#include "handles.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"

namespace gp {
using PassBuilderRef = PassBuilder *;

struct TestHost {
  PassBuilder Builder;

  PassBuilderRef builder() { return &Builder; }

  rust::String run(rust::Str Text, rust::Str Pipeline) {
    LLVMContext Context;
    SMDiagnostic Failure;
    auto Parsed = parseAssemblyString(std::string(Text), Failure, Context);
    if (!Parsed)
      reportFatalUsageError(Failure.getMessage());
    LoopAnalysisManager OfLoops;
    FunctionAnalysisManager OfFunctions;
    CGSCCAnalysisManager OfComponents;
    ModuleAnalysisManager OfModules;
    Builder.registerLoopAnalyses(OfLoops);
    Builder.registerFunctionAnalyses(OfFunctions);
    Builder.registerCGSCCAnalyses(OfComponents);
    Builder.registerModuleAnalyses(OfModules);
    Builder.crossRegisterProxies(OfLoops, OfFunctions, OfComponents, OfModules);
    ModulePassManager Passes;
    ExitOnError()(Builder.parsePassPipeline(Passes, ref(Pipeline)));
    Passes.addPass(VerifierPass());
    Passes.run(*Parsed, OfModules);
    return printed(*Parsed);
  }
};

inline std::unique_ptr<TestHost> test_host() { return std::make_unique<TestHost>(); }
} // namespace gp
