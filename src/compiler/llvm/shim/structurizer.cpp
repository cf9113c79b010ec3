// Works round a fault of the pass that structures control flow for AMD GPUs in LLVM 22.
//
// It hoists free instructions, such as extensions, that feed a phi out of an "else" block. Where structuring
// gives that block several ways in, it then leaves the phi undefined on all but one. It looks for phis only in the
// very next block, so an empty one in between turns that off. Earlier passes of the code generator make such
// instructions, so this has to run among them.

#include "shim.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>

using namespace llvm;

namespace {

struct HidePhis final : FunctionPass {
  static inline char ID;
  HidePhis() : FunctionPass(ID) {}
  StringRef getPassName() const override { return "Hide phis from the structurizer"; }

  bool runOnFunction(Function &function) override {
    SmallVector<BasicBlock *> exposed;
    for (BasicBlock &block : function) {
      auto isOwn = [&](Value *value) { return isa<Instruction>(value) && cast<Instruction>(value)->getParent() == &block; };
      auto mayBeHoisted = [&](PHINode &phi) {
        Value *input = phi.getIncomingValueForBlock(&block);
        return isOwn(input) && !isa<PHINode>(input) && none_of(cast<Instruction>(input)->operands(), isOwn);
      };
      if (block.getSingleSuccessor() && any_of(block.getSingleSuccessor()->phis(), mayBeHoisted))
        exposed.push_back(&block);
    }
    for (BasicBlock *block : exposed)
      block->splitBasicBlock(block->getTerminator());
    return !exposed.empty();
  }
};

} // namespace

Pass *createHidePhis() { return new HidePhis; }
