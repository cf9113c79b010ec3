// Clang declares a built-in function only when it finds nothing else of that name, so a program's own overload would
// hide all the built-in ones. The linker's --wrap (see icd/build.rs) sends here the lookup of each name in an
// expression, and this adds them.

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

static bool haveSameParameters(const ASTContext &context, const FunctionDecl *one, const FunctionDecl *other) {
  return llvm::equal(one->parameters(), other->parameters(), [&](const ParmVarDecl *left, const ParmVarDecl *right) {
    auto type = [&](const ParmVarDecl *parameter) { return context.removeAddrSpaceQualType(parameter->getType()); };
    return context.hasSameUnqualifiedType(type(left), type(right));
  });
}

bool looksUp(Sema &sema, LookupResult &found, Scope *scope, CXXScopeSpec *qualifier, QualType object,
             bool allowsBuiltins, bool entersContext) {
  if (!clangLooksUp(sema, found, scope, qualifier, object, allowsBuiltins, entersContext))
    return false;
  if (found.isForRedeclaration() || !found.getLookupName().isIdentifier() || !llvm::all_of(found, isOwnOverload))
    return true;

  llvm::SmallVector<NamedDecl *> own(found.begin(), found.end());
  LookupResult builtins(sema, found.getLookupNameInfo(), Sema::LookupOrdinaryName);
  builtins.suppressDiagnostics();
  if (found.getLookupName().getAsIdentifierInfo()->getBuiltinID() || !sema.LookupBuiltin(builtins))
    return true;
  for (NamedDecl *builtin : builtins) {
    auto replacesIt = [&](NamedDecl *declaration) {
      auto *function = dyn_cast<FunctionDecl>(declaration);
      return function && haveSameParameters(sema.Context, function, cast<FunctionDecl>(builtin));
    };
    if (llvm::none_of(own, replacesIt))
      found.addDecl(builtin);
  }
  found.resolveKind();
  return true;
}
