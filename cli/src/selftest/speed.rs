//! A short benchmark for the report. Each measure repeats for half a second, so a slow device takes no longer.

use super::Bench;
use crate::cl::*;
use crate::client::Argument::Buffer;
use crate::client::{NONE, call};
use anyhow::Result;
use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_millis(500);
const WORDS: usize = 1 << 22;

/// The seconds that `work` takes, after one run to warm up.
fn time(bench: &Bench, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut once = || work().and_then(|()| call!(clFinish(bench.queue.0.raw)));
    once()?;
    let (start, mut runs) = (Instant::now(), 0.0);
    while start.elapsed() < PERIOD {
        once()?;
        runs += 1.0;
    }
    Ok(start.elapsed().as_secs_f64() / runs)
}

pub fn measure(bench: &Bench) -> Result<String> {
    let (context, queue, mut host) = (&bench.context, bench.queue.0.raw, vec![0u32; WORDS]);
    let (buffer, bytes, host) = (context.buffer(&host)?, size_of_val(&host[..]), host.as_mut_ptr());
    let program = context.build(b"kernel void run(global uint *p) { p[get_global_id(0)]++; }", "")?;
    let launch = |items| time(bench, || bench.queue.launch(&program, &[Buffer(&buffer)], [0, items, 0]).map(drop));
    let write =
        time(bench, || call!(clEnqueueWriteBuffer(queue, buffer.raw, CL_TRUE, 0usize, bytes, host, 0u32, NONE, NONE)))?;
    let read =
        time(bench, || call!(clEnqueueReadBuffer(queue, buffer.raw, CL_TRUE, 0usize, bytes, host, 0u32, NONE, NONE)))?;
    let [write, read, kernel] = [write, read, launch(WORDS)? / 2.0].map(|seconds| bytes as f64 / seconds / 1e9);
    let latency = 1e6 * launch(1)?;
    Ok(format!(
        "launch and wait {latency:.1} µs; over 16 MiB, write {write:.1}, read {read:.1}, kernel {kernel:.1} GB/s"
    ))
}
