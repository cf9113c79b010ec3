//! The driver's own constants and layouts against the C headers: Khronos's, and ours beside them.

use crate::support::*;
use ferricl::runtime::BusAddress;
use std::process::{Command, Stdio};

#[test]
fn every_token_and_layout_agrees_with_the_headers_in_c_and_cxx() {
    let headers = concat!(env!("CARGO_MANIFEST_DIR"), "/vendor-headers");
    if !["/usr/include/CL/cl_ext.h", headers].iter().all(|path| std::path::Path::new(path).exists()) {
        skip!("the headers are not here");
    }
    let constants = include_str!("../../src/runtime/cl.rs").lines().filter_map(|line| line.strip_prefix("pub const "));
    let fact =
        |line: &str| format!("{} == ({})", line.split(':').next().unwrap(), line.split(['=', ';']).nth(1).unwrap());
    let mut facts: Vec<_> = constants.filter(|line| line.starts_with("CL_")).map(fact).collect();
    assert!(facts.len() > 150);
    facts.extend([
        format!("sizeof(cl_name_version) == {}", size_of::<cl_name_version>()),
        format!(
            "sizeof(cl_bus_address_amd) == {} && offsetof(cl_bus_address_amd, marker_bus_address) == 8",
            size_of::<BusAddress>()
        ),
        "sizeof(cl_device_topology_amd) == 24 && offsetof(cl_device_topology_amd, pcie.bus) == 21".into(),
        "sizeof(cl_key_amd) == 8 && sizeof(cl_file_flags_amd) == 4 && sizeof(cl_mem_device_address_ext) == 8".into(),
    ]);
    let source = facts.iter().map(|fact| format!("static_assert({fact}, \"{fact}\");\n")).collect::<String>();
    let source = format!(
        "#define CL_TARGET_OPENCL_VERSION 300\n#define CL_ENABLE_BETA_EXTENSIONS\n#include <assert.h>\n#include <CL/cl_gl.h>\n#include <CL/cl_ext_ferricl.h>\n{source}"
    );
    for language in ["-xc", "-xc++"] {
        let options = ["-fsyntax-only", "-Wall", "-Wpedantic", "-Werror", "-I", headers, language, "-"];
        let mut compiler = Command::new("cc").args(options).stdin(Stdio::piped()).spawn().unwrap();
        std::io::Write::write_all(&mut compiler.stdin.take().unwrap(), source.as_bytes()).unwrap();
        assert!(compiler.wait().unwrap().success(), "{language}");
    }
}

#[test]
fn opengls_tokens_agree_with_its_headers() {
    let Ok(headers) = ["glcorearb.h", "gl.h"]
        .map(|name| std::fs::read_to_string(format!("/usr/include/GL/{name}")))
        .into_iter()
        .collect::<Result<String, _>>()
    else {
        skip!("the headers are not here")
    };
    let theirs: Vec<Vec<_>> = headers.lines().map(|line| line.split_whitespace().collect()).collect();
    let ours =
        include_str!("../../src/runtime/gl/tokens.rs").lines().filter_map(|line| line.strip_prefix("pub const "));
    let checked =
        ours.map(|line| line.trim_end_matches(';').split_once(": u32 = ").unwrap()).inspect(|(name, value)| {
            assert!(theirs.contains(&vec!["#define", &format!("GL_{name}"), value]), "{name}");
        });
    assert!(checked.count() > 100);
}
