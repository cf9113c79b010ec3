// Chooses unroll counts for GPU kernels, from the trip counts that ScalarEvolution finds.

#include "shim.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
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

using LoopSet = SmallSetVector<const Loop *, 8>;

// Collects the loops whose unrolling makes a constant of every offset from `pointer`. False if no loops do that.
bool findIndexingLoops(ScalarEvolution &evolution, AllocaInst &array, Value &pointer, LoopSet &found) {
  auto isUnknown = [&](const SCEV *term) {
    if (auto *counter = dyn_cast<SCEVAddRecExpr>(term)) {
      const Loop *loop = counter->getLoop();
      found.insert(loop);
      return evolution.getSmallConstantTripCount(loop) == 0 || hasUnrollTransformation(loop) != TM_Unspecified;
    }
    auto *unknown = dyn_cast<SCEVUnknown>(term);
    return unknown && unknown->getValue() != &array;
  };
  return all_of(pointer.users(), [&](User *user) {
    if (isa<GetElementPtrInst>(user))
      return !SCEVExprContains(evolution.getSCEV(user), isUnknown) && findIndexingLoops(evolution, array, *user, found);
    auto *store = dyn_cast<StoreInst>(user);
    return isa<LoadInst, MemIntrinsic, LifetimeIntrinsic>(user) || (store && store->getValueOperand() != &pointer);
  });
}

// The operations that unrolling these loops leaves of them, or more than `budget`.
uint64_t unrolledSize(Loops &loops, const LoopSet &unrolled, uint64_t budget) {
  uint64_t size = 0;
  for (const Loop *outermost : unrolled) {
    auto isAround = [&](const Loop *other) { return other != outermost && other->contains(outermost); };
    if (any_of(unrolled, isAround))
      continue;
    for (BasicBlock *block : outermost->blocks()) {
      uint64_t copies = 1;
      for (const Loop *loop = loops.all.getLoopFor(block); loop; loop = loop->getParentLoop())
        if (unrolled.contains(loop))
          copies = std::min(budget + 1, copies * loops.evolution.getSmallConstantTripCount(loop));
      for (Instruction &instruction : *block)
        if ((size += copies * operations_of(instruction)) > budget)
          return size;
    }
  }
  return size;
}
} // namespace

// An array that only the counters of loops with fixed counts index can live in registers once those are unrolled.
extern "C" void ferricl_unroll_array_loops(LLVMValueRef handle, uint64_t mostBytes, uint64_t budget) {
  Function &function = *unwrap<Function>(handle);
  Loops loops(function);
  LoopSet chosen;
  for (Instruction &instruction : function.getEntryBlock()) {
    auto *array = dyn_cast<AllocaInst>(&instruction);
    std::optional<TypeSize> bytes = array ? array->getAllocationSize(function.getDataLayout()) : std::nullopt;
    if (!bytes || *bytes > mostBytes)
      continue;
    LoopSet wanted = chosen;
    if (findIndexingLoops(loops.evolution, *array, *array, wanted) && wanted.size() > chosen.size() &&
        unrolledSize(loops, wanted, budget) <= budget) {
      chosen = std::move(wanted);
      mostBytes -= *bytes;
    }
  }
  for (const Loop *loop : chosen)
    addStringMetadataToLoop(const_cast<Loop *>(loop), "llvm.loop.unroll.count",
                            loops.evolution.getSmallConstantTripCount(loop));
}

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
