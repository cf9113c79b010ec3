//! The constructors of a C++ program's variables.

use crate::compiler::abi::Kernel;
use crate::compiler::llvm::{Builder, Editor, Value};
use crate::compiler::pipeline::Job;

/// A constructor that an earlier pass may define, to run before the program's own.
pub const FIRST: &str = "ferricl.construct_first";

/// Gathers them into the kernel [`Kernel::CONSTRUCTOR`], if there are any.
pub fn gather(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    // C++ for OpenCL lets a device leave out the destructors of such variables.
    module.calls_of("__cxa_atexit").into_iter().for_each(|call| call.replace(call.ty().constant(0)));
    let list = module.variable("llvm.global_ctors");
    let mut entries: Vec<_> = list.and_then(Value::initial_value).into_iter().flat_map(Value::operands).collect();
    entries.sort_by_key(|entry| entry.operand(0).as_integer());
    let listed = entries.into_iter().filter_map(|entry| entry.operand(1).as_function());
    let constructors: Vec<_> = module.function(FIRST).into_iter().chain(listed).collect();
    list.into_iter().for_each(Value::erase);
    if constructors.is_empty() {
        return Ok(());
    }

    let kernel = module.add_function(Kernel::CONSTRUCTOR, module.context.void(), &[]);
    kernel.set_convention(job.target.family.source_abi().kernel_convention.1);
    let builder = Builder::at_end(module.context, kernel.add_block());
    for constructor in constructors {
        // Clang makes each a kernel of its own.
        constructor.set_convention(0);
        builder.call(constructor, &[]);
    }
    builder.ret(None);
    Ok(())
}
