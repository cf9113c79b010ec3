//! Puts a built program on its device.

use super::{Entry, Executable};
use crate::backend::{Launch, Needs, Op, Program, Reach};
use crate::compiler::abi::Kernel;
use crate::compiler::{self, Built};
use crate::heap;
use crate::runtime::{Context, Device, NdRange, Result, printf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

const COPIES_TO_LOAD: usize = 4;

/// `None` for an object or a library; a failure is a build log. The vendor's runtime has the last word on the
/// code, inline assembly above all.
pub fn load(context: &Context, device: &Device, built: &Built) -> Result<Option<Executable>, String> {
    let Some(code) = &built.binary.code else { return Ok(None) };
    let failed = |why: &dyn std::fmt::Display| format!("{}error: {why}\n", built.log);
    heap::check_room(COPIES_TO_LOAD * (code.bytes.len() + code.halfway.len())).map_err(compiler::out_of_memory)?;
    let Program { functions, variables } = device.backend.load(code).map_err(|fault| failed(&fault))?;
    let entries = code
        .kernels
        .iter()
        .cloned()
        .zip(functions)
        .map(|(info, function)| Arc::new(Entry { info, function, subject: OnceLock::new() }));
    let (constructors, kernels): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.info.name == Kernel::CONSTRUCTOR);
    if let Some(constructor) = constructors.first().filter(|_| device.caps().is_present) {
        construct(context, device, constructor)
            .map_err(|error| failed(&format_args!("constructing the program's variables: {error}")))?;
    }
    Ok(Some(Executable { kernels, variables: code.host_variables.iter().cloned().zip(variables).collect() }))
}

/// What `-cl-nv-verbose` adds to the log, in the words of NVIDIA's assembler, which programs parse.
pub fn report_needs(executable: &Executable, device: &Device) -> String {
    let report = |entry: &Arc<Entry>| {
        let (name, processor) = (&entry.info.name, &device.caps().target.processor);
        let Needs { registers, local_bytes, private_bytes, .. } = entry.function.needs();
        format!(
            "ptxas info    : Compiling entry function '{name}' for '{processor}'\n\
             ptxas info    : Used {registers} registers, {local_bytes} bytes smem, {private_bytes} bytes stack frame\n"
        )
    };
    executable.kernels.iter().map(report).collect()
}

fn construct(context: &Context, device: &Device, constructor: &Entry) -> Result<()> {
    static NEVER: AtomicBool = AtomicBool::new(false);
    let Some(mut header) = NdRange::new(1, &[], &[1], &[])?.header(constructor, device.caps())? else { return Ok(()) };
    header.stop_flag = NEVER.as_ptr() as u64;
    let (function, block) = (constructor.function.clone(), bytemuck::cast_slice(&[header]).into());
    let stream = device.backend.stream()?;
    printf::Printer::default().around(
        device,
        &context.reporter,
        Launch { function, block, local_bytes: 0, batch: Default::default(), reach: Reach::UNKNOWN, opaque: [0; _] },
        |launch| {
            // SAFETY: the kernel has no arguments, and we wait for it.
            Ok(unsafe { stream.run(Op::Launch(launch)) }?)
        },
    )
}
