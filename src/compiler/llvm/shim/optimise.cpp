// Runs the optimiser. LLVMRunPasses would set up every one of opt's instrumentations each time, which is a fifteenth
// of a small program's build.

#include "shim.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Transforms/Scalar/DeadStoreElimination.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>
#include <llvm/Transforms/Vectorize/SLPVectorizer.h>

using namespace llvm;

namespace {

// The names in ../budgets.rs, by the name of the pass's class. Empty for a pass that has no budget.
StringRef budgetOf(StringRef pass) {
  return pass == DSEPass::name()             ? "dse"
         : pass == SLPVectorizerPass::name() ? "slp-vectorizer"
         : pass == LoopVectorizePass::name() ? "loop-vectorize"
                                             : "";
}

template <typename Unit>
Error run(PassBuilder &builder, StringRef pipeline, Unit &unit, AnalysisManager<Unit> &analyses) {
  PassManager<Unit> passes;
  if (Error error = builder.parsePassPipeline(passes, pipeline))
    return error;
  passes.run(unit, analyses);
  return Error::success();
}

} // namespace

// With `only`, the pipeline is one of function passes for that function. Returns whether it could be parsed.
extern "C" bool ferricl_optimise(TargetMachine *machine, LLVMModuleRef module, LLVMValueRef only, Bytes pipeline,
                                 Budgets allows, Sink log) {
  PassInstrumentationCallbacks callbacks;
  OptNoneInstrumentation optNone(false);
  optNone.registerCallbacks(callbacks);
  callbacks.registerShouldRunOptionalPassCallback([allows](StringRef pass, Any unit) {
    const Function **function = any_cast<const Function *>(&unit);
    StringRef name = function ? budgetOf(pass) : "";
    return name.empty() || allows({name.data(), name.size()}, wrap(*function));
  });
  PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  PassBuilder builder(machine, tuning, std::nullopt, &callbacks);

  LoopAnalysisManager ofLoops;
  FunctionAnalysisManager ofFunctions;
  CGSCCAnalysisManager ofComponents;
  ModuleAnalysisManager ofModule;
  builder.registerLoopAnalyses(ofLoops);
  builder.registerFunctionAnalyses(ofFunctions);
  builder.registerCGSCCAnalyses(ofComponents);
  builder.registerModuleAnalyses(ofModule);
  builder.crossRegisterProxies(ofLoops, ofFunctions, ofComponents, ofModule);

  Error error = only ? run(builder, pipeline.view(), *unwrap<Function>(only), ofFunctions)
                     : run(builder, pipeline.view(), *unwrap(module), ofModule);
  if (!error)
    return true;
  log(toString(std::move(error)));
  return false;
}
