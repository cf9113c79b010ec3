//! The SPIR-V reader, up to the verified IR.
#![no_main]

use ferricl::compiler::{Input, Kind, Options, Spirv, Target, Unit, compile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(module) = Spirv::new(bytes) {
        let (target, options, input) = (Target::host(), Options::default(), Input::Spirv(module));
        let outcome = compile(Unit { target, language: Vec::new(), options, input, headers: Vec::new() }, Kind::Object);
        assert!(outcome.err().is_none_or(|log| log.starts_with("error: ")));
    }
});
