// Asks for more unrolling than LLVM's GPU targets do by themselves.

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

// Marks innermost loops to be unrolled as often, up to `most` times, as keeps them within `budget` scalar operations.
// Left alone are those with a pragma or a barrier, and those that the vendors unroll better: with no known bound, or
// with a fixed count and no load.
extern "C" void ferricl_unroll_small_loops(LLVMValueRef handle, unsigned budget, unsigned most) {
  Function &function = *unwrap<Function>(handle);
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  TargetLibraryInfoImpl known(function.getParent()->getTargetTriple());
  TargetLibraryInfo library(known);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  for (Loop *loop : loops.getLoopsInPreorder()) {
    unsigned bound = evolution.getSmallConstantMaxTripCount(loop), size = 0;
    if (!loop->isInnermost() || hasUnrollTransformation(loop) != TM_Unspecified || bound == 0 || bound > 1 << 24)
      continue;
    bool gains = evolution.getSmallConstantTripCount(loop) == 0;
    for (BasicBlock *block : loop->blocks())
      for (Instruction &instruction : *block) {
        auto *call = dyn_cast<CallInst>(&instruction);
        auto *vector = dyn_cast<FixedVectorType>(instruction.getType());
        gains |= isa<LoadInst>(instruction);
        if (call && call->isConvergent())
          size += budget;
        else if (!isa<PHINode, ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction))
          size += vector && !isa<LoadInst>(instruction) ? vector->getNumElements() : 1;
      }
    if (unsigned count = std::min(most, bit_floor(budget / size)); gains && count > 1)
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
  }
}
