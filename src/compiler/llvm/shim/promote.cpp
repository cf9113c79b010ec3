// Promotes variables to SSA values, in a time that depends on how far each is live. LLVM's `sroa` and `mem2reg` go over
// all blocks that a variable's stores dominate.

#include "shim.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace {

// Whether it is only loaded and stored, as a whole.
bool isPlain(AllocaInst &variable) {
  return variable.isStaticAlloca() && !variable.isArrayAllocation() && all_of(variable.users(), [&](User *user) {
    if (auto *load = dyn_cast<LoadInst>(user))
      return load->isSimple() && load->getType() == variable.getAllocatedType();
    if (auto *store = dyn_cast<StoreInst>(user))
      return store->isSimple() && store->getValueOperand() != &variable &&
             store->getValueOperand()->getType() == variable.getAllocatedType();
    return cast<Instruction>(user)->isLifetimeStartOrEnd();
  });
}

void promote(AllocaInst &variable, BasicBlock &start) {
  SmallVector<Instruction *> accesses;
  for (User *user : make_early_inc_range(variable.users()))
    if (isa<LoadInst, StoreInst>(user))
      accesses.push_back(cast<Instruction>(user));
    else
      cast<Instruction>(user)->eraseFromParent();
  // The updater would take a variable that is not set for poison.
  IRBuilder<> builder(start.getTerminator());
  accesses.push_back(builder.CreateStore(UndefValue::get(variable.getAllocatedType()), &variable));
  SSAUpdater updater;
  LoadAndStorePromoter(accesses, updater).run(accesses);
  variable.eraseFromParent();
}

// Returns whether there were any.
bool promoteAll(Function &function, function_ref<bool(AllocaInst &)> isWanted) {
  BasicBlock &entry = function.getEntryBlock();
  SmallVector<AllocaInst *> variables;
  for (Instruction &instruction : entry)
    if (auto *variable = dyn_cast<AllocaInst>(&instruction); variable && isWanted(*variable) && isPlain(*variable))
      variables.push_back(variable);
  // The first stores get a block of their own, since the updater reads all of a block that has several accesses.
  BasicBlock *start = BasicBlock::Create(function.getContext(), "", &function, &entry);
  Instruction *jump = BranchInst::Create(&entry, start);
  for (Instruction &instruction : make_early_inc_range(entry))
    if (auto *variable = dyn_cast<AllocaInst>(&instruction); variable && isa<Constant>(variable->getArraySize()))
      variable->moveBefore(jump->getIterator());
  for (AllocaInst *variable : variables)
    promote(*variable, *start);
  return !variables.empty();
}

} // namespace

extern "C" void ferricl_promote_variables(LLVMModuleRef module, size_t leastBlocks) {
  for (Function &function : *unwrap(module))
    if (!function.isDeclaration() && function.size() >= leastBlocks)
      promoteAll(function, [](AllocaInst &) { return true; });
}

// A variable whose address was in another becomes plain in the next round.
extern "C" void ferricl_promote_pointers(LLVMModuleRef module) {
  auto isPointer = [](AllocaInst &variable) { return variable.getAllocatedType()->isPointerTy(); };
  for (Function &function : *unwrap(module))
    while (!function.isDeclaration() && promoteAll(function, isPointer))
      ;
}
