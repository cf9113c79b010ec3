//! Build and link options.
#![no_main]

use ferricl::compiler::Options;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    for outcome in [Options::for_compiler(text), Options::for_linker(text)] {
        assert!(outcome.err().is_none_or(|why| !why.is_empty()));
    }
});
