//! Random kernels give the same results however they are compiled: on the CPU in every team as one work-item at a
//! time, and on a GPU as variants as in general.
//!
//! `TEST_SEEDS=FIRST..END` picks other kernels, and `TEST_SHOW=1` prints each one that differs.

mod generate;

use crate::support::*;
use generate::{Case, SPARE_INPUT, WORDS_PER_ITEM};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// A value for `FERRICL_CPU_TEAM`, where none leaves it to the compiler, and one for `FERRICL_CPU_LEVEL`.
/// The first is the oracle.
const WIDTHS: [(&str, &str); 6] = [("1", ""), ("", ""), ("4", "x86-64"), ("8", "x86-64-v3"), ("16", ""), ("32", "")];
/// Each of these gets a share of the kernels.
const OTHERS: [(&str, &str); 6] =
    [("1x2", ""), ("1x4", ""), ("4x4", ""), ("8x2", ""), ("16x4", "x86-64-v3"), ("64", "")];

fn case_for(env: Env, seed: u64) -> Case {
    if !env.is_cpu() {
        return generate::case(seed, 256, !seed.is_multiple_of(4));
    }
    // Fewer work-items would be cut into narrow tiles.
    generate::case(seed, 256 * one!(u32, clGetDeviceInfo(env.device, CL_DEVICE_MAX_COMPUTE_UNITS)) as usize, false)
}

fn digest(env: Env, seed: u64) -> u64 {
    let Case { source, offset, global, local } = case_for(env, seed);
    let (items, mut random) = (global.iter().product::<usize>(), Random(!seed));
    // Words of all magnitudes, so that some are valid indices.
    let input: Vec<_> = (0..4 * items + SPARE_INPUT).map(|_| random.next() as u32 >> (random.next() % 32)).collect();
    let (out, input) = (env.buffer(&vec![0u32; WORDS_PER_ITEM * (items + 1)]), env.buffer(&input));
    let program = env.build_here(&source, "-w");
    let kernel = kernel_of(program);
    let arguments = [
        Arg::Mem(out),
        Arg::Mem(input),
        Arg::Int(items as i32),
        Arg::Int(random.next() as i32 & 0xffff),
        Arg::Local(1024),
    ];
    set_arguments(kernel, &arguments[..one!(u32, clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS)) as usize]);
    ok!(clEnqueueNDRangeKernel(
        env.queue,
        kernel,
        3,
        offset.as_ptr(),
        global.as_ptr(),
        local.as_ptr(),
        0,
        null(),
        null_mut()
    ));
    let mut hasher = DefaultHasher::new();
    env.read::<u32>(out).hash(&mut hasher);
    ok!(clReleaseKernel(kernel));
    ok!(clReleaseProgram(program));
    [out, input].into_iter().for_each(|buffer| ok!(clReleaseMemObject(buffer)));
    hasher.finish()
}

/// Runs the kernels in a process with these settings. Returns each one's digest, and the log.
fn digests(seeds: &[u64], settings: &[(&str, &str)]) -> (BTreeMap<u64, String>, String) {
    let (output, log) = in_child(&seeds.iter().map(|seed| format!("{seed} ")).collect::<String>(), settings);
    let lines = output.lines().filter_map(|line| line.split_once("seed ")?.1.split_once(" gives "));
    let digests: BTreeMap<_, _> = lines.map(|(seed, digest)| (seed.parse().unwrap(), digest.to_owned())).collect();
    assert_eq!(digests.len(), seeds.len());
    (digests, log)
}

/// The seeds to compare; `None` in a child, which has then done its work.
fn seeds_to_compare(env: Env, default: &str) -> Option<Vec<u64>> {
    if let Some(task) = child_task() {
        task.split_whitespace().for_each(|seed| println!("seed {seed} gives {}", digest(env, seed.parse().unwrap())));
        return None;
    }
    let range = std::env::var("TEST_SEEDS").unwrap_or(default.into());
    let (first, end) = range.split_once("..").unwrap();
    Some((first.parse().unwrap()..end.parse().unwrap()).collect())
}

fn show(env: Env, seed: u64) {
    if std::env::var_os("TEST_SHOW").is_some() {
        let Case { source, offset, global, local } = case_for(env, seed);
        println!("// {seed}: offset {offset:?}, global {global:?}, local {local:?}\n{source}");
    }
}

#[test]
fn every_team_agrees_with_one_work_item_at_a_time() {
    let env = cpu!();
    let Some(seeds) = seeds_to_compare(env, "0..200") else { return };
    let digests = |seeds: &[u64], (team, level)| {
        digests(seeds, &[("FERRICL_CPU_TEAM", team), ("FERRICL_CPU_LEVEL", level), ("FERRICL_BACKENDS", "cpu")]).0
    };
    let expected = digests(&seeds, WIDTHS[0]);
    let all = WIDTHS[1..].iter().map(|&width| (width, seeds.clone()));
    let shares = (0..)
        .zip(OTHERS)
        .map(|(share, width)| (width, seeds.iter().copied().filter(|seed| seed % 6 == share).collect()));
    let mut wrong = Vec::new();
    for (width, seeds) in all.chain(shares) {
        let found = digests(&seeds, width);
        wrong.extend(seeds.into_iter().filter(|seed| found[seed] != expected[seed]).map(|seed| (seed, width)));
    }
    wrong.iter().for_each(|&(seed, _)| show(env, seed));
    assert_eq!(wrong, [], "these seeds differ in these teams");
}

#[test]
fn a_gpu_s_variants_agree_with_its_general_code() {
    let env = Env::new();
    if env.is_cpu() {
        skip!("there is no GPU");
    }
    let Some(seeds) = seeds_to_compare(env, "0..60") else { return };
    let (expected, _) = digests(&seeds, &[("FERRICL_SPECIALISE", "off")]);
    let (found, log) = digests(&seeds, &[("FERRICL_SPECIALISE", "always"), ("FERRICL_LOG", "debug")]);
    let wrong: Vec<_> = seeds.iter().copied().filter(|seed| found[seed] != expected[seed]).collect();
    wrong.iter().for_each(|&seed| show(env, seed));
    assert_eq!(wrong, [0; 0], "these seeds differ");
    assert!(!log.contains("error"), "{log}");
    let merged = log.matches("has a variant").count() - log.matches("of 1 groups").count();
    assert!(merged >= seeds.len() / 4, "only {merged} kernels had their groups merged:\n{log}");
}
