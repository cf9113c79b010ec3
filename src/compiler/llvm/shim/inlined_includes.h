// Writes a source with each header that it includes in place of the directive. No macro is expanded and no condition
// settled, so another compiler sees the text as its own preprocessor would have.
#pragma once

#include "shim.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>

class InlinedIncludes final : public clang::PPCallbacks {
  struct OpenFile {
    llvm::StringRef text;
    size_t written;
    bool isWanted;
  };

  clang::Preprocessor &preprocessor;
  llvm::StringRef ownFolder;
  Sink output;
  std::vector<OpenFile> open;

  void writeUpTo(size_t end) {
    if (const OpenFile &file = open.back(); file.isWanted) {
      output(file.text.slice(file.written, end));
      output("\n");
    }
  }

public:
  // The headers in `ownFolder` are the driver's, and are left out.
  InlinedIncludes(clang::Preprocessor &preprocessor, llvm::StringRef ownFolder, Sink output)
      : preprocessor(preprocessor), ownFolder(ownFolder), output(output) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                        clang::FileID, clang::SourceLocation) override {
    if (reason == LexedFileChangeReason::ExitFile)
      return EndOfMainFile();
    llvm::MemoryBufferRef buffer = preprocessor.getSourceManager().getBufferOrFake(file);
    bool isOwn = file == preprocessor.getPredefinesFileID() || buffer.getBufferIdentifier().starts_with(ownFolder);
    open.push_back({buffer.getBuffer(), 0, !isOwn});
  }

  void InclusionDirective(clang::SourceLocation hash, const clang::Token &, llvm::StringRef, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef, llvm::StringRef, llvm::StringRef,
                          const clang::Module *, bool, clang::SrcMgr::CharacteristicKind) override {
    writeUpTo(preprocessor.getSourceManager().getFileOffset(hash));
    // The lexer has read the directive to the end of its line.
    open.back().written = static_cast<clang::Lexer *>(preprocessor.getCurrentFileLexer())->getCurrentBufferOffset();
  }

  void EndOfMainFile() override {
    if (open.empty())
      return;
    writeUpTo(llvm::StringRef::npos);
    open.pop_back();
  }
};
