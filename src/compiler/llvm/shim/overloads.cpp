// Adds overloads to those that clang finds for a name. The linker's --wrap (see icd/build.rs) sends here the lookup of
// each name in an expression.

#include <clang/AST/Attr.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

using namespace clang;

#define LOOK_UP "_ZN5clang4Sema16LookupParsedNameERNS_12LookupResultEPNS_5ScopeEPNS_12CXXScopeSpecENS_8QualTypeEbb"

using LookUp = bool(Sema &, LookupResult &, Scope *, CXXScopeSpec *, QualType, bool, bool);
LookUp clangLooksUp asm("__real_" LOOK_UP);
LookUp looksUp asm("__wrap_" LOOK_UP);

// A plain C function is not an overload: it replaces the built-ins of its name.
static bool isOwnOverload(const NamedDecl *declaration) {
  const FunctionDecl *function = declaration->getAsFunction();
  return function && !function->isImplicit() && function->getDeclContext()->getRedeclContext()->isTranslationUnit() &&
         (function->hasAttr<OverloadableAttr>() || function->getLangOpts().CPlusPlus);
}

static bool isBuiltin(const NamedDecl *declaration) { return isa<FunctionDecl>(declaration) && declaration->isImplicit(); }

static bool haveSameParameters(const ASTContext &context, const FunctionDecl *one, const FunctionDecl *other) {
  return llvm::equal(one->parameters(), other->parameters(), [&](const ParmVarDecl *left, const ParmVarDecl *right) {
    auto type = [&](const ParmVarDecl *parameter) { return context.removeAddrSpaceQualType(parameter->getType()); };
    return context.hasSameUnqualifiedType(type(left), type(right));
  });
}

// Clang declares a built-in function only when it finds nothing else of that name, so a program's own overload would
// hide all the built-in ones. Adds those that are called `name`, but for any that the program has replaced.
static void addBuiltins(Sema &sema, LookupResult &found, IdentifierInfo &name,
                        llvm::function_ref<bool(const FunctionDecl &)> isWanted) {
  LookupResult builtins(sema, &name, found.getNameLoc(), Sema::LookupOrdinaryName);
  builtins.suppressDiagnostics();
  if (name.getBuiltinID() || !sema.LookupBuiltin(builtins))
    return;
  llvm::SmallVector<NamedDecl *> known(found.begin(), found.end());
  for (NamedDecl *declaration : builtins) {
    auto *builtin = cast<FunctionDecl>(declaration);
    auto replacesIt = [&](NamedDecl *other) {
      auto *function = dyn_cast<FunctionDecl>(other);
      return function && haveSameParameters(sema.Context, function, builtin);
    };
    if (isWanted(*builtin) && llvm::none_of(known, replacesIt))
      found.addDecl(builtin);
  }
  found.resolveKind();
}

bool looksUp(Sema &sema, LookupResult &found, Scope *scope, CXXScopeSpec *qualifier, QualType object,
             bool allowsBuiltins, bool entersContext) {
  if (!clangLooksUp(sema, found, scope, qualifier, object, allowsBuiltins, entersContext))
    return false;
  IdentifierInfo *name = found.getLookupName().getAsIdentifierInfo();
  if (found.isForRedeclaration() || !name)
    return true;

  bool areOwn = llvm::all_of(found, isOwnOverload);
  if (areOwn)
    addBuiltins(sema, found, *name, [](const FunctionDecl &) { return true; });
  // NVIDIA's compiler has `atomic_add` and its kin for the 64-bit types too, where OpenCL C has only `atom_add`.
  if (StringRef operation = name->getName();
      operation.consume_front("atomic_") && (areOwn || llvm::all_of(found, isBuiltin))) {
    auto isWide = [&](const FunctionDecl &builtin) { return sema.Context.getTypeSize(builtin.getReturnType()) == 64; };
    addBuiltins(sema, found, sema.Context.Idents.get(("atom_" + operation).str()), isWide);
  }
  return true;
}
