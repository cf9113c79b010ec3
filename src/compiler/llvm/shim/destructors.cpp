// A thread may still be compiling when the application exits, so LLVM's static objects are never destroyed.
// The linker's --wrap (see icd/build.rs) sends their registrations here.

extern "C" int __wrap___cxa_atexit(void (*)(void *), void *, void *) { return 0; }
