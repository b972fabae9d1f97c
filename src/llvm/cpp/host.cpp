// Passes and analyses for LLVM's managers, whose names and bodies are in Rust.
//
// LLVM's own adaptors take a pass's name from its C++ type. These implement the managers' virtual
// interfaces instead, so that one type serves every pass.

#include "geppasses/src/llvm/host.rs.h"

#include "analyses.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

namespace gp {
namespace {
static_assert(LLVM_PLUGIN_API_VERSION == 2 && sizeof(PassPluginLibraryInfo) == 5 * sizeof(void *),
              "host.rs mirrors PassPluginLibraryInfo of LLVM 22");

using SharedPlugin = std::shared_ptr<rust::Box<Registration>>;
using Elements = ArrayRef<PassBuilder::PipelineElement>;

// Adds the bits of `Preserved` in host.rs to a set.
PreservedAnalyses preserved(uint8_t Bits, PreservedAnalyses Set) {
  if (Bits == 255)
    return PreservedAnalyses::all();
  if (Bits & 1)
    Set.preserveSet<CFGAnalyses>();
  if (Bits & 2)
    Set.preserve<DominatorTreeAnalysis>();
  if (Bits & 4)
    Set.preserve<LoopAnalysis>();
  if (Bits & 8)
    Set.preserve<ScalarEvolutionAnalysis>();
  return Set;
}

template <typename... Signature> struct Model : detail::PassConcept<Signature...> {
  // Holds one pass.
  rust::Vec<RustPass> Held;

  explicit Model(rust::Vec<RustPass> Held) : Held(std::move(Held)) {}
  const RustPass &pass() const { return Held.front(); }
  StringRef name() const override { return ref(pass().class_of()); }
  bool isRequired() const override { return pass().is_required(); }
  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)>) override {
    Out << ref(pass().text());
  }
};

struct FunctionModel : Model<llvm::Function, FunctionAnalysisManager> {
  using Model::Model;
  FunctionPassManager CleanUp;

  PreservedAnalyses run(llvm::Function &F, FunctionAnalysisManager &Manager) override {
    if (pass().takes_clean_up_request())
      return CleanUp.run(F, Manager);
    Analyses A{&F, &Manager};
    return preserved(pass().run(&A, nullptr), PreservedAnalyses::none());
  }
};

struct LoopModel
    : Model<llvm::Loop, LoopAnalysisManager, LoopStandardAnalysisResults &, LPMUpdater &> {
  using Model::Model;

  PreservedAnalyses run(llvm::Loop &L, LoopAnalysisManager &, LoopStandardAnalysisResults &Standard,
                        LPMUpdater &Updater) override {
    Analyses A{L.getHeader()->getParent(), nullptr, &Standard, &Updater};
    PreservedAnalyses Kept = getLoopPassPreservedAnalyses();
    if (Standard.MSSA) {
      A.MemoryUpdater.emplace(Standard.MSSA);
      Kept.preserve<MemorySSAAnalysis>();
    }
    return preserved(pass().run(&A, &L), std::move(Kept));
  }
};

// The managers keep their lists of passes protected; a subclass may name them.
struct FunctionList : FunctionPassManager {
  static void add(FunctionPassManager &To, std::unique_ptr<FunctionModel> Pass) {
    (To.*&FunctionList::Passes).push_back(std::move(Pass));
  }
};

struct LoopList : LoopPassManager {
  static void add(LoopPassManager &To, rust::Vec<RustPass> Pass) {
    (To.*&LoopList::LoopPasses).push_back(std::make_unique<LoopModel>(std::move(Pass)));
    (To.*&LoopList::IsLoopNestPass).push_back(false);
  }
};

void add_text(PassBuilder &Builder, FunctionPassManager &To, StringRef Text) {
  if (!Text.empty())
    if (Error Failure = Builder.parsePassPipeline(To, Text))
      reportFatalUsageError(std::move(Failure));
}

rust::Vec<RustPass> parse(const Registration &Plugin, StringRef Name, Elements Inner) {
  rust::Vec<RustPass> Found;
  if (Inner.empty())
    Plugin.parse(copy(Name), Found);
  return Found;
}

bool add_pass(PassBuilder &Builder, FunctionPassManager &To, rust::Vec<RustPass> Found) {
  if (Found.empty())
    return false;
  if (Found.front().is_loop_pass()) {
    LoopPassManager Loops;
    LoopList::add(Loops, std::move(Found));
    To.addPass(createFunctionToLoopPassAdaptor(std::move(Loops)));
    return true;
  }
  auto Pass = std::make_unique<FunctionModel>(std::move(Found));
  add_text(Builder, Pass->CleanUp, ref(Pass->pass().clean_up_pipeline()));
  FunctionList::add(To, std::move(Pass));
  return true;
}

