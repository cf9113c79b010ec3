//! `-g`, and what profilers are told.

use crate::extensions::offline;
use crate::support::{Arg::*, *};
use std::process::Command;

const SOURCE: &str = "float square(float x) {
  float y = x * x;
  return y;
}
kernel void k(global float *out, int factor, local float *tile) {
  float own = square(get_global_id(0)) * factor;
  tile[get_local_id(0)] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = own + tile[0];
}";

fn run(env: Env, options: &str) {
    let out = env.buffer(&[0f32; 16]);
    env.run(kernel_of(env.build(SOURCE, options)), &[Mem(out), Int(2), Local(32)], &[16], &[8]);
    let expected: Vec<_> = (0..16).map(|i| (2 * i * i + if i < 8 { 0 } else { 128 }) as f32).collect();
    assert_eq!(env.read::<f32>(out), expected);
}

#[test]
fn debug_information_changes_no_result() {
    ["-g", "-g -cl-opt-disable"].into_iter().for_each(|options| run(Env::new(), options));
}

#[test]
fn gdb_stops_at_a_line_and_shows_the_variables_and_the_work_item() {
    let env = cpu!();
    if child_task().is_some() {
        return run(env, "-g -s squares.cl");
    }
    // gdb hangs with AddressSanitizer's runtime in it, so only the program gets what is preloaded.
    let preload = format!("set environment LD_PRELOAD={}", std::env::var("LD_PRELOAD").unwrap_or_default());
    let commands = [
        &preload,
        "set breakpoint pending on",
        "tbreak squares.cl:3 if global_id[0] == 5",
        "run",
        "info locals",
        "backtrace 2",
        "tbreak squares.cl:9 if global_id[0] == 5",
        "continue",
        "print {own, tile[7], (float) local_id[0]}",
    ];
    let mut gdb = Command::new("gdb");
    gdb.env_remove("LD_PRELOAD");
    gdb.args(["-nx", "-batch"]).args(commands.iter().flat_map(|command| ["-ex", command])).arg("--args");
    gdb.arg(std::env::current_exe().unwrap()).args([&test_name(), "--exact"]).env("TEST_CHILD_TASK", "");
    let Ok(done) = gdb.output() else { skip!("gdb is not installed") };
    let (output, errors) = (String::from_utf8_lossy(&done.stdout), String::from_utf8_lossy(&done.stderr));
    if errors.contains("ptrace: Operation not permitted") {
        skip!("the system lets no debugger run");
    }
    for part in ["square (x=5) at squares.cl:3", "y = 25", "global_id = {5, 0, 0}", "factor=2", "= {50, 98, 5}"] {
        assert!(output.contains(part), "{part} in {output}{errors}");
    }
}

#[test]
fn amd_code_has_a_line_table_only_on_request() {
    let amd = offline("gfx1100");
    let has_lines =
        |options| binary_of(amd.build_here(SOURCE, options)).windows(11).any(|bytes| bytes == b".debug_line");
    assert_eq!(["-g", ""].map(has_lines), [true, false]);
}

#[test]
fn perfs_map_has_the_kernel() {
    let env = cpu!();
    if child_task().is_none() {
        return drop(in_child("", &[("FERRICL_PERF_MAP", "1")]));
    }
    run(env, "");
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let [start, size, "k"] = map.split_whitespace().collect::<Vec<_>>()[..] else { panic!("{map}") };
    let [start, size] = [start, size].map(|number| u64::from_str_radix(number, 16).unwrap());
    let holds_it = |line: &str| {
        let (range, rights) = line.split_once(' ').unwrap();
        let [from, to] = [0, 1].map(|side| u64::from_str_radix(range.split('-').nth(side).unwrap(), 16).unwrap());
        rights.starts_with("r-x") && from <= start && start + size <= to && size > 0
    };
    assert!(std::fs::read_to_string("/proc/self/maps").unwrap().lines().any(holds_it));
}

#[test]
fn the_trace_says_what_a_kernels_code_is_like() {
    let env = Env::new();
    if child_task().is_some() {
        return ["", "-cl-opt-disable"].into_iter().for_each(|options| run(env, options));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    in_child("", &[("FERRICL_TRACE", file.path().to_str().unwrap())]);
    let trace = std::fs::read_to_string(file).unwrap();
    let parts = match env.is_cpu() {
        true => ["bytes private", "not vectorised, since it is not optimised"],
        false => ["32 bytes local; a compute unit holds", "not specialised, since it is bare code or not optimised"],
    };
    assert!(parts.iter().all(|part| trace.contains(part)), "{trace}");
}
