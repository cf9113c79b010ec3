// Runs lld, and stands in for the parts of LLVM that it and clang name but that we do not link.

#include "shim.h"

#include <lld/Common/Driver.h>
#include <llvm/Plugins/PassPlugin.h>

LLD_HAS_DRIVER(elf)

extern "C" bool ferricl_lld(const char *const *arguments, size_t count, Sink log) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  lld::Result result = lld::lldMain({arguments, count}, stream, stream, {{lld::Gnu, &lld::elf::link}});
  log(text);
  return result.retCode == 0;
}

llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder &) {}};
}

#define ABSENT(target)                                                                                                 \
  extern "C" void LLVMInitialize##target##Target() {}                                                                  \
  extern "C" void LLVMInitialize##target##TargetInfo() {}                                                              \
  extern "C" void LLVMInitialize##target##TargetMC() {}                                                                \
  extern "C" void LLVMInitialize##target##AsmPrinter() {}                                                              \
  extern "C" void LLVMInitialize##target##AsmParser() {}
UNUSED_TARGETS(ABSENT)
