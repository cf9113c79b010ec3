//! Loading and launching kernels.

use super::Gpu;
use super::api::{Call, FUNCTION_MAX_THREADS, FUNCTION_PRIVATE_BYTES, FUNCTION_SHARED_BYTES, Handle};
use crate::backend::{Fault, Function, Launch, Needs};
use crate::compiler::Code;
use crate::compiler::abi::{Kernel, Part};
use smallvec::SmallVec;
use std::any::Any;
use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

struct Module {
    gpu: &'static Gpu,
    handle: Handle,
    /// HIP reads the code in place for as long as the module is loaded.
    _code: Vec<u8>,
}

impl Drop for Module {
    fn drop(&mut self) {
        let _ = self.gpu.enter().and_then(|call| vendor!(call.module_unload(self.handle)));
    }
}

struct GpuFunction {
    handle: Handle,
    /// Where each parameter is in the launch block.
    parameters: Vec<u32>,
    is_native: bool,
    needs: Needs,
    module: Arc<Module>,
}

impl Function for GpuFunction {
    fn needs(&self) -> Needs {
        self.needs
    }
}

pub fn load(gpu: &'static Gpu, code: &Code) -> Result<Vec<Arc<dyn Function>>, Fault> {
    if code.kernels.is_empty() {
        return Ok(Vec::new());
    }
    let (call, bytes) = (gpu.enter()?, [&code.bytes[..], &[0]].concat());
    let module = Arc::new(Module { gpu, handle: gpu.vendor.load_module(&bytes)?, _code: bytes });
    code.kernels.iter().map(|kernel| Ok(Arc::new(find(&call, &module, kernel)?) as _)).collect()
}

fn find(call: &Call, module: &Arc<Module>, kernel: &Kernel) -> Result<GpuFunction, Fault> {
    let name = CString::new(kernel.name.clone()).map_err(|error| Fault::Failed(error.to_string()))?;
    let mut handle = Handle::default();
    vendor!(call.module_function(&mut handle, module.handle, name.as_ptr()))?;
    let attribute = |which| {
        let mut value = 0;
        vendor!(call.function_attribute(&mut value, which, handle)).map(|()| value as u64)
    };
    let needs = Needs {
        max_group_items: (attribute(FUNCTION_MAX_THREADS)? as usize).min(module.gpu.caps.max_group_items),
        local_bytes: attribute(FUNCTION_SHARED_BYTES)?,
        private_bytes: attribute(FUNCTION_PRIVATE_BYTES)?,
    };
    Ok(GpuFunction {
        handle,
        parameters: kernel.parameters.clone(),
        is_native: kernel.is_native,
        needs,
        module: module.clone(),
    })
}

/// Launches the range in as many parts as its sizes of group and the device's limits require.
pub fn launch(call: &Call, stream: Handle, mut launch: Launch) -> Result<(), Fault> {
    let function = launch.function.clone();
    let function = (&*function as &dyn Any).downcast_ref::<GpuFunction>();
    let function = function.ok_or_else(|| Fault::Failed("the kernel belongs to another back end".into()))?;
    launch.header().parts().try_for_each(|part| launch_part(call, stream, function, &mut launch, part))
}

fn launch_part(
    call: &Call,
    stream: Handle,
    function: &GpuFunction,
    launch: &mut Launch,
    part: Part,
) -> Result<(), Fault> {
    // HIP counts work-items per dimension in 32 bits.
    let most = [0, 1, 2].map(|d| function.module.gpu.max_groups[d].min(u64::from(u32::MAX) / part.local_size[d]));
    if function.is_native && (0..3).any(|d| part.groups[d] > most[d]) {
        return Err(Fault::Failed(format!("a kernel from assembly or bare code takes at most {most:?} groups")));
    }
    let starts = |d: usize| (0..part.groups[d]).step_by(most[d] as usize);

    for first in starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z]))) {
        launch.header_mut().start_at([0, 1, 2].map(|d| part.first_group[d] + first[d]), part.local_size);
        let [gx, gy, gz] = [0, 1, 2].map(|d| most[d].min(part.groups[d] - first[d]) as u32);
        let [lx, ly, lz] = part.local_size.map(|size| size as u32);
        let block = launch.block.as_mut_ptr().cast::<c_void>();
        let mut values: SmallVec<[_; 32]> =
            function.parameters.iter().map(|&offset| block.wrapping_byte_add(offset as usize)).collect();
        let (local, values) = (launch.local_bytes, values.as_mut_ptr());
        vendor!(call.launch(function.handle, gx, gy, gz, lx, ly, lz, local, stream, values, null_mut()))?;
    }
    Ok(())
}
