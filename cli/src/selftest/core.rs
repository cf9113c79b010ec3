//! Checks of what every device does.

use super::{Bench, Check, same};
use crate::client::Argument::{Buffer, Local, Value};
use crate::client::{Handle, NONE, call, make, query};
use anyhow::{Result, ensure};
use bytemuck::Pod;
use cl_sys::*;

pub const CHECKS: &[Check] = &[
    Check::of("integer arithmetic with a global offset", &[], arithmetic),
    Check::of("barriers and local memory", &[], barriers),
    Check::of("private arrays and function calls", &[], private_memory),
    Check::of("structs by value and constant tables", &[], structs),
    Check::of("32- and 64-bit atomics", ATOMICS, atomics),
    Check::of("single-precision math", &[], single_math),
    Check::of("double-precision math", &["cl_khr_fp64", "cl_amd_fp64"], double_math),
    Check::of("stores of single bytes", &["cl_khr_byte_addressable_store"], bytes),
    Check::of("fills and copies", &[], transfers),
    Check::of("user events and profiling", &[], events),
    Check::of("program binaries", &[], binaries),
];

const ATOMICS: &[&str] = &[
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
];

pub const COUNT: usize = 1024;

impl Bench {
    /// Runs `source` over `values`, in groups of 64, and returns what it left there.
    pub fn transform<T: Pod>(&self, source: &str, values: &[T]) -> Result<Vec<T>> {
        let (program, buffer) = (self.context.build(source.as_bytes(), "-cl-std=CL3.0")?, self.context.buffer(values)?);
        self.queue.launch(&program, &[Buffer(&buffer)], [0, COUNT, 64])?;
        self.queue.read(&buffer, values.len())
    }
}

pub fn ramp() -> Vec<u32> {
    (0..COUNT as u32).collect()
}

const SQUARES: &[u8] =
    b"kernel void run(global uint *p) { uint i = get_global_id(0); p[i - get_global_offset(0)] += i * i; }";

fn arithmetic(bench: &Bench) -> Result<()> {
    let (program, buffer) = (bench.context.build(SQUARES, "")?, bench.context.buffer(&ramp())?);
    bench.queue.launch(&program, &[Buffer(&buffer)], [7, COUNT, 0])?;
    same(bench.queue.read(&buffer, COUNT)?, ramp().into_iter().map(|i| i + (i + 7) * (i + 7)))
}

fn barriers(bench: &Bench) -> Result<()> {
    let source = b"kernel void run(global uint *p, local uint *part) {
        local uint total;
        uint me = get_local_id(0);
        part[me] = p[get_global_id(0)];
        for (uint step = get_local_size(0) / 2; step; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (me < step) part[me] += part[me + step];
        }
        if (me == 0) total = part[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        p[get_global_id(0)] = total;
    }";
    let (program, buffer) = (bench.context.build(source, "")?, bench.context.buffer(&ramp())?);
    bench.queue.launch(&program, &[Buffer(&buffer), Local(4 * 128)], [0, COUNT, 128])?;
    same(bench.queue.read(&buffer, COUNT)?, ramp().chunks(128).flat_map(|group| [group.iter().sum::<u32>(); 128]))
}

fn private_memory(bench: &Bench) -> Result<()> {
    let source = "__attribute__((noinline)) uint pick(uint *table, uint at) { return table[at % 200]; }
    kernel void run(global uint *p) {
        uint x = p[get_global_id(0)], table[200];
        for (uint i = 0; i < 200; i++) table[i] = x * i;
        p[get_global_id(0)] = pick(table, x);
    }";
    same(bench.transform(source, &ramp())?, ramp().into_iter().map(|x| x * (x % 200)))
}

fn structs(bench: &Bench) -> Result<()> {
    let source = b"typedef struct { char small; int list[3]; } Pack;
    constant int primes[4] = {2, 3, 5, 7};
    kernel void run(char first, Pack pack, constant uint *in, global int *out) {
        int i = get_global_id(0);
        out[i] = first + pack.small + pack.list[i % 3] * primes[in[i] % 4];
    }";
    let program = bench.context.build(source, "")?;
    let (input, output) = (bench.context.buffer(&ramp())?, bench.context.buffer(&ramp())?);
    let pack = [4, 10, 20, 30];
    let arguments = [Value(&[1]), Value(bytemuck::cast_slice(&pack)), Buffer(&input), Buffer(&output)];
    bench.queue.launch(&program, &arguments, [0, COUNT, 0])?;
    same(bench.queue.read(&output, COUNT)?, (0..COUNT).map(|i| 5 + pack[1 + i % 3] * [2, 3, 5, 7][i % 4]))
}

