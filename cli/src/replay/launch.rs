//! Runs and times one captured launch.

use super::memory::{self, Memory, Place};
use super::programs::Builder;
use crate::client::{Context, Device, Handle, NONE, Object, Queue, call, make, query};
use anyhow::{Context as _, Result};
use cl_sys::*;
use ferricl_capture::{Launch, Passed, Program, Reader};
use serde::{Deserialize, Serialize};
use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

/// Enough for a driver to find a kernel hot, and to specialise it.
const LEAST_RUNS: usize = 20;
/// A long launch has fewer, once it has taken so many times the usual time.
const PATIENCE: u32 = 5;

/// Each block's contents after a launch, or `None` if they have not changed.
pub type Changes = Vec<Option<Vec<u8>>>;

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    /// The median of the later half of the runs.
    pub seconds: f64,
    /// What the build took, if this launch needed one, and the first run beyond the others.
    pub build_seconds: f64,
    /// Of the first run and of the last, for which a driver may have used other code.
    #[serde(skip)]
    pub results: Vec<Changes>,
}

pub struct Replayer<'a> {
    built: Option<(Program, Object)>,
    queue: Queue,
    context: Context,
    capture: Reader<'a>,
    repeat: Duration,
    unoptimised: bool,
}

impl<'a> Replayer<'a> {
    pub fn new(device: Device, capture: Reader<'a>, repeat: Duration, unoptimised: bool) -> Result<Self> {
        let context = Context::new(device)?;
        Ok(Self { built: None, queue: context.queue()?, context, capture, repeat, unoptimised })
    }

    pub fn replay(&mut self, name: &str, launch: &Launch) -> Result<Outcome> {
        let start = Instant::now();
        let kernel = self.kernel(name, &launch.program)?;
        let building = start.elapsed();

        let before = memory::read_blobs(&self.capture, launch)?;
        let memory = Memory::allocate(&self.context, &self.queue, &launch.memory)?;
        let _objects = self.set_arguments(&kernel, launch, &memory)?;
        let changes = || -> Result<Changes> {
            let read = |(index, old): (_, &Vec<u8>)| Ok(Some(memory.read(index, old)?).filter(|new| new != old));
            before.iter().enumerate().map(read).collect()
        };
        let restore_all = || before.iter().enumerate().try_for_each(|(index, contents)| memory.write(index, contents));
        restore_all()?;
        let start = Instant::now();
        self.run(&kernel, launch)?;
        let (first_run, first) = (start.elapsed(), changes()?);

        let (start, mut times) = (Instant::now(), Vec::new());
        let patience = |runs| if runs < LEAST_RUNS { self.repeat.saturating_mul(PATIENCE) } else { self.repeat };
        while times.is_empty() || start.elapsed() < patience(times.len()) {
            (0..first.len()).filter(|&at| first[at].is_some()).try_for_each(|at| memory.write(at, &before[at]))?;
            times.push(self.run(&kernel, launch)?);
        }
        let mut later = times.split_off(times.len() / 2);
        later.sort();
        let time = later[later.len() / 2];
        // A block that the first run left as it was has not been put back since, and a later run may have changed it.
        restore_all()?;
        self.run(&kernel, launch)?;
        let build_seconds = (building + first_run.saturating_sub(time)).as_secs_f64();
        Ok(Outcome { seconds: time.as_secs_f64(), build_seconds, results: vec![first, changes()?] })
    }

    fn kernel(&mut self, name: &str, program: &Program) -> Result<Object> {
        let builder = Builder { context: &self.context, capture: &self.capture, unoptimised: self.unoptimised };
        let (_, built) = match self.built.take().filter(|(last, _)| last == program) {
            Some(last) => self.built.insert(last),
            None => self.built.insert((program.clone(), builder.executable(program)?)),
        };
        let name = CString::new(name)?;
        make!(clCreateKernel(built.raw, name.as_ptr()), "clReleaseKernel")
    }

    /// Returns the samplers and sub-buffers that it has made.
    fn set_arguments(&self, kernel: &Object, launch: &Launch, memory: &Memory<'_>) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        for (index, argument) in (0u32..).zip(&launch.arguments) {
            let set = |size: usize, value: *const u8| call!(clSetKernelArg(kernel.raw, index, size, value));
            let set_object = |object: &Object| set(size_of::<Handle>(), (&raw const object.raw).cast());
            let mut pass = || match &argument.passed {
                Passed::Value(bytes) => set(bytes.len(), memory.moves.apply(bytes).as_ptr()),
                &Passed::Local(size) => set(size, null()),
                &Passed::Sampler { is_normalised, addressing, filter } => {
                    let (context, normalised) = (self.context.object.raw, cl_bool::from(is_normalised));
                    let sampler = make!(clCreateSampler(context, normalised, addressing, filter), "clReleaseSampler")?;
                    set_object(objects.push_mut(sampler))
                }
                &Passed::Memory { block, offset, bytes } => match &memory.places[block] {
                    Place::Svm(svm) => call!(clSetKernelArgSVMPointer(kernel.raw, index, svm.address + offset as u64)),
                    Place::Buffer(whole) if bytes < launch.memory[block].contents.bytes => {
                        let (flags, kind): (cl_mem_flags, _) = (0, CL_BUFFER_CREATE_TYPE_REGION);
                        let part =
                            make!(clCreateSubBuffer(whole.raw, flags, kind, &[offset, bytes]), "clReleaseMemObject")?;
                        set_object(objects.push_mut(part))
                    }
                    Place::Buffer(object) | Place::Image(object, _) => set_object(object),
                },
            };
            pass().with_context(|| format!("argument '{}'", argument.name))?;
        }
        let address = |place: &Place| if let Place::Svm(svm) = place { Some(svm.address) } else { None };
        let pointers: Vec<_> = memory.places.iter().filter_map(address).collect();
        if !pointers.is_empty() {
            let (name, size): (cl_uint, _) = (CL_KERNEL_EXEC_INFO_SVM_PTRS, size_of_val(&pointers[..]));
            call!(clSetKernelExecInfo(kernel.raw, name, size, pointers.as_ptr()))?;
        }
        Ok(objects)
    }

    /// Returns the time by the device's clock.
    fn run(&self, kernel: &Object, launch: &Launch) -> Result<Duration> {
        let (dimensions, offset, global) = (launch.global.len() as u32, launch.offset.as_ptr(), launch.global.as_ptr());
        let (local, mut event) = (launch.local.as_ref().map_or(null(), Vec::as_ptr), null_mut());
        let queue = self.queue.0.raw;
        call!(clEnqueueNDRangeKernel(
            queue,
            kernel.raw,
            dimensions,
            offset,
            global,
            local,
            0u32,
            NONE,
            &raw mut event
        ))?;
        let event = Object { raw: event, release: "clReleaseEvent" };
        call!(clWaitForEvents(1u32, &raw const event.raw))?;
        let [start, end] = [CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END].map(|name: cl_uint| {
            query::<u64>(|room, value, size| call!(clGetEventProfilingInfo(event.raw, name, room, value, size)))
        });
        Ok(Duration::from_nanos(end?[0].saturating_sub(start?[0])))
    }
}
