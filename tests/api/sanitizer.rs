//! `FERRICL_SANITIZE`, where it meets the rest of the API. `tests/sanitizer` has the kinds of mistake.

use crate::command_buffers::Recording;
use crate::extensions::*;
use crate::spirv;
use crate::support::{Arg::*, *};

const SHIFT: &str = "kernel void k(global uint *p) {\n  p[get_global_id(0) + 1] = 7;\n}";
const ON: [(&str, &str); 1] = [("FERRICL_SANITIZE", "default")];

/// What the test's child prints to standard error; `None` in the child.
fn reports() -> Option<String> {
    child_task().is_none().then(|| in_child("", &ON).1)
}

#[test]
fn a_place_is_reported_once_and_to_the_callback_too_and_counted_to_the_end() {
    if let Some(reports) = reports() {
        assert_eq!(reports.matches("p[get_global_id(0) + 1] = 7;").count(), 1, "{reports}");
        assert!(
            reports.contains("note: out-of-bounds in kernel 'k' at <source>:2:27 in k: 3 times in all launches"),
            "{reports}"
        );
        return assert!(
            reports.contains("note: never released: 1 context, 1 command queue, 3 memory objects"),
            "{reports}"
        );
    }
    let (env, told) = Env::listening();
    let program = env.build(SHIFT, "");
    (0..3).for_each(|_| assert_eq!(env.apply(program, &[1u32; 4]), [1, 7, 7, 7]));
    eventually(|| !told.lock().unwrap().is_empty());
    let [report] = &told.lock().unwrap()[..] else { panic!("there are several reports") };
    assert!(
        report.contains("work-item 3 writes 4 bytes at offset 16 of argument 'p' (a buffer of 16 bytes)"),
        "{report}"
    );
}

#[test]
fn a_program_that_makes_no_mistake_and_releases_all_hears_nothing() {
    if let Some(reports) = reports() {
        return assert_eq!(reports, "");
    }
    let env = Env::new();
    let (program, buffer) = (env.build(ADD_ONE, ""), env.buffer(&[1u32; 4]));
    let kernel = kernel_of(program);
    ok!(clReleaseEvent(env.run(kernel, &[Mem(buffer)], &[4], &[])));
    assert_eq!(env.read::<u32>(buffer), [2; 4]);
    ok!(clReleaseKernel(kernel));
    ok!(clReleaseProgram(program));
    ok!(clReleaseMemObject(buffer));
    ok!(clReleaseCommandQueue(env.queue));
    ok!(clReleaseContext(env.context));
}

#[test]
fn usm_command_buffers_and_kernels_that_print_are_checked() {
    if let Some(reports) = reports() {
        for part in ["(a USM allocation of 12 bytes)", "(a freed allocation of 12 bytes)", "(a buffer of 20 bytes)"] {
            assert!(reports.contains(part), "{reports}");
        }
        return;
    }
    let (env, source) = (Env::new(), "kernel void k(global uint *p) { printf(\"%u\\n\", p[get_global_id(0)]); }");
    let usm = make!(clDeviceMemAllocINTEL(env.context, env.device, null(), 12, 0));
    let kernel = env.kernel(source);
    ok!(clSetKernelArgMemPointerINTEL(kernel, 0, usm));
    wait(env.try_launch(kernel, &[4], &[], &[]).unwrap());
    ok!(clMemBlockingFreeINTEL(env.context, usm));
    wait(env.try_launch(kernel, &[1], &[], &[]).unwrap());

    let (recording, buffer) = (Recording::new(env, 0), env.buffer(&[1u32; 5]));
    recording.launch(env.kernel(SHIFT), &[Mem(buffer)], 5);
    recording.finalise();
    wait(recording.replay(&[]));
    assert_eq!(env.read::<u32>(buffer), [1, 7, 7, 7, 7]);
}

