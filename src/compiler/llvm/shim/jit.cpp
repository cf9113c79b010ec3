// Loads host object files into the process with ORC.

#include "shim.h"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/Debugging/ELFDebugObjectPlugin.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>

#include <dlfcn.h>

using namespace llvm;
using namespace llvm::orc;

namespace {

// Supplies the calls that code generation itself introduces, such as memcpy. The search starts from this
// library, so it finds libm and libgcc even if the application did not load them globally.
class SupportRoutines final : public DefinitionGenerator {
  Error tryToGenerate(LookupState &, LookupKind, JITDylib &library, JITDylibLookupFlags,
                      const SymbolLookupSet &wanted) override {
    SymbolMap found;
    for (auto &[name, flags] : wanted)
      if (void *address = dlsym(RTLD_DEFAULT, (*name).str().c_str()))
        found[name] = {ExecutorAddr::fromPtr(address), JITSymbolFlags::Exported};
    return found.empty() ? Error::success() : library.define(absoluteSymbols(std::move(found)));
  }
};

struct Image {
  std::string errors;
  ExecutionSession session;
  ObjectLinkingLayer linker{session};
  JITDylib &library = session.createBareJITDylib("program");

  explicit Image(std::unique_ptr<ExecutorProcessControl> process) : session(std::move(process)) {
    session.setErrorReporter([this](Error error) { errors += toString(std::move(error)) + "\n"; });
    library.addGenerator(std::make_unique<SupportRoutines>());
  }
  ~Image() { consumeError(session.endSession()); }
};

} // namespace

extern "C" Image *ferricl_jit_create(Sink log) {
  auto process = SelfExecutorProcessControl::Create(nullptr, std::make_unique<InPlaceTaskDispatcher>());
  if (!process) {
    log(toString(process.takeError()));
    return nullptr;
  }
  return new Image(std::move(*process));
}

// Debuggers find the objects that are added from now on, by way of `__jit_debug_descriptor`.
extern "C" bool ferricl_jit_show_to_debuggers(Image *image, Sink log) {
  Error error = Error::success();
  auto plugin = std::make_shared<ELFDebugObjectPlugin>(image->session, true, true, error);
  if (error) {
    log(toString(std::move(error)));
    return false;
  }
  image->linker.addPlugin(std::move(plugin));
  return true;
}

extern "C" bool ferricl_jit_add(Image *image, Bytes object, Sink log) {
  Error error = image->linker.add(image->library, MemoryBuffer::getMemBufferCopy(object.view()));
  if (!error)
    return true;
  log(toString(std::move(error)));
  return false;
}

extern "C" void *ferricl_jit_find(Image *image, Bytes name, Sink log) {
  auto symbol = image->session.lookup({&image->library}, name.view());
  if (symbol)
    return symbol->getAddress().toPtr<void *>();
  log(image->errors + toString(symbol.takeError()));
  return nullptr;
}

extern "C" void ferricl_jit_unload(Image *image) { delete image; }
