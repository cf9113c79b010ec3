// Edits of a module that need LLVM's C++ classes.

#include "shim.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

// Consumes `library`, taking only the definitions that `module` lacks.
extern "C" bool ferricl_link_needed(LLVMModuleRef module, LLVMModuleRef library) {
  std::unique_ptr<Module> source(unwrap(library));
  source->setTargetTriple(unwrap(module)->getTargetTriple());
  source->setDataLayout(unwrap(module)->getDataLayout());
  return !Linker::linkModules(*unwrap(module), std::move(source), Linker::LinkOnlyNeeded);
}

// Rewrites constant expressions over `global` as instructions. They stay among its users, since Rust may hold them.
extern "C" void ferricl_expand_constant_users(LLVMValueRef global) {
  convertUsersOfConstantsToInstructions({unwrap<Constant>(global)}, nullptr, /*RemoveDeadConstants=*/false);
}

// Leaves a variable's storage to another object file, which may be loaded at any distance.
extern "C" void ferricl_define_elsewhere(LLVMValueRef handle) {
  auto *variable = unwrap<GlobalVariable>(handle);
  variable->setLinkage(variable->isConstant() ? GlobalValue::AvailableExternallyLinkage : GlobalValue::ExternalLinkage);
  variable->setDSOLocal(false);
  if (!variable->isConstant())
    variable->setInitializer(nullptr);
}

// Removes an attribute from the parameters and results of all functions but kernels and intrinsics, and from
// the calls of those.
extern "C" void ferricl_remove_value_attribute(LLVMModuleRef module, unsigned attribute) {
  auto kind = Attribute::AttrKind(attribute);
  auto remove = [&](auto &holder) {
    for (unsigned index; holder.getAttributes().hasAttrSomewhere(kind, &index);)
      holder.removeAttributeAtIndex(index, kind);
  };
  for (Function &function : *unwrap(module)) {
    if (function.isIntrinsic() || function.hasKernelCallingConv())
      continue;
    remove(function);
    for (User *user : function.users())
      if (auto *call = dyn_cast<CallInst>(user))
        remove(*call);
  }
}

static Constant *withoutUndefined(Constant *constant) {
  if (isa<UndefValue>(constant))
    return Constant::getNullValue(constant->getType());
  if (!isa<ConstantAggregate>(constant))
    return constant;
  SmallVector<Constant *> parts;
  for (Value *part : constant->operands())
    parts.push_back(withoutUndefined(cast<Constant>(part)));
  if (auto *type = dyn_cast<StructType>(constant->getType()))
    return ConstantStruct::get(type, parts);
  if (auto *type = dyn_cast<ArrayType>(constant->getType()))
    return ConstantArray::get(type, parts);
  return ConstantVector::get(parts);
}

// The constant, with zero for each part that is `undef` or `poison`.
extern "C" LLVMValueRef ferricl_without_undefined(LLVMValueRef constant) {
  return wrap(withoutUndefined(unwrap<Constant>(constant)));
}

// Makes the lanes that a shuffle leaves as poison take the first lane.
extern "C" void ferricl_define_shuffled_lanes(LLVMValueRef handle) {
  auto *shuffle = unwrap<ShuffleVectorInst>(handle);
  SmallVector<int> mask(shuffle->getShuffleMask());
  replace(mask, PoisonMaskElem, 0);
  shuffle->setShuffleMask(mask);
}
