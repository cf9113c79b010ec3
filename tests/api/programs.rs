//! Building, compiling, linking and binaries.

use crate::support::*;
use std::ffi::CStr;

fn compile(env: Env, source: &str, headers: &[(&CStr, &str)]) -> Handle {
    let (names, texts): (Vec<_>, Vec<_>) =
        headers.iter().map(|&(name, text)| (name.as_ptr(), env.program(text))).unzip();
    let program = env.program(source);
    ok!(clCompileProgram(
        program,
        0,
        null(),
        null(),
        names.len() as u32,
        or_null(&texts),
        or_null(&names),
        None,
        null_mut()
    ));
    program
}

fn link(env: Env, options: &CStr, inputs: &[Handle]) -> (Handle, cl_int) {
    let mut status = 1;
    (
        raw!(clLinkProgram(
            env.context,
            0,
            null(),
            options.as_ptr(),
            inputs.len() as u32,
            inputs.as_ptr(),
            None,
            null_mut(),
            &mut status
        )),
        status,
    )
}

fn binary_type(env: Env, program: Handle) -> u64 {
    one!(u32, clGetProgramBuildInfo(program, env.device, CL_PROGRAM_BINARY_TYPE)).into()
}

#[test]
fn objects_and_libraries_link_also_after_a_trip_through_binaries() {
    let env = Env::new();
    let headers = [(c"lib/twice.h", "uint twice(uint x);")];
    let main = compile(env, "#include <lib/twice.h>\nkernel void k(global uint *p) { *p = twice(*p); }", &headers);
    let helper =
        compile(env, "#include \"lib/twice.h\"\nuint twice(uint x) { return 2 * x + get_work_dim(); }", &headers);
    let library = link(env, c"-create-library", &[helper]).0;
    let reloaded = [main, library].map(|program| with_binary(env, &binary_of(program)).unwrap());
    assert_eq!(
        reloaded.map(|p| binary_type(env, p)),
        [CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, CL_PROGRAM_BINARY_TYPE_LIBRARY]
    );
    let (executable, status) = link(env, c"", &reloaded);
    assert_eq!((status, binary_type(env, executable)), (CL_SUCCESS, CL_PROGRAM_BINARY_TYPE_EXECUTABLE));
    assert_eq!(env.apply(executable, &[20u32]), [41]);

    for inputs in [&[main][..], &[main, helper, helper]] {
        let (failed, status) = link(env, c"", inputs);
        assert!(status == CL_LINK_PROGRAM_FAILURE && env.log(failed).contains("twice"), "{}", env.log(failed));
    }
    assert_eq!(link(env, c"-nonsense", &[main]), (null_mut(), CL_INVALID_LINKER_OPTIONS));
    assert_eq!(link(env, c"", &[main, env.program("")]), (null_mut(), CL_INVALID_OPERATION));
}

#[test]
fn damaged_binaries_are_refused() {
    let env = Env::new();
    let binary = binary_of(env.build(ADD_ONE, ""));
    assert_eq!(env.apply(env.try_build(with_binary(env, &binary).unwrap(), "").unwrap(), &[1u32]), [2]);
    for at in (0..80).chain((80..binary.len()).step_by(97)).chain([binary.len() - 1]) {
        let mut damaged = binary.clone();
        damaged[at] ^= 0x40;
        assert_eq!(with_binary(env, &damaged), Err(CL_INVALID_BINARY), "byte {at}");
        assert_eq!(with_binary(env, &binary[..at]), Err(if at == 0 { CL_INVALID_VALUE } else { CL_INVALID_BINARY }));
    }
}

/// These files are never regenerated: users have stored their like.
#[test]
fn binaries_of_format_version_1_still_run() {
    let env = Env::new();
    let stored = [&include_bytes!("../binaries/v1-x86_64.bin")[..], include_bytes!("../binaries/v1-gfx1100.bin")];
    let Some(program) = stored.iter().find_map(|binary| with_binary(env, binary).ok()) else {
        assert!(!env.is_cpu());
        skip!("no stored binary is for this GPU");
    };
    let expected: Vec<u32> = (0..8).map(|i| (7 - i) * 3 + 2).collect();
    assert_eq!(env.apply(env.try_build(program, "").unwrap(), &ramp(8)), expected);
}

#[test]
fn the_log_has_the_line_and_a_caret() {
    let env = Env::new();
    let (_, log) = env.try_build(env.program("kernel void k(global int *p) {\n  *p = missing;\n}"), "").unwrap_err();
    let lines: Vec<_> = log.lines().collect();
    assert!(lines[0].starts_with("<source>:2:8: error:"), "{log}");
    assert_eq!(lines[1].find("missing"), lines[2].find('^'), "{log}");
}

#[test]
fn only_a_function_can_be_a_kernel() {
    let env = Env::new();
    for source in ["kernel void k {}", "kernel constant int x = 1;", "typedef kernel int t;", "void f(kernel int x) {}"]
    {
        let (_, log) = env.try_build(env.program(source), "").unwrap_err();
        assert!(log.contains("only a function can be a kernel"), "{source}: {log}");
    }
}

#[test]
fn what_older_compilers_only_warned_about_still_builds() {
    let env = Env::new();
    let source = "inline uint half_of(uint x) { return x / 2; }
    static twice(int x) { return 2 * x; }
    kernel void k(global uint *p) { global float2 *pairs = p; global uint *back = pairs; ulong address = back; *back = twice(half_of(*p)); }";
    for options in [
        "",
        "-cl-opt-disable",
        "-cl-std=CL1.0",
        "-cl-std=CL1.1",
        "-cl-std=CL2.0",
        "-cl-std=CL3.0 -cl-nv-verbose -O3 -g",
    ] {
        let program = env.build(source, options);
        assert!(env.log(program).contains("warning"));
        assert_eq!(env.apply(program, &[9u32]), [8]);
    }
    assert_eq!(env.log(env.build(source, "-w")), "");
    assert!(env.try_build(env.program("#warning careful"), "-Werror").is_err());
}

#[test]
fn a_program_is_rebuilt_only_when_it_has_no_kernels() {
    let env = Env::new();
    let program = env.build("kernel void k(global uint *p) { *p = N; } kernel void other() {}", "-DN=1");
    assert_eq!(text!(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES)), "k;other");
    let kernel = kernel_of(program);
    assert_eq!(env.try_build(program, "-DN=2").unwrap_err().0, CL_INVALID_OPERATION);
    ok!(clReleaseKernel(kernel));
    assert_eq!(env.apply(env.try_build(program, "-DN=2").unwrap(), &[0u32]), [2]);
    assert_eq!(text!(clGetProgramBuildInfo(program, env.device, CL_PROGRAM_BUILD_OPTIONS)), "-DN=2");
}

#[test]
fn threads_build_at_the_same_time() {
    let env = &Env::new();
    std::thread::scope(|scope| {
        for value in 0..8u32 {
            let source = format!("kernel void k(global uint *p) {{ *p = {value} + cos(0.0f * *p); }}");
            scope.spawn(move || assert_eq!(env.apply(env.build(source, ""), &[0u32]), [value + 1]));
        }
    });
}
