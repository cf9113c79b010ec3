//! Answers the built-in library's questions about the processor, which it is compiled without.

use crate::compiler::DotProducts;
use crate::compiler::llvm::Editor;
use crate::compiler::pipeline::Job;

pub fn answer(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let answer = module.context.u32((job.target.dot_products != DotProducts::None).into());
    module.calls_of("__ferricl_has_dp4a").into_iter().for_each(|call| call.replace(answer));
    Ok(())
}
