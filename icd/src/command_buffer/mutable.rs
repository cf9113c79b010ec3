//! Changing recorded launches.

use crate::kernel::{set_argument, set_exec_info};
use crate::prelude::*;
use driver::runtime::{CommandBuffer, MutableCommand, NdRange, Update};

/// `CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR`, which had another value in early headers.
const DISPATCH_CONFIG: cl_uint = 0;

/// `cl_mutable_dispatch_arg_khr`, and `cl_mutable_dispatch_exec_info_khr` too.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Setting {
    which: cl_uint,
    size: usize,
    value: In<u8>,
}

/// `cl_mutable_dispatch_config_khr`. Its lists are the arguments, the SVM arguments and the execution information,
/// and then the offset, the global size and the local size.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Config {
    command: Raw<MutableCommand>,
    counts: [cl_uint; 3],
    dimensions: cl_uint,
    settings: [In<Setting>; 3],
    sizes: [In<usize>; 3],
}

impl Config {
    fn update<'a>(self) -> Result<Update<'a>> {
        let command = self.command.get()?;
        let list = |index: usize, name| self.settings[index].list(self.counts[index], name);
        let (arguments, pointers, infos) = (list(0, "arg_list")?, list(1, "arg_svm_list")?, list(2, "exec_info_list")?);
        let fields = [
            (CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR, self.sizes[0].is_null()),
            (CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR, self.sizes[1].is_null()),
            (CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR, self.sizes[2].is_null()),
            (CL_MUTABLE_DISPATCH_ARGUMENTS_KHR, arguments.is_empty() && pointers.is_empty()),
            (CL_MUTABLE_DISPATCH_EXEC_INFO_KHR, infos.is_empty()),
        ];
        let apply = move |kernel: &Kernel, old: &NdRange| {
            ensure!(
                [0, old.dimensions].contains(&(self.dimensions as usize)),
                CL_INVALID_OPERATION,
                "work_dim cannot change"
            );
            arguments.iter().try_for_each(|each| set_argument(kernel, each.which, each.size, each.value))?;
            pointers.iter().try_for_each(|each| {
                kernel.set_pointer(each.which, each.value.address() as u64, CL_INVALID_ARG_VALUE)
            })?;
            infos.iter().try_for_each(|each| set_exec_info(kernel, each.which, each.size, each.value))?;
            old.with(self.sizes.map(|list| list.slice(old.dimensions)))
        };
        let fields = fields.iter().filter(|(_, stays)| !stays).map(|(field, _)| field).sum();
        Ok(Update { command, fields, apply: Box::new(apply) })
    }
}

pub extern "C" fn clUpdateMutableCommandsKHR(
    buffer: Raw<CommandBuffer>,
    count: cl_uint,
    kinds: In<cl_uint>,
    configs: In<In<Config>>,
) -> cl_int {
    guard(|| {
        let buffer = buffer.get()?;
        buffer.check_updatable()?;
        let are_known = kinds.list(count, "config_types")?.iter().all(|&kind| kind == DISPATCH_CONFIG);
        ensure!(are_known, CL_INVALID_VALUE, "a configuration's type is unknown");
        let updates = configs.list(count, "configs")?.iter().map(|config| config.required("a configuration")?.update());
        buffer.update(crate::args::collect(updates)?)
    })
}

pub extern "C" fn clGetMutableCommandInfoKHR(
    command: Raw<MutableCommand>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (command, out) = (command.get()?, Reply::new(room, value, size));
        let buffer = command.buffer.upgrade();
        let buffer = buffer.ok_or_else(|| error!(CL_INVALID_MUTABLE_COMMAND_KHR, "its command buffer was released"))?;
        let NdRange { dimensions, offset, global, local } = command.range();
        match name {
            CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR => out.handle(&buffer.queue),
            CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR => out.handle(&buffer),
            CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR => out.put::<cl_command_type>(CL_COMMAND_NDRANGE_KERNEL),
            CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR => out.list::<u64>(&command.properties),
            CL_MUTABLE_DISPATCH_KERNEL_KHR => out.handle(&command.kernel),
            CL_MUTABLE_DISPATCH_DIMENSIONS_KHR => out.put(dimensions as cl_uint),
            CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR => out.list(&offset[..dimensions]),
            CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR => out.list(&global[..dimensions]),
            CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR => out.list(&local.unwrap_or_default()[..dimensions]),
            _ => out.unknown(name),
        }
    })
}
