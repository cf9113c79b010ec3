// Reads and edits debug information.

#include "shim.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

extern "C" void ferricl_function_at(LLVMMetadataRef location, Sink name) {
  name(unwrap<DILocation>(location)->getScope()->getSubprogram()->getName());
}

// For a variable of the module or an `alloca`.
extern "C" void ferricl_variable_name(LLVMValueRef handle, Sink name) {
  if (auto *variable = dyn_cast<GlobalVariable>(unwrap(handle))) {
    SmallVector<DIGlobalVariableExpression *> described;
    variable->getDebugInfo(described);
    if (!described.empty())
      name(described[0]->getVariable()->getName());
  } else if (auto declarations = findDVRDeclares(unwrap(handle)); !declarations.empty()) {
    name(declarations[0]->getVariable()->getName());
  }
}

// Describes an `alloca` of three words as an array of the function's.
extern "C" void ferricl_declare_triple(LLVMValueRef handle, Bytes name) {
  auto *variable = unwrap<AllocaInst>(handle);
  DISubprogram *scope = variable->getFunction()->getSubprogram();
  if (!scope)
    return;
  DIBuilder builder(*variable->getModule());
  DIType *word = builder.createBasicType("size_t", 64, dwarf::DW_ATE_unsigned);
  DIType *type = builder.createArrayType(3 * 64, 64, word, builder.getOrCreateArray(builder.getOrCreateSubrange(0, 3)));
  builder.insertDeclare(variable, builder.createAutoVariable(scope, name.view(), scope->getFile(), scope->getLine(), type),
                        builder.createExpression(), DILocation::get(scope->getContext(), 0, 0, scope),
                        std::next(variable->getIterator()));
}

// Makes each location in a function with no description of its own count as inlined into a new one.
extern "C" void ferricl_adopt_locations(LLVMModuleRef module) {
  for (Function &function : *unwrap(module)) {
    auto all = instructions(function);
    auto first = find_if(all, [](Instruction &instruction) { return bool(instruction.getDebugLoc()); });
    if (function.getSubprogram() || first == all.end())
      continue;
    LLVMContext &context = function.getContext();
    DISubprogram *inner = first->getDebugLoc()->getInlinedAtScope()->getSubprogram();
    DIBuilder builder(*unwrap(module), true, inner->getUnit());
    DISubprogram *outer = builder.createFunction(
        inner->getFile(), function.getName(), "", inner->getFile(), inner->getLine(),
        builder.createSubroutineType(builder.getOrCreateTypeArray({})), inner->getLine(), DINode::FlagArtificial,
        DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized);
    builder.finalizeSubprogram(outer);
    function.setSubprogram(outer);

    DILocation *call = DILocation::getDistinct(context, inner->getLine(), 0, outer);
    DenseMap<const MDNode *, MDNode *> known;
    auto adopt = [&](const DebugLoc &old) {
      return DILocation::get(context, old.getLine(), old.getCol(), old.getScope(),
                             DebugLoc::appendInlinedAt(old, call, context, known));
    };
    for (Instruction &instruction : all) {
      if (instruction.getDebugLoc())
        instruction.setDebugLoc(adopt(instruction.getDebugLoc()));
      else if (isa<CallInst>(instruction))
        instruction.setDebugLoc(DILocation::get(context, 0, 0, outer));
      for (DbgRecord &record : instruction.getDbgRecordRange())
        record.setDebugLoc(adopt(record.getDebugLoc()));
      updateLoopMetadataDebugLocations(instruction, [&](Metadata *part) -> Metadata * {
        return isa<DILocation>(part) ? adopt(cast<DILocation>(part)) : part;
      });
    }
  }
}

// Leaves a kernel no description, and gives its name to that of the function that has its body.
extern "C" void ferricl_describe_as_kernel(LLVMValueRef body, LLVMValueRef kernelHandle) {
  auto *kernel = unwrap<Function>(kernelHandle);
  DISubprogram *inner = unwrap<Function>(body)->getSubprogram(), *outer = kernel->getSubprogram();
  if (!inner || !outer)
    return;
  for (unsigned index = 0; index < inner->getNumOperands(); index++)
    if (isa_and_present<MDString>(inner->getOperand(index)))
      inner->replaceOperandWith(index, outer->getRawName());
  kernel->setSubprogram(nullptr);
  for (Instruction &instruction : instructions(*kernel)) {
    instruction.setDebugLoc({});
    instruction.dropDbgRecords();
  }
}

// Says of the variables that an `alloca` stands for that they are at the address in another.
extern "C" void ferricl_describe_through(LLVMValueRef variable, LLVMValueRef pointer) {
  for (DbgVariableRecord *declaration : findDVRDeclares(unwrap(variable))) {
    declaration->replaceVariableLocationOp(unwrap(variable), unwrap(pointer));
    declaration->setExpression(DIExpression::prepend(declaration->getExpression(), DIExpression::DerefBefore));
  }
}
