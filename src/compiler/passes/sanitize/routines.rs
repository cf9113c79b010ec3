//! The functions that checks call out of line. Until the optimiser has run they are primitives that touch none of the
//! kernel's memory, so that they neither hold back its loads nor count as synchronisation.

use crate::compiler::builtins;
use crate::compiler::llvm::{Block, Builder, Editor, Linkage, Module, Place, Type, Value};
use crate::compiler::passes::{PRIMITIVE, primitive};
use crate::compiler::pipeline::Job;

/// Starts their names in `builtins/cl/sanitizer.h`.
const DEFINED: &str = "__check_";

/// Values of LLVM's `memory` attribute.
const NO_MEMORY: u64 = 0;
const INACCESSIBLE_MEMORY: u64 = 0b11 << 2;

#[derive(Clone, Copy)]
pub struct Routine {
    name: &'static str,
    memory: u64,
}

/// Not a function, but the word of the launch's header.
pub const STATE: Routine = Routine { name: "checks", memory: NO_MEMORY };
pub const REPORT: Routine = Routine { name: "report", memory: INACCESSIBLE_MEMORY };
pub const FIND_ALLOCATION: Routine = Routine { name: "find_allocation", memory: NO_MEMORY };
pub const LOCAL_ACCESS: Routine = Routine { name: "local_access", memory: INACCESSIBLE_MEMORY };
pub const OBSERVE: Routine = Routine { name: "observe", memory: INACCESSIBLE_MEMORY };

const FUNCTIONS: [Routine; 4] = [REPORT, FIND_ALLOCATION, LOCAL_ACCESS, OBSERVE];

/// Whether this is one of the sanitizer's primitives, none of which tells a kernel anything about groups.
pub fn ignores_groups(primitive: &str) -> bool {
    FUNCTIONS.iter().chain([&STATE]).any(|routine| routine.name == primitive)
}

/// Whether this is where a check leads when it fails.
pub fn reports(block: Block<'_>) -> bool {
    block.instructions().any(is_report)
}

pub fn is_report(instruction: Value<'_>) -> bool {
    primitive(instruction).as_deref() == Some(REPORT.name)
}

pub fn has_reports(module: &Editor<'_>) -> bool {
    module.function(&format!("{PRIMITIVE}{}", REPORT.name)).is_some()
}

impl Routine {
    pub fn call<'c>(
        self,
        module: &Editor<'c>,
        builder: &Builder<'c>,
        result: Type<'c>,
        arguments: &[Value<'c>],
    ) -> Value<'c> {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let function = module.declare(&format!("{PRIMITIVE}{}", self.name), result, &types);
        let rare = (self.name == REPORT.name).then_some(("cold", 0));
        for (name, value) in [("memory", self.memory), ("nounwind", 0), ("willreturn", 0)].into_iter().chain(rare) {
            function.add_attribute(Place::Function, module.context.attribute(name, value));
        }
        builder.call(function, arguments)
    }
}

pub fn link(module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    module.edit(|module| {
        for Routine { name, .. } in FUNCTIONS {
            module.function(&format!("{PRIMITIVE}{name}")).inspect(|own| own.set_name(&format!("{DEFINED}{name}")));
        }
    });
    let [overlay, _] = job.target.family.libraries();
    let names = module.edit(builtins::undefined);
    let names: Vec<_> = names.into_iter().filter(|name| name.starts_with(DEFINED)).collect();
    names.iter().filter_map(|name| overlay.member(name)).try_for_each(|member| module.link_needed(member))?;
    module.edit(|module| {
        for function in names.iter().filter_map(|name| module.function(name)) {
            function.set_linkage(Linkage::LLVMInternalLinkage);
            ["target-cpu", "target-features"].iter().for_each(|name| function.remove_attribute(Place::Function, name));
        }
    });
    Ok(())
}