void register_parsers(PassBuilder &Builder, const SharedPlugin &Plugin) {
  Builder.registerPipelineParsingCallback([=](StringRef Name, LoopPassManager &To, Elements Inner) {
    auto Found = parse(**Plugin, Name, Inner);
    if (Found.empty() || !Found.front().is_loop_pass())
      return false;
    LoopList::add(To, std::move(Found));
    return true;
  });
  Builder.registerPipelineParsingCallback(
      [=, &Builder](StringRef Name, FunctionPassManager &To, Elements Inner) {
        return add_pass(Builder, To, parse(**Plugin, Name, Inner));
      });
  // LLVM probes with an empty manager to learn what kind of pipeline a first name starts.
  Builder.registerPipelineParsingCallback(
      [=, &Builder](StringRef Name, ModulePassManager &To, Elements Inner) {
        FunctionPassManager Passes;
        if (To.isEmpty() || !add_pass(Builder, Passes, parse(**Plugin, Name, Inner)))
          return false;
        To.addPass(createModuleToFunctionPassAdaptor(std::move(Passes)));
        return true;
      });
}

void register_extensions(PassBuilder &Builder, const SharedPlugin &Plugin) {
  auto Extend = [=, &Builder](Point Where, FunctionPassManager &To, OptimizationLevel O) {
    add_text(Builder, To, ref((*Plugin)->pipeline(Where, {O.getSpeedupLevel(), O.getSizeLevel()})));
  };
  auto ExtendModule = [=](Point Where, ModulePassManager &To, OptimizationLevel O) {
    FunctionPassManager Passes;
    Extend(Where, Passes, O);
    if (!Passes.isEmpty())
      To.addPass(createModuleToFunctionPassAdaptor(std::move(Passes)));
  };
  Builder.registerPeepholeEPCallback([=](auto &To, auto O) { Extend(Point::Peephole, To, O); });
  Builder.registerScalarOptimizerLateEPCallback(
      [=](auto &To, auto O) { Extend(Point::ScalarOptimizerLate, To, O); });
  Builder.registerVectorizerStartEPCallback(
      [=](auto &To, auto O) { Extend(Point::VectorizerStart, To, O); });
  Builder.registerOptimizerLastEPCallback([=](auto &To, auto O, ThinOrFullLTOPhase Phase) {
    bool BeforeLink =
        Phase == ThinOrFullLTOPhase::ThinLTOPreLink || Phase == ThinOrFullLTOPhase::FullLTOPreLink;
    ExtendModule(BeforeLink ? Point::LastBeforeLink : Point::Last, To, O);
  });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [=](auto &To, auto O) { ExtendModule(Point::Last, To, O); });
}

void register_instrumentation(PassInstrumentationCallbacks &Callbacks, const SharedPlugin &Plugin) {
  for (const Names &Each : (*Plugin)->names())
    Callbacks.addClassToPassName(ref(Each.class_name), ref(Each.name));
  auto Watch = [=](bool IsStart) {
    return [=](StringRef Class, auto &&...) {
      if (Class == "ModuleToPostOrderCGSCCPassAdaptor")
        (*Plugin)->set_walks_call_graph(IsStart);
    };
  };
  Callbacks.registerBeforeNonSkippedPassCallback(Watch(true));
  Callbacks.registerAfterPassCallback(Watch(false));
}

// LLVM tells analyses apart by their C++ types, so ours take numbered slots.
template <size_t N> struct Slot {
  struct Result {
    rust::Box<RustResult> Held;
    bool invalidate(llvm::Function &, const PreservedAnalyses &Kept,
                    FunctionAnalysisManager::Invalidator &) {
      return !Kept.areAllPreserved();
    }
  };

  static AnalysisKey *ID() {
    static AnalysisKey Key;
    return &Key;
  }

  SharedPlugin Plugin;
};
} // namespace
} // namespace gp

template <size_t N, typename Invalidator>
struct llvm::detail::AnalysisPassModel<llvm::Function, gp::Slot<N>, Invalidator>
    : AnalysisPassConcept<llvm::Function, Invalidator> {
  using Result = typename gp::Slot<N>::Result;
  gp::SharedPlugin Plugin;

  explicit AnalysisPassModel(gp::Slot<N> Slot) : Plugin(Slot.Plugin) {}
  StringRef name() const override { return gp::ref((*Plugin)->analysis_class(N)); }
  std::unique_ptr<AnalysisResultConcept<llvm::Function, Invalidator>>
  run(llvm::Function &F, FunctionAnalysisManager &Manager) override {
    gp::Analyses A{&F, &Manager};
    return std::make_unique<AnalysisResultModel<llvm::Function, gp::Slot<N>, Result, Invalidator>>(
        Result{(*Plugin)->analyse(N, &A)});
  }
};

namespace gp {
void host_register(PassBuilderRef Builder, rust::Box<Registration> Registered) {
  auto Plugin = std::make_shared<rust::Box<Registration>>(std::move(Registered));
  register_parsers(*Builder, Plugin);
  register_extensions(*Builder, Plugin);
  Builder->registerAnalysisRegistrationCallback([=](FunctionAnalysisManager &Manager) {
    Manager.registerPass([&] { return Slot<0>{Plugin}; });
    Manager.registerPass([&] { return Slot<1>{Plugin}; });
  });
  if (auto *Instrumentation = Builder->getPassInstrumentationCallbacks())
    register_instrumentation(*Instrumentation, Plugin);
}

const RustResult &host_result(AnalysesRef A, size_t N) {
  if (!A->Manager || N > 1)
    reportFatalInternalError("geppasses: this analysis has no slot, or a loop pass asked for it");
  return N == 0 ? *A->get<Slot<0>>()->Held : *A->get<Slot<1>>()->Held;
}

void host_fail(rust::Str Message) { reportFatalUsageError(ref(Message)); }
} // namespace gp
