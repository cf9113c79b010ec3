//! Describes the variables that the host may access, and gives each a symbol by which the back end finds it.
//!
//! Needs the SPIR-V reader's metadata. Leaves them external, so that the optimiser assumes nothing of their contents.

use crate::compiler::abi::Variable;
use crate::compiler::front::spirv::HOST_ACCESS;
use crate::compiler::llvm::{Editor, Linkage, Value};
use crate::compiler::pipeline::Job;

pub fn is_exposed(variable: Value<'_>) -> bool {
    variable.metadata(HOST_ACCESS).is_some()
}

pub fn expose(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    for variable in module.variables().filter(|variable| !variable.is_declaration()) {
        let Some(&[name, reads, writes]) = variable.metadata(HOST_ACCESS).as_deref() else { continue };
        variable.set_name(&format!("ferricl_variable_{}", job.host_variables.len()));
        variable.set_linkage(Linkage::LLVMExternalLinkage);
        variable.set_read_only(false);
        variable.set_externally_initialised();
        job.host_variables.push(Variable {
            name: name.metadata_text(),
            symbol: variable.name(),
            bytes: module.size_of(variable.contents()),
            is_readable: !reads.is_null(),
            is_writable: !writes.is_null(),
        });
    }
    Ok(())
}
