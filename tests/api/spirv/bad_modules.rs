//! A module that cannot run gets an error that says why.

use super::try_program;
use crate::support::*;
use rspirv::spirv::{AddressingModel, Capability, ExecutionModel, Op};

const SOURCE: &str = "typedef struct { int a; float4 b; } Pair;
constant Pair pairs[2] = {{1, (float4)2}, {3, (float4)4}};
int pick(Pair pair, int x) { return x > 2 ? pair.a : sqrt(pair.b).y; }
kernel void k(global int *p, read_only image2d_t image, sampler_t sampler) {
    local int sum;
    for (int i = 0; i < *p; i++) atomic_add(&sum, pick(pairs[i & 1], p[i]));
    barrier(CLK_LOCAL_MEM_FENCE);
    p[get_global_id(0)] = sum + read_imagei(image, sampler, (int2)(sum, 1)).x;
}";

fn words_of(module: &[u8]) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(module)
}

fn build(env: Env, words: &[u32]) -> Result<(), (cl_int, String)> {
    let program = try_program(env, bytemuck::cast_slice(words)).map_err(|status| (status, String::new()))?;
    let built = env.try_build(program, "").map(drop);
    ok!(clReleaseProgram(program));
    built
}

/// The module with another first operand in the first instruction of a kind.
fn with_operand(words: &[u32], op: Op, value: u32) -> Vec<u32> {
    let mut starts = std::iter::successors(Some(5), |&at| Some(at + (words.get(at)? >> 16) as usize));
    let at = starts.find(|&at| words[at] as u16 == op as u16).unwrap();
    [&words[..=at], &[value], &words[at + 2..]].concat()
}

#[test]
fn the_log_names_what_the_device_lacks() {
    let (env, words) = (Env::new(), words_of(&modules!(ADD_ONE)[0]));
    for (module, cause) in [
        (with_operand(&words, Op::EntryPoint, ExecutionModel::GLCompute as u32), "for graphics"),
        (with_operand(&words, Op::MemoryModel, AddressingModel::Physical32 as u32), "32-bit addresses"),
        (with_operand(&words, Op::Capability, Capability::Pipes as u32), "lacks the capability Pipes"),
        ([&words[..1], &[0x0002_0000], &words[2..]].concat(), "SPIR-V 2.0"),
    ] {
        let (status, log) = build(env, &module).unwrap_err();
        assert!(status == CL_BUILD_PROGRAM_FAILURE && log.contains(cause), "{status}: {log}");
    }
}

#[test]
fn no_part_of_a_module_gives_its_kernel() {
    let (env, [module, _]) = (Env::new(), modules!(ADD_ONE));
    for length in 0..module.len() {
        match try_program(env, &module[..length]).map(|program| env.try_build(program, "")) {
            Ok(Ok(program)) => assert_eq!(one!(usize, clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS)), 0),
            Ok(Err((status, log))) => {
                assert!(status == CL_BUILD_PROGRAM_FAILURE && log.starts_with("error: "), "{log}")
            }
            Err(status) => assert_eq!(status, CL_INVALID_VALUE),
        }
    }
    let words = words_of(&module);
    assert_eq!(
        build(env, &words.iter().map(|word| word.swap_bytes()).collect::<Vec<_>>()).unwrap_err().0,
        CL_INVALID_VALUE
    );
    assert_eq!(build(env, &[&words[..3], &[u32::MAX], &words[4..]].concat()).unwrap_err().0, CL_INVALID_VALUE);
}

#[test]
fn a_mutated_module_builds_or_gets_an_error() {
    let (env, mut random, mut outcomes) = (Env::new(), Random(1), [0; 2]);
    for original in modules!(SOURCE).map(|module| words_of(&module)) {
        assert_eq!(build(env, &original), Ok(()));
        for _ in 0..600 {
            let (mut words, at) = (original.clone(), random.below(original.len()));
            match random.below(4) {
                0 => words[at] ^= 1 << random.below(32),
                1 => words[at] = random.below(original[3] as usize) as u32,
                2 => words[at] = original[random.below(original.len())],
                _ => words[at] = words[at].wrapping_add(1),
            }
            let outcome = build(env, &words);
            if let Err((status, log)) = &outcome {
                let is_explained =
                    *status == CL_BUILD_PROGRAM_FAILURE && log.contains("error") && !log.contains("internal");
                assert!(is_explained || *status == CL_INVALID_VALUE, "word {at} = {:#x}: {status}\n{log}", words[at]);
            }
            outcomes[usize::from(outcome.is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}
