//! Stores at run time the addresses that PTX cannot have in a variable's initial value: those that form a cycle, are
//! not aligned, or are in another address space.
//!
//! Leaves a constructor, so it has to come before those are gathered.

use crate::compiler::llvm::{Builder, Editor, Opcode, Value};
use crate::compiler::passes::constructors;
use crate::compiler::target::space;

pub fn defer_addresses(module: &Editor<'_>) {
    let (context, mut stores) = (module.context, Vec::new());
    let variables = module.variables().filter(|variable| !variable.is_llvm_list());
    let variables: Vec<_> = variables.filter_map(|variable| Some((variable, variable.initial_value()?))).collect();
    for (variable, value) in variables {
        let mut addresses = Vec::new();
        let rest = take_addresses(module, value, 0, &mut addresses);
        // A table of strings, for one, stays constant.
        let is_simple =
            |&(offset, address): &(u64, Value<'_>)| offset % 8 == 0 && is_in_plain_variable(module, address);
        let can_stay = addresses.is_empty() || variable.is_read_only() && addresses.iter().all(is_simple);
        if !can_stay {
            variable.set_initial_value(rest);
            variable.set_read_only(false);
            variable.set_externally_initialised();
            stores.extend(addresses.into_iter().map(|(offset, address)| (variable, offset, address)));
        }
    }
    if stores.is_empty() {
        return;
    }
    let builder = Builder::at_end(context, module.add_function(constructors::FIRST, context.void(), &[]).add_block());
    for (variable, offset, address) in stores {
        let writable = builder.cast(Opcode::LLVMAddrSpaceCast, variable, context.pointer(space::GLOBAL));
        builder.store(address, builder.offset(writable, context.u64(offset))).set_alignment(1);
    }
    builder.ret(None);
}

/// Whether an address lies in a variable that holds no address itself.
fn is_in_plain_variable<'c>(module: &Editor<'c>, address: Value<'c>) -> bool {
    let (variable, mut addresses) = (address.root(), Vec::new());
    let value = (variable.is_variable() && variable.ty() == address.ty()).then(|| variable.initial_value()).flatten();
    value.inspect(|&value| _ = take_addresses(module, value, 0, &mut addresses)).is_some()
        && addresses.is_empty()
        && variable.is_read_only()
}

/// Returns a constant with zeros in the place of its addresses, and adds those to the list with their offsets.
fn take_addresses<'c>(module: &Editor<'c>, value: Value<'c>, at: u64, found: &mut Vec<(u64, Value<'c>)>) -> Value<'c> {
    if value.is_plain_data() {
        return value;
    } else if !value.is_aggregate() {
        found.push((at, value));
        return value.ty().zero();
    }
    let part = |(index, part)| take_addresses(module, part, at + module.offset_of_field(value.ty(), index), found);
    value.ty().aggregate(&value.operands().enumerate().map(part).collect::<Vec<_>>())
}