#[test]
fn a_module_is_checked_and_has_lines_if_it_brings_them() {
    let source = "void put(global uint *p, size_t at) {\n  p[at] = 7;\n}\nkernel void NAME(global uint *p) {\n  put(p, get_global_id(0) + 1);\n}";
    let modules = [("k", "-gline-tables-only"), ("bare", "-g0")]
        .map(|(name, option)| Some((name, spirv::by_translator_with(&source.replace("NAME", name), option)?)));
    if modules.contains(&None) {
        skip!("clang-15 or llvm-spirv-15 is not installed");
    } else if let Some(reports) = reports() {
        for part in [
            ">:2:9 in put\n  called from ",
            ">:5:3 in k\n",
            "at an unknown line of put\n  called from an unknown line of bare",
        ] {
            assert!(reports.contains(part), "{reports}");
        }
        return;
    }
    let env = Env::new();
    for (name, module) in modules.into_iter().flatten() {
        let (name, buffer) = (std::ffi::CString::new(name).unwrap(), env.buffer(&[1u32; 4]));
        env.run(make!(clCreateKernel(spirv::build(env, &module), name.as_ptr())), &[Mem(buffer)], &[4], &[]);
        assert_eq!(env.read::<u32>(buffer), [1, 7, 7, 7]);
    }
}

#[test]
fn neither_the_cache_nor_a_binary_brings_checks_to_an_ordinary_run_or_keeps_them_from_a_sanitized_one() {
    let Some(task) = child_task() else {
        let cache = tempfile::tempdir().unwrap();
        let run = |task, checks| {
            in_child(task, &[("FERRICL_CACHE", cache.path().to_str().unwrap()), ("FERRICL_SANITIZE", checks)])
        };
        for checks in ["default", "off", "default"] {
            let (_, reports) = run(checks, checks);
            assert_eq!(reports.contains("out-of-bounds"), checks != "off", "{reports}");
        }
        return;
    };
    // The store is inside the parent, so without checks it does no harm and shows.
    let (env, file) = (Env::new(), std::path::Path::new(&std::env::var("FERRICL_CACHE").unwrap()).join("binary"));
    let earlier = std::fs::read(&file).map(|binary| env.try_build(with_binary(env, &binary).unwrap(), "").unwrap());
    let fresh = env.build(SHIFT, "");
    std::fs::write(file, binary_of(fresh)).unwrap();
    for program in earlier.into_iter().chain([fresh]) {
        let parent = env.buffer(&[1u32; 4]);
        env.run(kernel_of(program), &[Mem(sub_buffer(parent, 0, 0, 8).unwrap())], &[2], &[]);
        assert_eq!(env.read::<u32>(parent), [1, 7, if task == "off" { 7 } else { 1 }, 1]);
    }
}

#[test]
fn a_source_cannot_put_a_terminals_commands_in_a_report() {
    if let Some(reports) = reports() {
        return assert!(reports.contains(r"/* \u{1b}[2J */") && !reports.contains('\x1b'), "{reports}");
    }
    let env = Env::new();
    assert_eq!(env.apply(env.build(SHIFT.replace("= 7", "= /* \x1b[2J */ 7"), ""), &[1u32; 2]), [1, 7]);
}

#[test]
fn code_that_is_proved_right_for_one_buffer_is_not_used_on_a_smaller_one() {
    if child_task().is_none() {
        let settings = [("FERRICL_SANITIZE", "bounds"), ("FERRICL_SPECIALISE", "always"), ("FERRICL_CPU_AS_GPU", "1")];
        let reports = in_child("", &settings).1;
        assert_eq!(reports.matches("FerriCL: out-of-bounds").count(), 1, "{reports}");
        return assert!(reports.contains("at offset 1024 of argument 'p' (a buffer of 1024 bytes)"), "{reports}");
    }
    let env = Env::new();
    let kernel = env.kernel(SHIFT);
    for count in [257, 257, 256, 257] {
        let buffer = env.buffer(&vec![1u32; count]);
        env.run(kernel, &[Mem(buffer)], &[256], &[32]);
        assert_eq!(env.read::<u32>(buffer), [vec![1], vec![7; count - 1]].concat());
    }
}
