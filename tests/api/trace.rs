//! `FERRICL_TRACE`.

use crate::support::*;
use serde_json::Value;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

#[test]
fn the_trace_has_the_calls_builds_kernels_and_transfers_of_the_last_run() {
    if child_task().is_some() {
        let env = Env::new();
        return assert_eq!(env.apply(env.build(ADD_ONE, ""), &[1u32; 100]), [2; 100]);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    (0..2).for_each(|_| _ = in_child("", &[("FERRICL_TRACE", file.path().to_str().unwrap())]));
    let text = fs::read_to_string(file).unwrap();
    let events: Vec<Value> = serde_json::from_str(&text).unwrap();
    let only = |category: &str, name: &str| {
        let is_it = |event: &&Value| event["cat"] == category && event["name"].as_str().unwrap().starts_with(name);
        let [event] = events.iter().filter(is_it).collect::<Vec<_>>()[..] else {
            panic!("{category} {name} in {text}")
        };
        let start = event["ts"].as_f64().unwrap();
        (event, start, start + event["dur"].as_f64().unwrap())
    };
    let (call, build) = (only("call", "clBuildProgram"), only("build", "a program for "));
    let (kernel, read) = (only("kernel", "k"), only("transfer", "clEnqueueReadBuffer"));
    assert!([call.1, build.1, build.2, call.2, kernel.1, kernel.2, read.1 + 0.01].is_sorted());
    assert_eq!(read.0["args"]["bytes"], 400);
    assert!(events.iter().any(|event| event["name"] == "thread_name" && event["tid"] == kernel.0["tid"]));
}

#[test]
fn a_launch_on_the_cpu_is_compiled_neither_by_its_caller_nor_within_its_own_time() {
    if child_task().is_some() {
        let env = cpu!();
        return assert_eq!(env.apply(env.build(ADD_ONE, ""), &[1u32; 100]), [2; 100]);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    in_child("", &[("FERRICL_TRACE", file.path().to_str().unwrap())]);
    let text = fs::read_to_string(file).unwrap();
    let events: Vec<Value> = serde_json::from_str(&text).unwrap();
    let [call, variant, kernel] = ["clEnqueueNDRangeKernel", "a variant of k", "k"].map(|name| {
        events
            .iter()
            .find(|event| event["name"] == name && event["ph"] == "X")
            .unwrap_or_else(|| panic!("{name} in {text}"))
    });
    assert_ne!(variant["tid"], call["tid"]);
    let time = |event: &Value, field| event[field].as_f64().unwrap();
    assert!(time(variant, "ts") + time(variant, "dur") <= time(kernel, "ts"));
}

fn events_in(path: &Path) -> Vec<Value> {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn every_kind_of_transfer_has_its_size() {
    if child_task().is_some() {
        let env = Env::new();
        let buffer = env.buffer(&[0u8; 400]);
        let mapped = make!(clEnqueueMapBuffer(env.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 300, 0, null(), null_mut()));
        after!([], clEnqueueUnmapMemObject(env.queue, buffer, mapped));
        after!([], clEnqueueMigrateMemObjects(env.queue, 1, &buffer, 0));
        after!([], clEnqueueFillBuffer(env.queue, buffer, from(&1u8), 1, 0, 200));
        return env.finish();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    in_child("", &[("FERRICL_TRACE", file.path().to_str().unwrap())]);
    let transfers = events_in(file.path()).into_iter().filter(|event| event["cat"] == "transfer");
    assert_eq!(transfers.map(|event| event["args"]["bytes"].clone()).collect::<Vec<_>>(), [400, 300, 300, 400, 200]);
}

#[test]
fn the_trace_is_whole_when_processes_share_it_and_are_killed() {
    if child_task().is_some() {
        let platform = platform();
        let children = [(); 3].map(|()| match raw!(libc::fork()) {
            0 => {
                (0..2000).for_each(|_| ok!(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, null_mut(), &mut 0)));
                raw!(libc::_exit(libc::raise(libc::SIGKILL)))
            }
            child => child,
        });
        return children.into_iter().for_each(|child| assert_eq!(raw!(libc::waitpid(child, null_mut(), 0)), child));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    in_child("", &[("FERRICL_TRACE", file.path().to_str().unwrap())]);
    let mut counts = std::collections::BTreeMap::<_, usize>::new();
    events_in(file.path()).iter().for_each(|event| *counts.entry(event["pid"].as_u64()).or_default() += 1);
    assert_eq!(counts.values().filter(|&&count| count == 2000).count(), 3, "{counts:?}");
}

#[test]
fn the_trace_is_private_and_follows_no_link() {
    if child_task().is_some() {
        return assert!(!platform().is_null());
    }
    let folder = tempfile::tempdir().unwrap();
    let [victim, soft, hard, old, new] = ["victim", "soft", "hard", "old", "new"].map(|name| folder.path().join(name));
    [&victim, &old].into_iter().for_each(|path| fs::write(path, "kept").unwrap());
    fs::set_permissions(&old, fs::Permissions::from_mode(0o666)).unwrap();
    let trace_to = |path: &Path| in_child("", &[("FERRICL_TRACE", path.to_str().unwrap()), ("FERRICL_LOG", "error")]).1;
    std::os::unix::fs::symlink(&victim, &soft).unwrap();
    assert!(trace_to(&soft).contains("cannot write the trace"));
    fs::hard_link(&victim, &hard).unwrap();
    assert!(trace_to(&hard).contains("cannot write the trace"));
    assert_eq!(fs::read_to_string(victim).unwrap(), "kept");
    for path in [old, new] {
        assert!(trace_to(&path).is_empty() && !events_in(&path).is_empty());
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o600);
    }
}
