// Clang 22 crashes on a sampler with several initialisers, as in `sampler_t s(a, b);`.
// The linker's --wrap (see icd/build.rs) sends here whatever clang initialises.

#include <clang/Sema/Initialization.h>
#include <clang/Sema/Sema.h>

using namespace clang;

#define PLAN \
  "_ZN5clang22InitializationSequenceC1ERNS_4SemaERKNS_17Initializ" \
  "edEntityERKNS_18InitializationKindEN4llvm15MutableArrayRefIPNS_4ExprEEEbb"

using Plan = void(InitializationSequence *, Sema &, const InitializedEntity &, const InitializationKind &, MultiExprArg,
                  bool, bool);
Plan clangPlans asm("__real_" PLAN);
Plan plans asm("__wrap_" PLAN);

void plans(InitializationSequence *sequence, Sema &sema, const InitializedEntity &entity,
           const InitializationKind &kind, MultiExprArg values, bool isTopOfList, bool isStrict) {
  bool hasTooMany = values.size() > 1 && entity.getType()->isSamplerT() && !Expr::hasAnyTypeDependentArguments(values);
  clangPlans(sequence, sema, entity, kind, hasTooMany ? values.take_front(1) : values, isTopOfList, isStrict);
  if (hasTooMany)
    sequence->SetFailed(InitializationSequence::FK_TooManyInitsForScalar);
}
