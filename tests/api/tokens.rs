//! The driver's own constants against the C headers.

use std::process::{Command, Stdio};

/// Unpublished, so in no header.
const UNPUBLISHED: [&str; 4] = [
    "CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV",
    "CL_DEVICE_PCI_BUS_ID_NV",
    "CL_DEVICE_PCI_SLOT_ID_NV",
    "CL_DEVICE_PCI_DOMAIN_ID_NV",
];

#[test]
fn every_token_has_the_value_of_the_c_headers() {
    if !std::path::Path::new("/usr/include/CL/cl_ext.h").exists() {
        skip!("Khronos's headers are not installed");
    }
    let constants =
        include_str!("../../src/runtime/cl.rs").lines().filter_map(|line| line.strip_prefix("pub const CL_"));
    let mut source = "#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/cl_ext.h>\n".to_owned();
    for (name, value) in constants.map(|line| (line.split(':').next().unwrap(), line.split(['=', ';']).nth(1).unwrap()))
    {
        if !UNPUBLISHED.contains(&&*format!("CL_{name}")) {
            source += &format!("_Static_assert(CL_{name} == ({value}), \"{name}\");\n");
        }
    }
    assert!(source.lines().count() > 30);
    let mut compiler = Command::new("cc").args(["-fsyntax-only", "-xc", "-"]).stdin(Stdio::piped()).spawn().unwrap();
    std::io::Write::write_all(&mut compiler.stdin.take().unwrap(), source.as_bytes()).unwrap();
    assert!(compiler.wait().unwrap().success());
}
