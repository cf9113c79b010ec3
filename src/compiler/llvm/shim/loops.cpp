// Chooses unroll counts for the variants of GPU kernels, from the trip counts that ScalarEvolution finds.

#include "shim.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace {
struct Loops {
  DominatorTree dominators;
  LoopInfo all;
  TargetLibraryInfoImpl known;
  TargetLibraryInfo library;
  AssumptionCache assumptions;
  ScalarEvolution evolution;

  explicit Loops(Function &function)
      : dominators(function), all(dominators), known(function.getParent()->getTargetTriple()), library(known),
        assumptions(function), evolution(function, library, assumptions, dominators, all) {}
};

unsigned operations_of(Instruction &instruction) {
  auto *vector = dyn_cast<FixedVectorType>(instruction.getType());
  if (isa<PHINode, ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction))
    return 0;
  return vector && !isa<LoadInst>(instruction) ? vector->getNumElements() : 1;
}
} // namespace

// Marks innermost loops to be unrolled as often, up to `most` times, as keeps them within `budget` scalar operations.
// Left alone are those with a pragma or a barrier, and those that the vendors unroll better: with no known bound, or
// with a fixed count and no load.
extern "C" void ferricl_unroll_small_loops(LLVMValueRef handle, unsigned budget, unsigned most) {
  Loops loops(*unwrap<Function>(handle));
  ScalarEvolution &evolution = loops.evolution;
  for (Loop *loop : loops.all.getLoopsInPreorder()) {
    unsigned bound = evolution.getSmallConstantMaxTripCount(loop), size = 0;
    if (!loop->isInnermost() || hasUnrollTransformation(loop) != TM_Unspecified || bound == 0 || bound > 1 << 24)
      continue;
    bool gains = evolution.getSmallConstantTripCount(loop) == 0;
    for (BasicBlock *block : loop->blocks())
      for (Instruction &instruction : *block) {
        auto *call = dyn_cast<CallInst>(&instruction);
        gains |= isa<LoadInst>(instruction);
        size += call && call->isConvergent() ? budget : operations_of(instruction);
      }
    if (unsigned count = std::min(most, bit_floor(budget / size)); gains && count > 1)
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
  }
}
