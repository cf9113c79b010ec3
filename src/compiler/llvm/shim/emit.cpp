// Generates code, with two changes to LLVM's passes.

#include "shim.h"

#include <llvm/CodeGen/Passes.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

// See structurizer.cpp.
Pass *createHidePhis();

namespace {

struct Passes final : legacy::PassManager {
  bool keepsOrder;
  explicit Passes(bool keepsOrder) : keepsOrder(keepsOrder) {}

  void add(Pass *pass) override {
    if (keepsOrder && pass->getPassID() == &MachineSchedulerID) {
      delete pass;
      return;
    }
    if (pass->getPassName() == "Structurize control flow")
      legacy::PassManager::add(createHidePhis());
    legacy::PassManager::add(pass);
  }
};

} // namespace

// As LLVMTargetMachineEmitToMemoryBuffer. `in_order` leaves out the machine scheduler.
extern "C" bool ferricl_emit(TargetMachine *machine, LLVMModuleRef module, bool as_text, bool in_order, Sink code) {
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  Passes passes(in_order);
  auto type = as_text ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile;
  if (machine->addPassesToEmitFile(passes, stream, nullptr, type))
    return false;
  passes.run(*unwrap(module));
  code(bytes);
  return true;
}
