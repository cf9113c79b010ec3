fn main() {
    // Export nothing of LLVM or libstdc++, and stay loaded after dlclose: our threads and handles outlive it.
    println!("cargo::rustc-link-arg-cdylib=-Wl,--exclude-libs,ALL,-Bsymbolic,-z,defs,-z,nodelete");
    // See kernel_keyword.cpp, sampler.cpp, overloads.cpp, destructors.cpp and allocation.cpp in the compiler's shim.
    for function in [
        "_ZN5clang4Sema28checkCommonAttributeFeaturesEPKNS_4DeclERKNS_10ParsedAttrEb",
        "_ZN5clang22InitializationSequenceC1ERNS_4SemaERKNS_17Initializ\
         edEntityERKNS_18InitializationKindEN4llvm15MutableArrayRefIPNS_4ExprEEEbb",
        "_ZN5clang4Sema16LookupParsedNameERNS_12LookupResultEPNS_5ScopeEPNS_12CXXScopeSpecENS_8QualTypeEbb",
        "__cxa_atexit",
        "malloc",
        "calloc",
        "realloc",
        "aligned_alloc",
        "free",
        "pthread_mutex_lock",
        "pthread_mutex_unlock",
        "pthread_once",
        "__cxa_guard_acquire",
        "__cxa_guard_release",
    ] {
        println!("cargo::rustc-link-arg-cdylib=-Wl,--wrap={function}");
    }
}
