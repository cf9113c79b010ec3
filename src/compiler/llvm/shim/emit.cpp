// Generates code, with a few changes to LLVM's passes.

#include "shim.h"

#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/Pass.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

// See structurizer.cpp and irreducible.cpp.
Pass *createHidePhis();
Pass *createMakeReducible();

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
    if (pass->getPassName() == "Convert irreducible control-flow into natural loops")
      legacy::PassManager::add(createMakeReducible());
    legacy::PassManager::add(pass);
  }
};

// Asks before each optional pass over a function, for as long as it lives.
struct Gate final : OptPassGate {
  Module &module;
  OptPassGate &previous;
  Budgets allows;

  Gate(Module &module, Budgets allows) : module(module), previous(module.getContext().getOptPassGate()), allows(allows) {
    module.getContext().setOptPassGate(*this);
  }
  ~Gate() override { module.getContext().setOptPassGate(previous); }

  bool isEnabled() const override { return true; }

  bool shouldRunPass(StringRef pass, StringRef subject) const override {
    if (subject.consume_front("function ("))
      subject.consume_back(")");
    Function *function = module.getFunction(subject);
    return !function || allows({pass.data(), pass.size()}, wrap(function));
  }
};

// Changes how NVPTX lowers two kinds of operation. The setters are protected, hence the derived class.
struct PtxLowering : TargetLowering {
  static void adjust(const TargetMachine &machine, const Module &module) {
    for (const Function &function : module) {
      auto *lowering = const_cast<TargetLowering *>(machine.getSubtargetImpl(function)->getTargetLowering());
      // NVPTX has no library to call, and yet asks for calls to convert between floats and 128-bit integers. LLVM
      // expands them instead, as it does for AMD's GPUs.
      (lowering->*&PtxLowering::setMaxLargeFPConvertBitWidthSupported)(64);
      // When NVIDIA's assembler (seen in CUDA 13.0) splits an operation on a pair of shorts, it may lose a constant
      // operand. The halves are worked on singly, as they are before sm_90.
      void (TargetLoweringBase::*setAction)(unsigned, MVT, LegalizeAction) = &PtxLowering::setOperationAction;
      for (unsigned operation : {ISD::ADD, ISD::SMIN, ISD::SMAX, ISD::UMIN, ISD::UMAX})
        (lowering->*setAction)(operation, MVT::v2i16, Custom);
    }
  }
};

} // namespace

// As LLVMTargetMachineEmitToMemoryBuffer. `in_order` leaves out the machine scheduler.
extern "C" bool ferricl_emit(TargetMachine *machine, LLVMModuleRef module, bool as_text, bool in_order, Budgets allows,
                             Sink code) {
  Gate gate(*unwrap(module), allows);
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  if (machine->getTargetTriple().isNVPTX())
    PtxLowering::adjust(*machine, *unwrap(module));
  Passes passes(in_order);
  auto type = as_text ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile;
  if (machine->addPassesToEmitFile(passes, stream, nullptr, type))
    return false;
  passes.run(*unwrap(module));
  code(bytes);
  return true;
}
