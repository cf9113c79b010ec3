//! Every built-in that clang's full header declares for the device is defined, and compiles to machine code.

use crate::support::*;
use std::ffi::CStr;
use std::process::Command;

/// A kernel statement that calls each overload, or `None` without clang.
pub fn calls(device: Handle, standard: &str) -> Option<Vec<String>> {
    let lists = [CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_OPENCL_C_FEATURES];
    let entries = lists.into_iter().flat_map(|list| -> Vec<cl_name_version> { ask!(clGetDeviceInfo(device, list)) });
    let names = entries.map(|entry| CStr::from_bytes_until_nul(&entry.name).unwrap().to_str().unwrap().to_owned());
    let names: Vec<_> = names.filter(|name| standard == "CL3.0" || !name.starts_with("__")).collect();
    // Clang knows these only as macros.
    let is_macro = |name: &&String| {
        name.starts_with("__") || name.starts_with("cl_khr_subgroup_") || name.ends_with("float_atomics")
    };
    let mut clang = Command::new("clang-22");
    clang.args(["-cc1", "-triple", "nvptx64", "-xcl", "-finclude-default-header", "-ast-dump", "/dev/null"]);
    clang.arg(format!("-cl-std={standard}")).arg(format!("-cl-ext=-all,+{}", names.join(",+")));
    let dump = clang.args(names.iter().filter(is_macro).map(|name| format!("-D{name}=1"))).output().ok()?;
    assert!(dump.status.success(), "{}", String::from_utf8_lossy(&dump.stderr));
    let dump = String::from_utf8(dump.stdout).unwrap();
    Some(dump.lines().filter(|line| line.starts_with("|-FunctionDecl")).filter_map(call).collect())
}

/// From a line such as `|-FunctionDecl 0x1 <...> col:5 fmax 'float (__private float, __private float)'`.
fn call(declaration: &str) -> Option<String> {
    let (head, signature) = declaration.split_once(" '")?;
    let name = head.rsplit(' ').next().filter(|&name| name != "printf")?;
    let (result, parameters) = signature.split_once('(')?;
    let argument = |(index, parameter): (usize, &str)| match parameter
        .trim()
        .trim_end_matches("__private")
        .trim_start_matches("__private ")
    {
        "event_t" => "event".to_owned(),
        "sampler_t" => "sampler".to_owned(),
        // Clang's header has a slip here, which the extension's text has not.
        "__read_only image2d_t" if name.contains("block_write") => "__write_only_image2d_t".to_owned(),
        image if image.contains("image") => image.replace(' ', "_"),
        events if events.contains("event_t") => "&event".to_owned(),
        _ if parameter.contains('*') => {
            let spaces = [("__global", "g"), ("__local", "l"), ("__constant", "c")];
            let base = spaces.iter().find(|(space, _)| parameter.contains(space)).map_or("p", |(_, base)| base);
            format!("({}){base}", parameter.trim_end_matches("__private"))
        }
        value => format!("*(global {value} *)(g + {})", 128 * index),
    };
    let parameters = parameters.split(')').next()?.split(',').filter(|&parameter| parameter != "void");
    let call = format!("{name}({})", parameters.enumerate().map(argument).collect::<Vec<_>>().join(", "));
    Some(match result.trim() {
        "void" | "event_t" => format!("{call};"),
        result => format!("*(global {result} *)g = {call};"),
    })
}

pub fn build_all(env: Env, standard: &str, calls: &[String]) {
    each_program(env, standard, calls, drop);
}

/// Builds a kernel for each call. That is far quicker than one kernel with many.
fn each_program(env: Env, standard: &str, calls: &[String], check: impl Fn(Handle)) {
    let kernel = |(index, call): (usize, &String)| {
        let name = call.split(['(', ',', ')', ' ']).find(|word| word.contains("_image") && word.ends_with("_t"));
        let image = name
            .map_or(String::new(), |name| format!(", sampler_t sampler, {} {name}", name.replace("_image", " image")));
        format!(
            "kernel void k{index}(global char *g, local char *l, constant char *c{image}) {{ long16 own = 1; private char *p = (private char *)&own; event_t event = 0; {call} }}\n"
        )
    };
    for chunk in calls.chunks(500) {
        let source: String = chunk.iter().enumerate().map(kernel).collect();
        let program = env.build_here(
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n".to_owned() + &source,
            &format!("-w -cl-std={standard}"),
        );
        assert_eq!(one!(usize, clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS)), chunk.len());
        check(program);
        ok!(clReleaseProgram(program));
    }
}

#[test]
fn the_whole_library_is_there() {
    let env = Env::new();
    let (Some(new), Some(mut old)) = (calls(env.device, "CL3.0"), calls(env.device, "CL1.2")) else {
        skip!("clang-22 is not installed")
    };
    assert!(new.len() > 9000, "{} overloads", new.len());
    build_all(env, "CL3.0", &new);
    if env.is_cpu() {
        // The CPU makes machine code only for a launch or a listing, and that takes longer.
        let step = if std::env::var_os("TEST_WHOLE_LIBRARY").is_some() { 1 } else { 11 };
        each_program(env, "CL3.0", &new.iter().step_by(step).cloned().collect::<Vec<_>>(), |program| {
            assert!(String::from_utf8(crate::extensions::form_of(program, c"asm")).unwrap().contains("k0."));
        });
    }
    let new: std::collections::HashSet<_> = new.into_iter().collect();
    old.retain(|call| !new.contains(call) || call.contains("event"));
    build_all(env, "CL1.2", &old);
}
