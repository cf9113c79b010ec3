// Questions about single instructions that need LLVM's C++ classes.

#include "shim.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

extern "C" void ferricl_intrinsic_name(Intrinsic::ID id, Sink name) { name(Intrinsic::getBaseName(id)); }

extern "C" LLVMValueRef ferricl_call_intrinsic(LLVMBuilderRef builder, Intrinsic::ID id, LLVMTypeRef result,
                                               LLVMValueRef *arguments, size_t count) {
  return wrap(unwrap(builder)->CreateIntrinsic(unwrap(result), id, ArrayRef(unwrap(arguments), count)));
}

// -1 unless `value` calls an intrinsic that takes vectors lane by lane and returns one.
extern "C" int ferricl_scalar_arguments(LLVMValueRef value) {
  auto *call = dyn_cast<IntrinsicInst>(unwrap(value));
  if (!call || !isTriviallyVectorizable(call->getIntrinsicID()) || call->getType()->isStructTy())
    return -1;
  int scalars = 0;
  for (unsigned index = 0; index < call->arg_size(); index++)
    scalars |= isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), index, nullptr) << index;
  return scalars;
}

extern "C" bool ferricl_is_target_intrinsic(LLVMValueRef handle) {
  auto *function = unwrap<Function>(handle);
  return function->isIntrinsic() && (!function->getIntrinsicID() || function->isTargetIntrinsic());
}

extern "C" bool ferricl_is_pure(LLVMValueRef value) {
  auto *instruction = unwrap<Instruction>(value);
  auto *call = dyn_cast<CallInst>(instruction);
  return !instruction->mayReadOrWriteMemory() && !isa<AllocaInst>(instruction) && (!call || isa<IntrinsicInst>(call));
}

extern "C" bool ferricl_is_pure_call(LLVMValueRef value) {
  auto *call = dyn_cast<CallInst>(unwrap(value));
  return call && call->doesNotAccessMemory();
}

// The C API can only add flags.
extern "C" void ferricl_clear_fast_math(LLVMValueRef value) { unwrap<Instruction>(value)->copyFastMathFlags(FastMathFlags()); }

extern "C" void ferricl_drop_promises(LLVMValueRef value) {
  auto *instruction = unwrap<Instruction>(value);
  instruction->dropPoisonGeneratingAnnotations();
  instruction->dropUBImplyingAttrsAndMetadata();
}

extern "C" void ferricl_erase(LLVMValueRef value);

extern "C" void ferricl_make_non_atomic(LLVMValueRef value) {
  auto *access = unwrap<Instruction>(value);
  if (auto *store = dyn_cast<StoreInst>(access))
    return store->setAtomic(AtomicOrdering::NotAtomic);
  if (auto *load = dyn_cast<LoadInst>(access))
    return load->setAtomic(AtomicOrdering::NotAtomic);
  // LLVM frees the instruction that it lowers, so it gets a copy that Rust has never seen.
  Instruction *copy = access->clone();
  copy->insertBefore(access->getIterator());
  access->replaceAllUsesWith(copy);
  ferricl_erase(value);
  if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(copy))
    lowerAtomicCmpXchgInst(exchange);
  else
    lowerAtomicRMWInst(cast<AtomicRMWInst>(copy));
}
