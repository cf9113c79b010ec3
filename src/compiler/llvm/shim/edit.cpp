// Puts off every deletion until an edit of a module ends, so that no handle that Rust holds can dangle.

#include "shim.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

using namespace llvm;

namespace {

struct Edit {
  // What has been erased lives here meanwhile. Single instructions are in `block`.
  Module erased;
  BasicBlock *block;
  // Replacing a symbol within a constant frees that constant, so it waits too.
  SmallVector<std::pair<WeakTrackingVH, WeakTrackingVH>> replacements;

  explicit Edit(LLVMContext &context) : erased("", context) {
    auto *type = FunctionType::get(Type::getVoidTy(context), false);
    block = BasicBlock::Create(context, "", Function::Create(type, GlobalValue::InternalLinkage, "", erased));
  }

  // Takes an instruction off the use lists of its operands.
  void detach(Instruction &instruction) {
    for (Use &use : instruction.operands())
      if (isa<BasicBlock>(use))
        use.set(block);
      else if (!isa<ConstantData, MetadataAsValue>(use))
        use.set(PoisonValue::get(use->getType()));
  }
};

thread_local Edit *edit;

void replaceByPoison(Value &value) {
  if (!value.use_empty())
    value.replaceAllUsesWith(PoisonValue::get(value.getType()));
}

} // namespace

extern "C" bool ferricl_is_editing() { return edit; }

extern "C" void ferricl_begin_edit(LLVMContextRef context) { edit = new Edit(*unwrap(context)); }

extern "C" void ferricl_end_edit() {
  std::unique_ptr<Edit> ended(std::exchange(edit, nullptr));
  for (auto &[old, replacement] : ended->replacements)
    if (old && replacement && old != replacement)
      old->replaceAllUsesWith(replacement);
  for (Function &function : ended->erased)
    for (Instruction &instruction : instructions(function))
      instruction.dropAllReferences();
  // A pass may have used what it had erased.
  for (Function &function : ended->erased) {
    for_each(function.args(), replaceByPoison);
    for_each(instructions(function), replaceByPoison);
    if (any_of(function, [](BasicBlock &block) { return !block.use_empty(); }))
      report_fatal_error("internal compiler error: a branch leads to an erased block");
  }
  for_each(ended->erased.global_objects(), replaceByPoison);
}

// For an instruction, a function or a variable.
extern "C" void ferricl_erase(LLVMValueRef handle) {
  if (auto *instruction = dyn_cast<Instruction>(unwrap(handle))) {
    replaceByPoison(*instruction);
    edit->detach(*instruction);
    instruction->moveBefore(*edit->block, edit->block->end());
  } else if (auto *function = dyn_cast<Function>(unwrap(handle))) {
    for (Instruction &instruction : instructions(*function))
      edit->detach(instruction);
    function->setComdat(nullptr);
    function->removeFromParent();
    edit->erased.getFunctionList().push_back(function);
  } else if (auto *variable = dyn_cast<GlobalVariable>(unwrap(handle))) {
    variable->setInitializer(nullptr);
    variable->setComdat(nullptr);
    variable->removeFromParent();
    edit->erased.insertGlobalVariable(variable);
  }
}

extern "C" void ferricl_replace_uses(LLVMValueRef oldHandle, LLVMValueRef newHandle) {
  Value *old = unwrap(oldHandle), *replacement = unwrap(newHandle);
  if (!isa<Constant>(old))
    return old->replaceAllUsesWith(replacement);
  if (!isa<GlobalValue>(old))
    return;
  old->replaceUsesWithIf(replacement, [](Use &use) { return isa<Instruction>(use.getUser()); });
  if (isa<Constant>(replacement))
    edit->replacements.push_back({old, replacement});
}
