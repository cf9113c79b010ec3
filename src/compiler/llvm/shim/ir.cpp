// Edits of a module that need LLVM's C++ classes.

#include "shim.h"

#include <llvm/IR/Constants.h>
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

// Rewrites constant expressions over `global` as instructions, so that its every user belongs to a function.
extern "C" void ferricl_expand_constant_users(LLVMValueRef global) {
  convertUsersOfConstantsToInstructions({unwrap<Constant>(global)});
  unwrap<Constant>(global)->removeDeadConstantUsers();
}

// Leaves a variable's storage to another object file, which may be loaded at any distance.
extern "C" void ferricl_define_elsewhere(LLVMValueRef handle) {
  auto *variable = unwrap<GlobalVariable>(handle);
  variable->setLinkage(variable->isConstant() ? GlobalValue::AvailableExternallyLinkage : GlobalValue::ExternalLinkage);
  variable->setDSOLocal(false);
  if (!variable->isConstant())
    variable->setInitializer(nullptr);
}
