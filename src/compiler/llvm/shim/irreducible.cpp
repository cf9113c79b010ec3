// Gives every loop a single entry. This stands in for LLVM 22's `fix-irreducible`, which miscompiles loops that are
// entered by critical edges.

#include "shim.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>

using namespace llvm;

namespace {

// Leads every edge to one of `entries` through a new header, which dispatches on where the edge was going. No entry
// dominates another, so the only values that have to move are the entries' phis.
void mergeEntries(ArrayRef<BasicBlock *> entries) {
  Function &function = *entries[0]->getParent();
  auto addBlock = [&] { return BasicBlock::Create(function.getContext(), "", &function); };
  BasicBlock *header = addBlock();
  IRBuilder<> builder(header);
  PHINode *destination = builder.CreatePHI(builder.getInt32Ty(), 0);
  // A Boolean moves as an integer. AMD's code generator keeps an `i1` as a lane mask, and for a phi of this header it
  // loses the bits of the lanes that leave the loop before others.
  auto carried = [&](Type *type) { return type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(32) : type; };
  SmallVector<std::pair<PHINode *, PHINode *>> phis;
  for (BasicBlock *entry : entries)
    for (PHINode &phi : entry->phis())
      phis.push_back({&phi, builder.CreatePHI(carried(phi.getType()), 0)});

  for (auto [index, entry] : enumerate(entries))
    for (BasicBlock *source : SmallSetVector<BasicBlock *, 8>(pred_begin(entry), pred_end(entry))) {
      BasicBlock *edge = addBlock();
      IRBuilder<> onEdge(BranchInst::Create(header, edge));
      source->getTerminator()->replaceSuccessorWith(entry, edge);
      destination->addIncoming(builder.getInt32(index), edge);
      for (auto [old, moved] : phis) {
        bool isUsed = old->getParent() == entry;
        Value *value = isUsed ? old->getIncomingValueForBlock(source) : PoisonValue::get(old->getType());
        moved->addIncoming(onEdge.CreateZExt(value, moved->getType()), edge);
      }
    }
  for (auto [old, moved] : phis) {
    BasicBlock *entry = old->getParent();
    old->replaceAllUsesWith(IRBuilder<>(entry, entry->getFirstInsertionPt()).CreateTrunc(moved, old->getType()));
    old->eraseFromParent();
  }

  // Branches and no switch, since AMD's code generator has lowered its switches by now.
  for (auto [index, entry] : enumerate(entries.drop_back())) {
    BasicBlock *next = index + 2 == entries.size() ? entries.back() : addBlock();
    builder.CreateCondBr(builder.CreateICmpEQ(destination, builder.getInt32(index)), entry, next);
    builder.SetInsertPoint(next);
  }
}

// The outermost cycles that have several entries. No two share a block.
SmallVector<const Cycle *> irreducibleCycles(const CycleInfo &cycles) {
  SmallVector<const Cycle *> pending(cycles.toplevel_cycles()), found;
  while (!pending.empty()) {
    const Cycle *cycle = pending.pop_back_val();
    if (cycle->isReducible())
      append_range(pending, cycle->children());
    else
      found.push_back(cycle);
  }
  return found;
}

bool makeReducible(Function &function) {
  for (bool changed = false;; changed = true) {
    CycleInfo cycles;
    cycles.compute(function);
    auto found = irreducibleCycles(cycles);
    if (found.empty())
      return changed;
    for (const Cycle *cycle : found)
      mergeEntries(cycle->getEntries());
  }
}

struct MakeReducible final : FunctionPass {
  static inline char ID;
  MakeReducible() : FunctionPass(ID) {}
  StringRef getPassName() const override { return "Give every loop a single entry"; }
  bool runOnFunction(Function &function) override { return makeReducible(function); }
};

} // namespace

Pass *createMakeReducible() { return new MakeReducible; }

extern "C" void ferricl_make_reducible(LLVMModuleRef module) {
  for (Function &function : *unwrap(module))
    if (!function.isDeclaration())
      makeReducible(function);
}