fn atomics(bench: &Bench) -> Result<()> {
    let source = "kernel void run(global ulong *p) {
        local uint count;
        count = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_inc(&count);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add((global uint *)p, atomic_max(&count, 1u));
        atomic_or((global uint *)p + 1, 1u);
        atom_add(p + 1, 1ul << 32);
        atomic_fetch_max((global atomic_ulong *)p + 2, get_global_id(0) << 33);
    }";
    let count = COUNT as u64;
    same(bench.transform(source, &[0u64; 3])?, [64 * count + (1 << 32), count << 32, (count - 1) << 33])
}

/// Compares a formula over 0.01 to 10 with the host's, to a relative tolerance.
fn math<T: Pod + Into<f64>>(bench: &Bench, name: &str, narrow: fn(f64) -> T, tolerance: f64) -> Result<()> {
    let source = format!(
        "kernel void run(global {name} *p) {{
            {name} x = p[get_global_id(0)];
            p[get_global_id(0)] = 2 + sin(x) + exp(-x) + log(1 + x) + sqrt(x) + rsqrt(x) + pow(x, 1 / x);
        }}"
    );
    let inputs: Vec<_> = (1..=COUNT).map(|i| narrow(i as f64 / 100.0)).collect();
    for (x, got) in inputs.iter().zip(bench.transform(&source, &inputs)?).map(|(&x, got)| (x.into(), got.into())) {
        let (x, got): (f64, f64) = (x, got);
        let expected = 2.0 + x.sin() + (-x).exp() + x.ln_1p() + x.sqrt() + x.sqrt().recip() + x.powf(x.recip());
        ensure!((got / expected - 1.0).abs() <= tolerance, "at {x} the result is {got}, expected {expected}");
    }
    Ok(())
}

fn single_math(bench: &Bench) -> Result<()> {
    math(bench, "float", |x| x as f32, 16.0 * f64::from(f32::EPSILON))
}

fn double_math(bench: &Bench) -> Result<()> {
    math(bench, "double", |x| x, 16.0 * f64::EPSILON)
}

fn bytes(bench: &Bench) -> Result<()> {
    let source = "kernel void run(global uchar *p) { p[get_global_id(0)] = get_global_id(0); }";
    same(bench.transform(source, &[0u8; COUNT])?, (0..COUNT).map(|index| index as u8))
}

fn transfers(bench: &Bench) -> Result<()> {
    let (buffer, queue, pattern) = (bench.context.buffer(&ramp())?, bench.queue.0.raw, [9u32, 8, 7, 6]);
    call!(clEnqueueFillBuffer(queue, buffer.raw, pattern.as_ptr(), 16usize, 32usize, 80usize, 0u32, NONE, NONE))?;
    call!(clEnqueueCopyBuffer(queue, buffer.raw, buffer.raw, 0usize, 400usize, 120usize, 0u32, NONE, NONE))?;
    let mut expected = ramp();
    expected[8..28].copy_from_slice(&pattern.repeat(5));
    expected.copy_within(..30, 100);
    same(bench.queue.read(&buffer, COUNT)?, expected)
}

fn events(bench: &Bench) -> Result<()> {
    let (program, buffer) = (bench.context.build(SQUARES, "")?, bench.context.buffer(&ramp())?);
    let gate = make!(clCreateUserEvent(bench.context.object.raw), "clReleaseEvent")?;
    call!(clEnqueueBarrierWithWaitList(bench.queue.0.raw, 1u32, &raw const gate.raw, NONE))?;
    let launch = bench.queue.launch(&program, &[Buffer(&buffer)], [0, COUNT, 0]);
    let early = bench.context.queue().and_then(|other| other.read(&buffer, COUNT));
    call!(clSetUserEventStatus(gate.raw, CL_COMPLETE))?;
    let launch = launch?;
    same(early?, ramp())?;
    same(bench.queue.read(&buffer, COUNT)?, ramp().into_iter().map(|i| i + i * i))?;
    let time = |name: cl_uint| {
        query::<u64>(|room, value, size| call!(clGetEventProfilingInfo(launch.raw, name, room, value, size)))
    };
    let times = (CL_PROFILING_COMMAND_QUEUED..=CL_PROFILING_COMMAND_END).map(time).collect::<Result<Vec<_>>>()?;
    ensure!(times.is_sorted() && times[0] < times[3], "the profiling times {times:?} do not rise");
    Ok(())
}

fn binaries(bench: &Bench) -> Result<()> {
    let context = &bench.context;
    let binary = context.binary(&context.build(SQUARES, "")?)?;
    let (program, buffer) =
        (context.finish_build(context.program_with_binary(&binary)?, "")?, context.buffer(&ramp())?);
    bench.queue.launch(&program, &[Buffer(&buffer)], [0, COUNT, 0])?;
    same(bench.queue.read(&buffer, COUNT)?, ramp().into_iter().map(|i| i + i * i))
}
