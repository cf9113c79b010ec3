// Runs clang's front end over files held in memory.

#include "source_limits.h"
#include "shim.h"

#include <clang/Basic/Stack.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

using namespace llvm;

namespace {

struct File {
  Bytes name, text;
};

// The disk, reporting every path that clang asks about, found or not: together they decide a cache hit.
class WatchedDisk final : public vfs::ProxyFileSystem {
  Sink probed;

public:
  // A physical file system has a working directory of its own, so the process's is never changed.
  explicit WatchedDisk(Sink probed) : ProxyFileSystem(vfs::createPhysicalFileSystem()), probed(probed) {}

  ErrorOr<vfs::Status> status(const Twine &path) override {
    probed(path.str());
    return ProxyFileSystem::status(path);
  }
  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
    probed(path.str());
    return ProxyFileSystem::openFileForRead(path);
  }
};

IntrusiveRefCntPtr<vfs::FileSystem> overDisk(ArrayRef<File> files, Sink probed) {
  auto disk = makeIntrusiveRefCnt<WatchedDisk>(probed);
  if (!disk->getCurrentWorkingDirectory())
    disk->setCurrentWorkingDirectory("/");
  auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  auto both = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(disk);
  both->pushOverlay(memory);
  for (const File &file : files)
    memory->addFile(file.name.view(), 0, MemoryBuffer::getMemBufferCopy(file.text.view(), file.name.view()));
  return both;
}

struct LimitedAction final : clang::EmitLLVMOnlyAction {
  using EmitLLVMOnlyAction::EmitLLVMOnlyAction;

  void ExecuteAction() override {
    // Near the end of its first 8 MiB of stack, clang would move to a new thread with no more than that. Beyond them it
    // trusts the stack that it has.
    asm volatile("" ::"r"(__builtin_alloca(clang::DesiredStackSize)));
    clang::Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.setPreprocessToken(true);
    auto limits = std::make_unique<Limits>(preprocessor);
    preprocessor.setTokenWatcher([limits = limits.get()](const clang::Token &token) { limits->see(token); });
    preprocessor.addPPCallbacks(std::move(limits));
    EmitLLVMOnlyAction::ExecuteAction();
  }
};

} // namespace

extern "C" LLVMModuleRef ferricl_compile(LLVMContextRef context, const char *const *arguments, size_t argumentCount,
                                         const File *files, size_t fileCount, Sink log, Sink probed) {
  std::string text;
  raw_string_ostream stream(text);
  std::unique_ptr<Module> module;

  auto invocation = std::make_shared<clang::CompilerInvocation>();
  clang::DiagnosticOptions plain;
  clang::DiagnosticsEngine early(clang::DiagnosticIDs::create(), plain, new clang::TextDiagnosticPrinter(stream, plain));
  if (clang::CompilerInvocation::CreateFromArgs(*invocation, {arguments, argumentCount}, early)) {
    clang::CompilerInstance compiler(invocation);
    compiler.setVirtualFileSystem(overDisk({files, fileCount}, probed));
    compiler.createDiagnostics(new clang::TextDiagnosticPrinter(stream, compiler.getDiagnosticOpts()));
    compiler.setVerboseOutputStream(stream);
    LimitedAction action(unwrap(context));
    if (compiler.ExecuteAction(action))
      module = action.takeModule();
  }
  log(text);
  return wrap(module.release());
}
