fn main() {
    // Export nothing of LLVM or libstdc++, and stay loaded after dlclose: our threads and handles outlive it.
    println!("cargo::rustc-link-arg-cdylib=-Wl,--exclude-libs,ALL,-Bsymbolic,-z,defs,-z,nodelete");
}
