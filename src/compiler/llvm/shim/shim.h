// What LLVM's C API lacks. ../shim.rs declares the same functions for Rust.
#pragma once

#include <llvm-c/Types.h>
#include <llvm/ADT/StringRef.h>

struct Bytes {
  const char *data;
  size_t size;
  llvm::StringRef view() const { return {data, size}; }
};

// Hands text or bytes back to Rust.
struct Sink {
  void *target;
  void (*write)(void *target, Bytes bytes);
  void operator()(llvm::StringRef text) const { write(target, {text.data(), text.size()}); }
};

// Whether an optional pass may run on a function; see ../budgets.rs.
using Budgets = bool (*)(Bytes pass, LLVMValueRef function);
