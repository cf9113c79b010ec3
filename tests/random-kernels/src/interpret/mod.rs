//! The oracle: an interpreter that runs a case's tree on the host.
//!
//! It tracks the values that OpenCL leaves unspecified, such as a quotient by zero or an unset variable, so that they
//! are never compared. It refuses a case whose behaviour is undefined, which lets the shrinker try any reduction. The
//! one rule that it does not check is `restrict`, which no reduction can break.

mod arithmetic;
mod evaluate;
mod flatten;
mod group;
mod ids;
mod item;
mod memory;
mod races;
#[cfg(test)]
mod tests;

use crate::tree::{Argument, Case, Function, Launch, Space};
use flatten::{Code, flatten};
use ids::{Ids, points};
use item::Item;
pub use memory::Byte;
use memory::{Memory, Object, Shared, Value, address_of, initial_bytes};

/// Why a case has no one right result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Undefined {
    DataRace,
    /// Work-items disagree on a barrier or a collective function.
    Divergence,
    EndlessLoop,
    /// A label, a loop to leave, a helper or a helper's result is missing.
    Malformed,
    Misaligned,
    OutOfBounds,
    SignedOverflow,
    /// An unspecified value decides a jump or an address.
    UnspecifiedDecision,
}

type Result<T> = std::result::Result<T, Undefined>;

/// The contents of each allocation after one launch.
pub type Snapshot = Vec<Vec<Byte>>;

/// Runs all launches. Each has its own size of sub-groups, which are runs of consecutive linear local ids.
pub fn run(Case { program, schedule }: &Case, sub_group_sizes: &[usize]) -> Result<Vec<Snapshot>> {
    let functions = program.helpers.iter().chain([&program.kernel]).enumerate();
    let code = functions.map(|(index, function)| flatten(function, &program.helpers[..index]));
    let code = code.collect::<Result<Vec<_>>>()?;

    let mut memory = Memory::new();
    for variable in &program.variables {
        memory.insert(Object::Variable(variable.id), Shared::new(variable.space, initial_bytes(variable)));
    }
    for (index, allocation) in schedule.allocations.iter().enumerate() {
        let bytes = allocation.contents.resolve(address_of).into_iter().map(Some).collect();
        memory.insert(Object::Allocation(index), Shared::new(Space::Global, bytes));
    }

    let mut snapshots = Vec::new();
    for (launch, &sub_group_size) in schedule.launches.iter().zip(sub_group_sizes) {
        run_launch(&code, &program.kernel, launch, sub_group_size, &mut memory)?;
        let allocations = 0..schedule.allocations.len();
        snapshots.push(allocations.map(|index| memory[&Object::Allocation(index)].bytes.clone()).collect());
    }
    Ok(snapshots)
}

fn run_launch(
    code: &[Code],
    kernel: &Function,
    launch: &Launch,
    sub_group_size: usize,
    memory: &mut Memory,
) -> Result<()> {
    let mut locals: Vec<_> = (kernel.variables.iter().filter(|variable| variable.space == Space::Local))
        .map(|variable| (Object::Variable(variable.id), variable.ty.size()))
        .collect();
    let mut arguments = Vec::new();
    for (index, argument) in launch.arguments.iter().enumerate() {
        arguments.push(match argument {
            Argument::Memory(location) => Value::Scalar(Some(address_of(*location))),
            Argument::Value(data) => Value::Aggregate(data.resolve(address_of).into_iter().map(Some).collect()),
            Argument::Local(size) => {
                locals.push((Object::LocalArgument(index), *size));
                Value::Scalar(Some(Object::LocalArgument(index).address()))
            }
        });
    }

    // The end of the last launch ordered all accesses so far before those to come.
    memory.values_mut().for_each(|shared| shared.histories.fill(Default::default()));
    for group in points(launch.range.groups()) {
        memory.extend(locals.iter().map(|&(object, size)| (object, Shared::new(Space::Local, vec![None; size]))));
        let ids = Ids::of_group(launch.range, group, sub_group_size);
        let mut items: Vec<_> = ids.map(|ids| Item::new(code, ids, &arguments)).collect();
        group::run(&mut items, sub_group_size, memory)?;
    }
    Ok(())
}
