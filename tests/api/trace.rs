//! `FERRICL_TRACE`.

use crate::support::*;
use serde_json::Value;

#[test]
fn the_trace_has_the_calls_builds_kernels_and_transfers_of_the_last_run() {
    if child_task().is_some() {
        let env = Env::new();
        return assert_eq!(env.apply(env.build(ADD_ONE, ""), &[1u32; 100]), [2; 100]);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    (0..2).for_each(|_| _ = in_child("", &[("FERRICL_TRACE", file.path().to_str().unwrap())]));
    let text = std::fs::read_to_string(file).unwrap();
    let events: Vec<Value> = serde_json::from_str(&format!("{}]", text.trim_end_matches([',', '\n']))).unwrap();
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
    let text = std::fs::read_to_string(file).unwrap();
    let events: Vec<Value> = serde_json::from_str(&format!("{}]", text.trim_end_matches([',', '\n']))).unwrap();
    let [call, variant, kernel] = ["clEnqueueNDRangeKernel", "a variant of k", "k"]
        .map(|name| events.iter().find(|event| event["name"] == name).unwrap_or_else(|| panic!("{name} in {text}")));
    assert_ne!(variant["tid"], call["tid"]);
    let time = |event: &Value, field| event[field].as_f64().unwrap();
    assert!(time(variant, "ts") + time(variant, "dur") <= time(kernel, "ts"));
}
