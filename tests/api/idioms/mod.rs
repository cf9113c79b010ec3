//! Kernels of the kinds that real programs bring, and that an optimiser is apt to get wrong. The host works out what
//! each has to give.

/// On a GPU, runs the test once more in a process where every launch gets a variant.
macro_rules! also_as_variants {
    () => {
        if child_task().is_none() && !Env::new().is_cpu() {
            in_child("", &[("FERRICL_SPECIALISE", "always")]);
        }
    };
}

mod aliasing;
mod barriers;
mod float_mode;
mod jumps;
mod names;
mod progress;
mod refusals;
mod unspecified;
mod valid_programs;

use crate::extensions::offline;
use crate::spirv;
use crate::support::{Arg::*, *};

const MODERN: &str = "-cl-std=CL3.0 -w";
const ITEMS: usize = 256;
const GROUP: usize = 64;

/// A source built in each way, with the way's name: optimised, unoptimised, and as SPIR-V if a producer is installed.
fn builds(env: Env, source: &str) -> Vec<(&'static str, Handle)> {
    let mut builds = source_builds(env, source);
    builds.extend(spirv::by_translator(source).map(|module| ("SPIR-V", spirv::build(env, &module))));
    builds
}

/// For what SPIR-V's producers do not take. The source has to compile for NVIDIA's GPUs too.
fn source_builds(env: Env, source: &str) -> Vec<(&'static str, Handle)> {
    offline("sm_80").build_here(source, MODERN);
    let unoptimised = env.build_here(source, &format!("{MODERN} -cl-opt-disable"));
    vec![("optimised", env.build(source, MODERN)), ("unoptimised", unoptimised)]
}

/// A kernel around a body, after some helpers. `i` is the global id, `me` the local id, and `zero` is 0.
fn kernel(helpers: &str, body: &str) -> String {
    format!(
        "{helpers}\nkernel void k(global uint *out, global const uint *in, uint zero) {{
            uint i = get_global_id(0), me = get_local_id(0);\n{body}\n}}"
    )
}

/// What `in` holds.
fn input() -> Vec<u32> {
    let mut random = Random(7);
    (0..16 * ITEMS).map(|_| random.next() as u32).collect()
}

/// Runs each build of a [`kernel`], and compares `out[i]` with what `model` makes of `i` and the input.
#[track_caller]
fn check_builds(env: Env, builds: Vec<(&str, Handle)>, source: &str, model: impl Fn(usize, &[u32]) -> u32) {
    let input = input();
    let expected: Vec<_> = (0..ITEMS).map(|i| model(i, &input)).collect();
    for (way, program) in builds {
        // The second half is for the kernel's own use.
        let out = env.buffer(&[0u32; 2 * ITEMS]);
        env.run(kernel_of(program), &[Mem(out), Mem(env.buffer(&input)), Int(0)], &[ITEMS], &[GROUP]);
        assert_eq!(env.read::<u32>(out)[..ITEMS], expected, "{way}:\n{source}");
    }
}

#[track_caller]
fn check(helpers: &str, body: &str, model: impl Fn(usize, &[u32]) -> u32) {
    let (env, source) = (Env::new(), kernel(helpers, body));
    check_builds(env, builds(env, &source), &source, model);
}

#[track_caller]
fn check_source(helpers: &str, body: &str, model: impl Fn(usize, &[u32]) -> u32) {
    let (env, source) = (Env::new(), kernel(helpers, body));
    check_builds(env, source_builds(env, &source), &source, model);
}

/// The executable, or the log.
fn link(env: Env, sources: &[&str], options: &std::ffi::CStr) -> Result<Handle, String> {
    let parts: Vec<_> = sources.iter().map(|source| env.program(source)).collect();
    for &part in &parts {
        let status = raw!(clCompileProgram(part, 0, null(), options.as_ptr(), 0, null(), null(), None, null_mut()));
        assert_eq!(status, CL_SUCCESS, "{}", env.log(part));
    }
    let (mut status, count, options) = (1, parts.len() as u32, options.as_ptr());
    let linked =
        raw!(clLinkProgram(env.context, 0, null(), options, count, parts.as_ptr(), None, null_mut(), &mut status));
    if status == CL_SUCCESS { Ok(linked) } else { Err(env.log(linked)) }
}
