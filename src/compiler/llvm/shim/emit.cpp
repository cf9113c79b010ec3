// Generates code in the order of the IR.

#include "shim.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/CodeGenTargetMachineImpl.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>

using namespace llvm;

// As LLVMTargetMachineEmitToMemoryBuffer, without the machine scheduler.
extern "C" bool ferricl_emit_in_order(TargetMachine *target, LLVMModuleRef module, bool as_text, Sink code) {
  auto &machine = static_cast<CodeGenTargetMachineImpl &>(*target);
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  auto *info = new MachineModuleInfoWrapperPass(&machine);
  TargetPassConfig *config = machine.createPassConfig(passes);
  config->setDisableVerify(true);
  config->disablePass(&MachineSchedulerID);
  passes.add(new TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
  passes.add(config);
  passes.add(info);
  if (config->addISelPasses())
    return false;
  config->addMachinePasses();
  config->setInitialized();
  auto type = as_text ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile;
  if (machine.addAsmPrinter(passes, stream, nullptr, type, info->getMMI().getContext()))
    return false;
  passes.add(createFreeMachineFunctionPass());
  passes.run(*unwrap(module));
  code(bytes);
  return true;
}
