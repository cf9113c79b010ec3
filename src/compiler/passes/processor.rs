//! Answers the built-in library's questions about the processor, which it is compiled without.

use crate::compiler::Target;
use crate::compiler::llvm::Module;

pub fn answer(module: &Module<'_>, target: &Target) {
    let answer = module.context.u32(target.has_byte_dot_products().into());
    module.calls_of("__ferricl_has_dp4a").into_iter().for_each(|call| call.replace(answer));
}
