//! Recording commands. Each is made by the same function as when it is enqueued.

use crate::image_transfer::{copy_buffer_to_image, copy_image, copy_image_to_buffer, fill_image};
use crate::kernel::range;
use crate::prelude::*;
use crate::svm::{copy_svm, fill_svm};
use crate::transfer::{Triple, copy_buffer, copy_rectangle, fill_buffer};
use driver::runtime::{CommandBuffer, MutableCommand};

/// Makes the checks that all recording calls share.
fn open(buffer: Raw<CommandBuffer>, queue: usize, count: cl_uint, waits: In<cl_uint>) -> Result<Arc<CommandBuffer>> {
    let buffer = buffer.get()?;
    ensure!(queue == 0, CL_INVALID_COMMAND_QUEUE, "command_queue has to be null");
    let waits = waits.list(count, "sync_point_wait_list");
    buffer.check_recording(waits.map_err(|error| error.with_code(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR))?)?;
    Ok(buffer)
}

/// Defines entry points from their own parameters, and the function that makes a command of those.
macro_rules! recording {
    ($($name:ident = $make:ident($($parameter:ident: $type:ty),*);)*) => {$(
        pub extern "C" fn $name(
            buffer: Raw<CommandBuffer>,
            queue: usize,
            properties: In<u64>,
            $($parameter: $type,)*
            count: cl_uint,
            waits: In<cl_uint>,
            point: Out<cl_uint>,
            mutable: Out<usize>,
        ) -> cl_int {
            guard(|| {
                let buffer = open(buffer, queue, count, waits)?;
                ensure!(matches!(properties.slice(1), [] | [0]), CL_INVALID_VALUE, "this command has no properties");
                ensure!(mutable.is_null(), CL_INVALID_VALUE, "only a kernel's command is mutable");
                buffer.record($make(&buffer.queue, $($parameter),*)?).map(|own| point.set(own))
            })
        }
    )*};
}

fn barrier(_: &Queue) -> Result<Command> {
    Ok(Command::barrier(true))
}

recording! {
    clCommandBarrierWithWaitListKHR = barrier();
    clCommandCopyBufferKHR = copy_buffer(from: Raw<Memory>, to: Raw<Memory>, from_at: usize, to_at: usize, size: usize);
    clCommandCopyBufferRectKHR = copy_rectangle(
        from: Raw<Memory>, to: Raw<Memory>, from_at: Triple, to_at: Triple, region: Triple,
        from_row_pitch: usize, from_slice_pitch: usize, to_row_pitch: usize, to_slice_pitch: usize
    );
    clCommandCopyBufferToImageKHR =
        copy_buffer_to_image(from: Raw<Memory>, to: Raw<Memory>, offset: usize, origin: Triple, region: Triple);
    clCommandCopyImageKHR =
        copy_image(from: Raw<Memory>, to: Raw<Memory>, from_at: Triple, to_at: Triple, region: Triple);
    clCommandCopyImageToBufferKHR =
        copy_image_to_buffer(from: Raw<Memory>, to: Raw<Memory>, origin: Triple, region: Triple, offset: usize);
    clCommandFillBufferKHR = fill_buffer(to: Raw<Memory>, pattern: In<u8>, length: usize, offset: usize, size: usize);
    clCommandFillImageKHR = fill_image(to: Raw<Memory>, colour: In<u8>, origin: Triple, region: Triple);
    clCommandSVMMemcpyKHR = copy_svm(to: In<u8>, from: In<u8>, size: usize);
    clCommandSVMMemFillKHR = fill_svm(to: In<u8>, pattern: In<u8>, length: usize, size: usize);
}

pub extern "C" fn clCommandNDRangeKernelKHR(
    buffer: Raw<CommandBuffer>,
    queue: usize,
    properties: In<u64>,
    kernel: Raw<Kernel>,
    dimensions: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    local: In<usize>,
    count: cl_uint,
    waits: In<cl_uint>,
    point: Out<cl_uint>,
    mutable: Out<Raw<MutableCommand>>,
) -> cl_int {
    guard(|| {
        let (buffer, kernel) = (open(buffer, queue, count, waits)?, kernel.get()?);
        // A list that starts with nonsense may have no end.
        let known = [0, CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR.into(), CL_MUTABLE_DISPATCH_ASSERTS_KHR.into()];
        ensure!(properties.slice(1).iter().all(|name| known.contains(name)), CL_INVALID_VALUE, "a property is unknown");
        let (own, command) =
            buffer.record_launch(kernel, range(dimensions, offset, global, local)?, properties.properties()?)?;
        point.set(own);
        if !mutable.is_null() {
            mutable.set(Raw::of(&command));
        }
        Ok(())
    })
}
