//! What a worker does with its device.

use super::client::{Bound, Buffer, Device, Kernel, Queue, Svm, text};
use super::{Code, DeviceInfo, Job, NON_UNIFORM_GROUPS, Observation, SPIRV, SVM};
use crate::tree::{Argument, Launch, Location, Storage};
use anyhow::{Context, Result};
use cl_sys::*;
use std::collections::{BTreeMap, BTreeSet};

/// `cl-sys` stops at OpenCL 2.2, which has neither query.
const CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: cl_device_info = 0x1065;
const CL_DEVICE_OPENCL_C_FEATURES: cl_device_info = 0x106F;
/// A `cl_name_version` has a version of four bytes, and then a name of 64.
const NAME_VERSION_SIZE: usize = 68;

fn describe(device: Device) -> DeviceInfo {
    let extensions = text(&device.info(CL_DEVICE_EXTENSIONS));
    let mut features: BTreeSet<_> = extensions.split_whitespace().map(String::from).collect();
    let language = device.info(CL_DEVICE_OPENCL_C_FEATURES);
    features.extend(language.chunks_exact(NAME_VERSION_SIZE).map(|entry| text(&entry[4..])));
    for (feature, query) in [
        (SVM, CL_DEVICE_SVM_CAPABILITIES),
        (SPIRV, CL_DEVICE_IL_VERSION),
        (NON_UNIFORM_GROUPS, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT),
    ] {
        features.extend(device.info(query).iter().any(|&byte| byte != 0).then(|| feature.into()));
    }
    let is_gpu = device.info(CL_DEVICE_TYPE).first().is_some_and(|&bits| u64::from(bits) & CL_DEVICE_TYPE_GPU != 0);
    DeviceInfo { name: text(&device.info(CL_DEVICE_NAME)), is_gpu, features }
}

/// Opens the first device that is a `cpu`, that is a `gpu`, or that has this text in its name.
pub fn open(wanted: &str) -> Result<(Queue, DeviceInfo)> {
    let is_wanted = |(_, info): &(Device, DeviceInfo)| match wanted {
        "cpu" => !info.is_gpu,
        "gpu" => info.is_gpu,
        part => info.name.contains(part),
    };
    let found = Device::all()?.into_iter().map(|device| (device, describe(device))).find(is_wanted);
    let (device, info) = found.with_context(|| format!("no device matches '{wanted}'"))?;
    Ok((Queue::new(device)?, info))
}

enum Memory<'a> {
    Buffer(Buffer),
    Svm(Svm<'a>),
}

/// A job whose memory is allocated.
struct Run<'a> {
    queue: &'a Queue,
    job: &'a Job,
    memory: Vec<Memory<'a>>,
}

pub fn execute(queue: &Queue, job: &Job) -> Result<Vec<Observation>> {
    let allocations = &job.schedule.allocations;
    let memory = allocations.iter().map(|allocation| match allocation.storage {
        Storage::Buffer => queue.buffer(&allocation.contents.bytes).map(Memory::Buffer),
        Storage::Svm | Storage::IndirectSvm => queue.svm(allocation.contents.bytes.len()).map(Memory::Svm),
    });
    let run = Run { queue, job, memory: memory.collect::<Result<_>>()? };
    for (allocation, memory) in allocations.iter().zip(&run.memory) {
        if let Memory::Svm(svm) = memory {
            svm.write(&allocation.contents.resolve(|location| run.address_of(location)))?;
        }
    }
    let kernel = run.build()?;
    job.schedule.launches.iter().map(|launch| run.launch(&kernel, launch)).collect()
}

impl Run<'_> {
    fn svm(&self, allocation: usize) -> &Svm<'_> {
        let Memory::Svm(svm) = &self.memory[allocation] else { panic!("a buffer has no address") };
        svm
    }

    fn address_of(&self, location: Location) -> u64 {
        self.svm(location.allocation).address() + location.offset as u64
    }

    fn size_of(&self, allocation: usize) -> usize {
        self.job.schedule.allocations[allocation].contents.bytes.len()
    }

    fn build(&self) -> Result<Kernel> {
        let mut options = self.job.options.clone();
        if let Some(allocation) = self.job.address_literal {
            options += &format!(" -DADDRESS={:#x}ul", self.svm(allocation).address());
        }
        match &self.job.code {
            Code::Source(source) => self.queue.kernel_from_source(source, &options, &self.job.kernel),
            Code::Spirv(module) => self.queue.kernel_from_spirv(module, &options, &self.job.kernel),
        }
    }

    fn launch(&self, kernel: &Kernel, Launch { range, arguments }: &Launch) -> Result<Observation> {
        let mut sub_buffers = BTreeMap::new();
        for argument in arguments {
            if let &Argument::Memory(at @ Location { allocation, offset: 1.. }) = argument
                && let Memory::Buffer(buffer) = &self.memory[allocation]
            {
                sub_buffers.insert(at, buffer.sub_buffer(at.offset, self.size_of(allocation) - at.offset)?);
            }
        }
        let bound = arguments.iter().map(|argument| match argument {
            Argument::Memory(at) => match &self.memory[at.allocation] {
                Memory::Buffer(whole) => Bound::Buffer(sub_buffers.get(at).unwrap_or(whole)),
                Memory::Svm(svm) => Bound::Svm(svm, at.offset),
            },
            Argument::Local(size) => Bound::Local(*size),
            Argument::Value(data) => Bound::Value(data.resolve(|location| self.address_of(location))),
        });
        let allocations = self.job.schedule.allocations.iter().enumerate();
        let indirect = allocations.filter(|(_, allocation)| allocation.storage == Storage::IndirectSvm);
        let indirect: Vec<_> = indirect.map(|(index, _)| self.svm(index)).collect();
        self.queue.run(kernel, &bound.collect::<Vec<_>>(), &indirect, range)?;

        let sub_group_size = match self.job.uses_sub_groups {
            true => self.queue.sub_group_size(kernel, &range.group_size()[..range.dimensions])?,
            false => 1,
        };
        let memory = self.memory.iter().enumerate().map(|(index, memory)| match memory {
            Memory::Buffer(buffer) => self.queue.read(buffer, self.size_of(index)),
            Memory::Svm(svm) => svm.read(),
        });
        Ok(Observation { sub_group_size, memory: memory.collect::<Result<_>>()? })
    }
}
