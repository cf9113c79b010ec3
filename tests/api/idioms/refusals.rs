//! Faulty programs get a log that names the fault, and never reach a device.

use super::*;

fn all_targets() -> [Env; 3] {
    [Env::new(), offline("sm_90"), offline("gfx1100")]
}

#[test]
fn what_would_overflow_memory_fails_the_build() {
    let many: String = (0..9).map(|n| format!("global char v{n}[127 << 20];")).collect();
    let uses: String = (0..9).map(|n| format!("v{n}[i]++;")).collect();
    for (helpers, body, reason) in [
        ("uint f(uint n) { return n ? f(n - 1) ^ f(n / 2) : 1; }", "out[i] = f(in[i]);", "'f' is recursive"),
        (
            "uint g(uint); uint f(uint n) { return g(n) * 2 + 1; } uint g(uint n) { return n ? f(n - 1) / 3 : 0; }",
            "out[i] = f(i);",
            "is recursive",
        ),
        ("global uchar huge[2100L << 20];", "out[i] = huge[in[i]]++;", "variable 'huge' has 2202009600 bytes"),
        ("constant uchar huge[1L << 40] = {0};", "out[i] = huge[in[i]];", "variable 'huge' has"),
        (&many, &uses, "variables take more than 1 GiB"),
        ("", "uchar own[1L << 50]; own[in[0]] = 1; out[i] = own[in[i]];", "'k' has more than 1 GiB of private"),
        ("", "private uint *own = __builtin_alloca(in[0]); *own = 1; out[i] = own[i];", "'k' allocates stack"),
    ] {
        for env in all_targets() {
            let (status, log) = env.try_build(env.program(kernel(helpers, body)), MODERN).unwrap_err();
            assert!(status == CL_BUILD_PROGRAM_FAILURE && log.contains(reason), "{body}: {log}");
        }
    }
}

#[test]
fn recursion_in_spirv_fails_the_build() {
    let source = kernel("uint f(uint n) { return n ? f(n - 1) ^ f(n / 2) : 1; }", "out[i] = f(in[i]);");
    let Some(module) = spirv::by_translator(&source) else { skip!("clang-15 or llvm-spirv-15 is not installed") };
    let env = Env::new();
    let (_, log) = env.try_build(spirv::try_program(env, &module).unwrap(), "").unwrap_err();
    assert!(log.contains("'f' is recursive"), "{log}");
}

#[test]
fn a_variable_of_the_stated_size_works() {
    let env = Env::new();
    let size = one!(usize, clGetDeviceInfo(env.device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE));
    let source = format!("global uchar a[{size}]; kernel void k(global uint *p) {{ a[*p] += 3; *p = a[{size} - 1]; }}");
    assert_eq!(env.apply(env.build_here(source, MODERN), &[size as u32 - 1]), [3]);
}

#[test]
fn units_that_disagree_fail_the_link() {
    let large = "typedef struct { int a[100]; } S;";
    for (declared, used, defined, reason) in [
        ("int f(int);", "f(1)", "int f(global int *p) { return *p; }", "'f' is called with other types"),
        ("int f(int);", "f(1)", "int f(int a, global int *p) { return *p; }", "'f' is called with other types"),
        ("int f(int);", "f(1)", "void f(int a) {}", "'f' is called with other types"),
        (
            "typedef struct { int a[9]; } S; int f(S);",
            "f((S){})",
            &format!("{large} int f(S s) {{ return s.a[99]; }}"),
            "'f' is called",
        ),
        ("int f(global int *);", "f(p)", "kernel void f(global int *p) {}", "'f' is a kernel"),
        ("int f(int);", "f(1)", "global int f;", "'f' is declared with another type"),
        ("extern global int v[100];", "v[99]++", "global int v;", "'v' is declared with another type"),
        ("extern global int v;", "v++", "constant int v = 1;", "'v' is declared with another type"),
    ] {
        let caller = format!("{declared} kernel void k(global int *p) {{ *p = {used}; }}");
        for env in all_targets() {
            let log = link(env, &[&caller, defined], c"-cl-std=CL3.0").expect_err(defined);
            assert!(log.contains(reason), "{defined}: {log}");
        }
    }
    let (env, caller) = (Env::new(), "extern constant int v[]; kernel void k(global int *p) { *p = v[*p]; }");
    assert_eq!(env.apply(link(env, &[caller, "constant int v[] = {4, 5};"], c"").unwrap(), &[1]), [5]);
}

#[test]
fn a_required_sub_group_size_is_given_or_refused() {
    let env = Env::new();
    let source = |size| {
        format!(
            "__attribute__((intel_reqd_sub_group_size({size})))
        kernel void k(global uint *p) {{ *p = get_max_sub_group_size(); }}"
        )
    };
    let mut given = 0;
    for size in [4, 8, 16, 32, 64] {
        match env.try_build(env.program(source(size)), MODERN) {
            Ok(program) => given += usize::from(env.apply(program, &[0]) == [size]),
            Err((_, log)) => assert!(log.contains(&format!("needs sub-groups of {size}")), "{log}"),
        }
    }
    assert_eq!(given, crate::groups::sub_group_sizes(env).len());
}
