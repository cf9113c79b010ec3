// Asks Rust before each optional pass over a function, in the optimiser and in the code generator alike.

#include "shim.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>

using namespace llvm;

namespace {

struct Gate final : OptPassGate {
  Module &module;
  OptPassGate &previous;
  bool (*allows)(Bytes pass, LLVMValueRef function);

  Gate(Module &module, decltype(allows) allows)
      : module(module), previous(module.getContext().getOptPassGate()), allows(allows) {
    module.getContext().setOptPassGate(*this);
  }
  ~Gate() override { module.getContext().setOptPassGate(previous); }

  bool isEnabled() const override { return true; }

  bool shouldRunPass(StringRef pass, StringRef subject) const override {
    // The optimiser gives the bare name.
    if (subject.consume_front("function ("))
      subject.consume_back(")");
    Function *function = module.getFunction(subject);
    return !function || allows({pass.data(), pass.size()}, wrap(function));
  }
};

} // namespace

extern "C" void *ferricl_begin_gate(LLVMModuleRef module, bool (*allows)(Bytes, LLVMValueRef)) {
  return new Gate(*unwrap(module), allows);
}

extern "C" void ferricl_end_gate(void *gate) { delete static_cast<Gate *>(gate); }
