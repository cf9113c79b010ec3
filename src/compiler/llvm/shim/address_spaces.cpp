// Merges one address space of a module into another.

#include "shim.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace {

class SpaceMapper final : public ValueMapTypeRemapper, public ValueMaterializer {
  unsigned from, to;
  DenseMap<Type *, Type *> known;

  Type *rebuild(Type *type) {
    if (type->isPointerTy())
      return PointerType::get(type->getContext(), space(type->getPointerAddressSpace()));
    SmallVector<Type *> parts(map_range(type->subtypes(), [&](Type *part) { return remapType(part); }));
    if (type->subtypes() == ArrayRef(parts))
      return type;
    if (auto *array = dyn_cast<ArrayType>(type))
      return ArrayType::get(parts[0], array->getNumElements());
    if (auto *vector = dyn_cast<VectorType>(type))
      return VectorType::get(parts[0], vector->getElementCount());
    if (auto *function = dyn_cast<FunctionType>(type))
      return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
    return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
  }

public:
  ValueToValueMapTy values;

  SpaceMapper(unsigned from, unsigned to) : from(from), to(to) {}
  unsigned space(unsigned old) const { return old == from ? to : old; }
  Constant *map(Constant *constant) { return MapValue(constant, values, RF_None, this, this); }

  Type *remapType(Type *type) override {
    if (Type *mapped = known.lookup(type))
      return mapped;
    Type *mapped = rebuild(type);
    return known[type] = mapped;
  }

  // A cast between the two spaces would become a cast to the same type, which is not valid.
  Value *materialize(Value *value) override {
    auto *cast = dyn_cast<ConstantExpr>(value);
    if (!cast || cast->getOpcode() != Instruction::AddrSpaceCast)
      return nullptr;
    return ConstantExpr::getPointerBitCastOrAddrSpaceCast(map(cast->getOperand(0)), remapType(cast->getType()));
  }
};

AttributeList remapPointees(AttributeList list, unsigned count, SpaceMapper &mapper, LLVMContext &context) {
  for (unsigned index = AttributeList::FirstArgIndex; index <= count; index++)
    for (Attribute::AttrKind kind : {Attribute::ByVal, Attribute::ByRef, Attribute::StructRet})
      if (Attribute old = list.getAttributeAtIndex(index, kind); old.isValid())
        list = list.replaceAttributeTypeAtIndex(context, index, kind, mapper.remapType(old.getValueAsType()));
  return list;
}

} // namespace

// Moves every pointer and variable of address space `from` into `to`.
extern "C" void ferricl_merge_address_space(LLVMModuleRef handle, unsigned from, unsigned to) {
  Module &module = *unwrap(handle);
  SpaceMapper mapper(from, to);
  SmallVector<GlobalVariable *> variables(make_pointer_range(module.globals()));
  SmallVector<Function *> functions(make_pointer_range(module));

  for (GlobalVariable *old : variables) {
    auto *copy = new GlobalVariable(module, mapper.remapType(old->getValueType()), old->isConstant(),
                                    old->getLinkage(), nullptr, "", nullptr, old->getThreadLocalMode(),
                                    mapper.space(old->getAddressSpace()));
    copy->copyAttributesFrom(old);
    copy->takeName(old);
    mapper.values[old] = copy;
  }
  for (Function *old : functions) {
    auto *type = cast<FunctionType>(mapper.remapType(old->getFunctionType()));
    Function *copy = Function::Create(type, old->getLinkage(), "", module);
    copy->copyAttributesFrom(old);
    copy->setAttributes(remapPointees(old->getAttributes(), old->arg_size(), mapper, module.getContext()));
    copy->takeName(old);
    copy->updateAfterNameChange();
    copy->copyMetadata(old, 0);
    copy->splice(copy->end(), old);
    mapper.values[old] = copy;
    for (Argument &argument : old->args())
      mapper.values[&argument] = copy->getArg(argument.getArgNo());
  }

  for (GlobalVariable *old : variables)
    if (old->hasInitializer())
      cast<GlobalVariable>(mapper.values[old])->setInitializer(mapper.map(old->getInitializer()));
  for (Function *old : functions) {
    auto &copy = *cast<Function>(mapper.values[old]);
    RemapFunction(copy, mapper.values, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, &mapper, &mapper);
    for (Instruction &instruction : make_early_inc_range(instructions(copy)))
      if (isa<AddrSpaceCastInst>(instruction) && instruction.getType() == instruction.getOperand(0)->getType()) {
        instruction.replaceAllUsesWith(instruction.getOperand(0));
        instruction.eraseFromParent();
      }
  }

  mapper.values.clear();
  for (GlobalVariable *old : variables)
    old->dropAllReferences();
  for (GlobalVariable *old : variables)
    old->eraseFromParent();
  for (Function *old : functions)
    old->eraseFromParent();
  // An intrinsic's name spells the address spaces of its operands.
  for (Function &function : make_early_inc_range(module))
    if (std::optional<Function *> renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
      function.replaceAllUsesWith(*renamed);
      function.eraseFromParent();
    }
}
