fn main() {
    // Export nothing of LLVM or libstdc++, and stay loaded after dlclose: our threads and handles outlive it.
    println!("cargo::rustc-link-arg-cdylib=-Wl,--exclude-libs,ALL,-Bsymbolic,-z,defs,-z,nodelete");
    // See kernel_keyword.cpp in the compiler's shim.
    let check = "_ZN5clang4Sema28checkCommonAttributeFeaturesEPKNS_4DeclERKNS_10ParsedAttrEb";
    println!("cargo::rustc-link-arg-cdylib=-Wl,--wrap={check}");
    // See destructors.cpp there.
    println!("cargo::rustc-link-arg-cdylib=-Wl,--wrap=__cxa_atexit");
}
