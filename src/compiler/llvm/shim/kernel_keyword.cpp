// For the NVPTX triple, clang 22 takes whatever is marked `kernel` for a function, and crashes if it is not one.
// The linker's --wrap (see icd/build.rs) puts this check before the one that clang makes of every attribute.

#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

using namespace clang;

#define CHECK "_ZN5clang4Sema28checkCommonAttributeFeaturesEPKNS_4DeclERKNS_10ParsedAttrEb"

bool clangRefuses(Sema &, const Decl *, const ParsedAttr &, bool) asm("__real_" CHECK);
bool refuses(Sema &, const Decl *, const ParsedAttr &, bool) asm("__wrap_" CHECK);

bool refuses(Sema &sema, const Decl *declaration, const ParsedAttr &attribute, bool skipsCount) {
  if (attribute.getKind() != ParsedAttr::AT_DeviceKernel || isa<FunctionDecl>(declaration))
    return clangRefuses(sema, declaration, attribute, skipsCount);
  sema.Diag(attribute.getLoc(), sema.Diags.getCustomDiagID(DiagnosticsEngine::Error, "only a function can be a kernel"));
  return true;
}
