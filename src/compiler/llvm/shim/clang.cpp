// Runs clang's front end over files held in memory.

#include "inlined_includes.h"
#include "source_limits.h"
#include "shim.h"

#include <clang/Basic/Stack.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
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

// Clang's command line, the files that lie over the disk, and who hears of the outcome.
struct Invocation {
  const char *const *arguments;
  size_t argumentCount;
  const File *files;
  size_t fileCount;
  Sink log, probed;
};

template <typename Action> struct Limited : Action {
  using Action::Action;

  void ExecuteAction() override {
    // Near the end of its first 8 MiB of stack, clang would move to a new thread with no more than that. Beyond them it
    // trusts the stack that it has.
    asm volatile("" ::"r"(__builtin_alloca(clang::DesiredStackSize)));
    clang::Preprocessor &preprocessor = this->getCompilerInstance().getPreprocessor();
    preprocessor.setPreprocessToken(true);
    auto limits = std::make_unique<Limits>(preprocessor);
    preprocessor.setTokenWatcher([limits = limits.get()](const clang::Token &token) { limits->see(token); });
    preprocessor.addPPCallbacks(std::move(limits));
    Action::ExecuteAction();
  }
};

struct InlineAction : clang::PreprocessorFrontendAction {
  StringRef ownFolder;
  Sink output;

  InlineAction(StringRef ownFolder, Sink output) : ownFolder(ownFolder), output(output) {}

  void ExecuteAction() override {
    clang::Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<InlinedIncludes>(preprocessor, ownFolder, output));
    preprocessor.IgnorePragmas();
    preprocessor.EnterMainSourceFile();
    preprocessor.LexTokensUntilEOF();
  }
};

// The action is made by `run`, since it has to end before the compiler does.
void withCompiler(const Invocation &given, function_ref<void(clang::CompilerInstance &)> run) {
  std::string text;
  raw_string_ostream stream(text);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  clang::DiagnosticOptions plain;
  clang::DiagnosticsEngine early(clang::DiagnosticIDs::create(), plain, new clang::TextDiagnosticPrinter(stream, plain));
  if (clang::CompilerInvocation::CreateFromArgs(*invocation, {given.arguments, given.argumentCount}, early)) {
    clang::CompilerInstance compiler(invocation);
    compiler.setVirtualFileSystem(overDisk({given.files, given.fileCount}, given.probed));
    compiler.createDiagnostics(new clang::TextDiagnosticPrinter(stream, compiler.getDiagnosticOpts()));
    compiler.setVerboseOutputStream(stream);
    run(compiler);
  }
  given.log(text);
}

} // namespace

extern "C" LLVMModuleRef ferricl_compile(const Invocation &invocation, LLVMContextRef context) {
  std::unique_ptr<Module> module;
  withCompiler(invocation, [&](clang::CompilerInstance &compiler) {
    Limited<clang::EmitLLVMOnlyAction> action(unwrap(context));
    if (compiler.ExecuteAction(action))
      module = action.takeModule();
  });
  return wrap(module.release());
}

extern "C" bool ferricl_inline_includes(const Invocation &invocation, Bytes ownFolder, Sink output) {
  bool succeeded = false;
  withCompiler(invocation, [&](clang::CompilerInstance &compiler) {
    Limited<InlineAction> action(ownFolder.view(), output);
    succeeded = compiler.ExecuteAction(action);
  });
  return succeeded;
}
