//! Loading kernels.

use super::Gpu;
use super::api::{
    FUNCTION_MAX_THREADS, FUNCTION_PRIVATE_BYTES, FUNCTION_REGISTERS, FUNCTION_SHARED_BYTES, Handle, Loaded,
};
use super::exit::Running;
use super::variants::Candidates;
use crate::backend::variants::Variants;
use crate::backend::{Fault, Function, Memory, Needs, Program, Within};
use crate::compiler::abi::{ArgumentKind, Fit, Kernel};
use crate::compiler::facts::Facts;
use crate::compiler::variant::Source;
use crate::compiler::{Code, Flags};
use crate::{signals, threads};
use std::ffi::CString;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Less code than this loads in a fraction of a second, and within [`BRIEF_LOAD_STACK_BYTES`].
const BRIEF_LOAD_BYTES: usize = 64 << 10;
const BRIEF_LOAD_STACK_BYTES: usize = 1 << 20;

pub struct Module {
    pub gpu: &'static Gpu,
    loaded: Loaded,
    code: Vec<u8>,
}

impl Module {
    /// The vendor's compiler starts threads, which must inherit a mask that blocks the application's signals. A thread
    /// of ours has one, but adds a tenth to a small build. So the caller's own signals are held back instead if the
    /// load is brief, which it need not be behind a kernel.
    fn load(gpu: &'static Gpu, bytes: &[u8], flags: Flags) -> Result<Arc<Self>, Fault> {
        let load = || Self::load_by(gpu, bytes, |code| gpu.vendor.load_module(code, flags).map(Loaded::Module));
        if bytes.len() < BRIEF_LOAD_BYTES && gpu.has_no_work() && threads::stack_left() >= BRIEF_LOAD_STACK_BYTES {
            return signals::blocked(load);
        }
        std::thread::scope(|scope| {
            let thread = threads::named("load").stack_size(threads::STACK_BYTES);
            let thread = threads::spawn_scoped(thread, scope, load).map_err(|_| Fault::OutOfMemory)?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn load_by(
        gpu: &'static Gpu,
        bytes: &[u8],
        load: impl Fn(&[u8]) -> Result<Loaded, Fault>,
    ) -> Result<Arc<Self>, Fault> {
        let (_call, _load, code) = (gpu.enter()?, Running::begin_load()?, [bytes, &[0]].concat());
        Ok(Arc::new(Self { gpu, loaded: gpu.with_room(|| load(&code))?, code }))
    }

    fn variable(self: &Arc<Self>, symbol: &str) -> Result<Box<dyn Memory>, Fault> {
        let (call, name, mut address, mut bytes) = (self.gpu.enter()?, c_name(symbol)?, 0, 0);
        vendor!(call.module_variable(&mut address, &mut bytes, self.loaded.module(), name.as_ptr()))?;
        Ok(Box::new(Within { _owner: self.clone(), address }))
    }

    pub fn find(self: &Arc<Self>, kernel: &Kernel) -> Result<Entry, Fault> {
        let (call, name, mut handle) = (self.gpu.enter()?, c_name(&kernel.name)?, Handle::default());
        vendor!(call.module_function(&mut handle, self.loaded.module(), name.as_ptr()))?;
        let attribute = |which| {
            let mut value = 0;
            vendor!(call.function_attribute(&mut value, which, handle)).map(|()| value as u64)
        };
        let needs = Needs {
            max_group_items: (attribute(FUNCTION_MAX_THREADS)? as usize).min(self.gpu.caps.max_group_items),
            local_bytes: attribute(FUNCTION_SHARED_BYTES)?,
            private_bytes: attribute(FUNCTION_PRIVATE_BYTES)?,
            registers: attribute(FUNCTION_REGISTERS)? as u32,
        };
        Ok(Entry { handle, needs, fit: Fit::PLAIN, module: self.clone(), is_traced: AtomicBool::new(false) })
    }
}

fn c_name(symbol: &str) -> Result<CString, Fault> {
    CString::new(symbol).map_err(|error| Fault::Failed(error.to_string()))
}

impl Drop for Module {
    fn drop(&mut self) {
        // HIP reads the code in place for as long as the module is loaded.
        let (loaded, code) = (self.loaded, std::mem::take(&mut self.code));
        self.gpu.when_idle(move |call| {
            let status = call.vendor.unload(loaded);
            drop(code);
            call.vendor.check(status, "module_unload")
        });
    }
}

/// Machine code for a kernel.
pub struct Entry {
    pub handle: Handle,
    pub needs: Needs,
    pub fit: Fit,
    pub module: Arc<Module>,
    /// Whether the trace has been told what it is like.
    pub is_traced: AtomicBool,
}

pub struct GpuFunction {
    pub kernel: Kernel,
    pub general: Entry,
    /// `None` if it can have no other code.
    pub(super) source: Option<Arc<Source>>,
    /// For a kernel that has images, and a source.
    pub(super) formats: Option<Variants<Option<Entry>>>,
    pub(super) variants: Variants<Candidates>,
}

impl GpuFunction {
    pub(super) fn load_variant(&self, source: &Source, facts: &Facts) -> Result<Entry, String> {
        let (gpu, variant) = (self.general.module.gpu, source.variant(&self.kernel, facts)?);
        let module = Module::load_by(gpu, &variant.bytes, |code| gpu.vendor.load_module_aside(code, source.flags));
        let entry = module.and_then(|module| module.find(&self.kernel)).map_err(|fault| fault.to_string())?;
        Ok(Entry { fit: variant.fit, ..entry })
    }
}

pub fn load(gpu: &'static Gpu, code: &Code) -> Result<Program, Fault> {
    if code.kernels.is_empty() && code.host_variables.is_empty() {
        return Ok(Program::default());
    }
    let per_unit = gpu.caps.gpu.as_ref().map_or(0, |caps| caps.local_bytes_per_unit.into());
    let module = Module::load(gpu, &code.bytes, code.flags)?;
    let source = Source::of(code, [gpu.caps.local_bytes, per_unit]).map(Arc::new);
    let function = |kernel: &Kernel| {
        let (general, source, variants) = (module.find(kernel)?, source.clone(), Variants::default());
        let has_images = kernel.arguments.iter().any(|argument| matches!(argument.kind, ArgumentKind::Image { .. }));
        let formats = (has_images && source.is_some()).then(Variants::default);
        Ok(Function::Gpu(Arc::new(GpuFunction { kernel: kernel.clone(), general, source, formats, variants })))
    };
    Ok(Program {
        functions: code.kernels.iter().map(function).collect::<Result<_, Fault>>()?,
        variables: code.host_variables.iter().map(|each| module.variable(&each.symbol)).collect::<Result<_, _>>()?,
    })
}
