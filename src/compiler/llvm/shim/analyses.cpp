// LLVM's analyses of control flow and addresses. Each result is handed over as a list of handles or words.

#include "shim.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

template <typename... Words> static void put(Sink list, Words... words) {
  uintptr_t all[] = {uintptr_t(words)...};
  list({reinterpret_cast<const char *>(all), sizeof all});
}

// Each block that can be reached, but for the entry, with its immediate dominator.
extern "C" void ferricl_dominators(LLVMValueRef handle, Sink list) {
  Function &function = *unwrap<Function>(handle);
  DominatorTree dominators(function);
  for (BasicBlock &block : function)
    if (DomTreeNode *node = dominators.getNode(&block); node && node->getIDom())
      put(list, &block, node->getIDom()->getBlock());
}

// The preheader, header, latch and exit of each loop, outer ones first. A loop that never ends has a null exit. Returns
// false unless each is in LoopSimplify form and has at most one exit block.
extern "C" bool ferricl_loops(LLVMValueRef handle, Sink list) {
  DominatorTree dominators(*unwrap<Function>(handle));
  LoopInfo loops(dominators);
  for (Loop *loop : loops.getLoopsInPreorder()) {
    BasicBlock *exit = loop->getUniqueExitBlock();
    if (!loop->isLoopSimplifyForm() || (!exit && !loop->hasNoExitBlocks()))
      return false;
    put(list, loop->getLoopPreheader(), loop->getHeader(), loop->getLoopLatch(), exit);
  }
  return true;
}

extern "C" void ferricl_blocks_in_cycles(LLVMValueRef handle, Sink list) {
  CycleInfo cycles;
  cycles.compute(*unwrap<Function>(handle));
  for (const Cycle *cycle : cycles.toplevel_cycles())
    for (BasicBlock *block : cycle->blocks())
      put(list, block);
}

// The target of each back edge. Every cycle has one, reducible or not.
extern "C" void ferricl_back_edge_targets(LLVMValueRef handle, Sink list) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> edges;
  FindFunctionBackedges(*unwrap<Function>(handle), edges);
  SmallPtrSet<const BasicBlock *, 8> seen;
  for (auto [latch, header] : edges)
    if (seen.insert(header).second)
      put(list, header);
}

// Each variable index of a getelementptr with its factor in bytes. Returns the constant part.
extern "C" int64_t ferricl_offset_of(LLVMModuleRef module, LLVMValueRef handle, Sink list) {
  auto *address = unwrap<GetElementPtrInst>(handle);
  const DataLayout &layout = unwrap(module)->getDataLayout();
  unsigned bits = layout.getIndexTypeSizeInBits(address->getType());
  SmallMapVector<Value *, APInt, 4> terms;
  APInt constant(bits, 0);
  address->collectOffset(layout, bits, terms, constant);
  for (auto &[index, factor] : terms)
    put(list, index, factor.getSExtValue());
  return constant.getSExtValue();
}
