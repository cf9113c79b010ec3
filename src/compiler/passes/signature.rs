//! Gives a kernel the parameters of the launch ABI: plain values and global pointers only.

use super::primitive;
use crate::compiler::abi::{ArgumentKind, Header, ImageDescriptor, Kernel, split_dimension};
use crate::compiler::llvm::{Builder, Editor, Function, Place, Value};
use crate::compiler::role::{self, ROLES};
use crate::compiler::target::space;
use std::collections::BTreeMap;

/// Where the value of a parameter comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    /// This offset in the launch block.
    Block(u32),
    /// The CPU's: see `targets/cpu/assume.rs`.
    Position(usize),
    GroupId(usize),
    LocalMemory,
}

impl Input {
    pub fn offset(self) -> Option<u32> {
        if let Self::Block(offset) = self { Some(offset) } else { None }
    }

    fn of_primitive(name: &str) -> Option<Self> {
        match split_dimension(name) {
            Some(("position", dimension)) => Some(Self::Position(dimension)),
            Some(("group" | "small_group", dimension)) => Some(Self::GroupId(dimension)),
            _ if name == "local_memory" => Some(Self::LocalMemory),
            _ => Header::word(name).map(Self::Block),
        }
    }
}

/// The source of each parameter of a kernel that has been through [`rebuild`].
pub fn inputs(function: Function<'_>, kernel: &Kernel) -> Vec<Input> {
    let roles = function.metadata(ROLES).into_iter().flatten().skip(kernel.arguments.len());
    let hidden = roles.filter_map(|role| Input::of_primitive(role::word_of(&role.metadata_text())?));
    kernel.arguments.iter().map(|argument| Input::Block(argument.offset)).chain(hidden).collect()
}

/// Replaces the kernel's function, whose `local` arguments become offsets from `local_memory`; without one, that
/// base is a last parameter. Each primitive that asks about the launch becomes a parameter too.
pub fn rebuild<'c>(
    module: &Editor<'c>,
    kernel: &mut Kernel,
    local_memory: Option<Value<'c>>,
) -> Result<Function<'c>, String> {
    let (context, old) = (module.context, module.kernel(&kernel.name)?);
    let mut hidden = hidden_inputs(module, old, kernel);
    if local_memory.is_none() {
        hidden.entry(Input::LocalMemory).or_insert((Vec::new(), "local_memory".into()));
    }
    let is_local = |index: usize| matches!(kernel.arguments[index].kind, ArgumentKind::Local { .. });
    let own = old.parameters().into_iter().enumerate();
    let mut types: Vec<_> = own.map(|(index, old)| if is_local(index) { context.int(32) } else { old.ty() }).collect();
    // AMD's code generator forgets the range of a parameter, so a GPU takes only the low half of a local size.
    types.extend(hidden.iter().map(|(&input, (calls, word))| match input {
        Input::LocalMemory => context.pointer(space::LOCAL),
        _ if local_memory.is_some() && word.starts_with("local_size") => context.int(32),
        _ => calls[0].ty(),
    }));

    let new = module.add_function("", context.void(), &types);
    new.set_convention(old.convention());
    let copy_attributes = |place| old.attributes(place).into_iter().for_each(|found| new.add_attribute(place, found));
    copy_attributes(Place::Function);
    let mut parameters = new.parameters();
    let base = local_memory.or(parameters.last().copied()).ok_or("error: no local memory")?;

    let count = kernel.arguments.len();
    for (index, (calls, _)) in (count..).zip(hidden.values()) {
        calls
            .iter()
            .for_each(|&call| call.replace(Builder::before(context, call).resize(parameters[index], call.ty())));
        new.add_attribute(Place::Parameter(index), context.attribute("noundef", 0));
    }
    let builder = Builder::before(context, old.instructions().next().ok_or("error: a kernel has no body")?);
    for (index, parameter) in parameters.iter_mut().enumerate().take(count) {
        if is_local(index) {
            let start =
                if kernel.local_bytes == 0 { base } else { builder.offset(base, context.u64(kernel.local_bytes)) };
            *parameter = builder.offset(start, builder.resize(*parameter, context.int(64)));
        } else {
            copy_attributes(Place::Parameter(index));
        }
        if matches!(kernel.arguments[index].kind, ArgumentKind::Image { .. }) {
            // Nothing writes a descriptor, so its loads may leave any loop.
            for (name, value) in
                [("noalias", 0), ("align", 8), ("dereferenceable", size_of::<ImageDescriptor>() as u64)]
            {
                new.add_attribute(Place::Parameter(index), context.attribute(name, value));
            }
        }
    }
    // AMD's metadata and a comment in PTX pass these on.
    let roles =
        kernel.arguments.iter().map(role::of_argument).chain(hidden.values().map(|(_, word)| role::of_word(word)));
    new.set_metadata(ROLES, &roles.map(|role| context.text(&role)).collect::<Vec<_>>());
    new.absorb(old, &parameters);
    new.set_name(&kernel.name);
    Ok(new)
}

/// The calls that stand for each input, and the name that they call it by.
/// A required local size is put in place at once.
fn hidden_inputs<'c>(
    module: &Editor<'c>,
    function: Function<'c>,
    kernel: &mut Kernel,
) -> BTreeMap<Input, (Vec<Value<'c>>, String)> {
    let mut inputs = BTreeMap::<_, (Vec<_>, _)>::new();
    for call in function.instructions() {
        let Some(name) = primitive(call) else { continue };
        kernel.prints |= name == "printf_buffer";
        if let (Some((word, dimension)), Some(size)) = (split_dimension(&name), kernel.required_size)
            && (word == "enqueued_size" || word == "local_size" && !kernel.allows_non_uniform)
        {
            call.replace(module.context.u64(size[dimension].into()));
        } else if let Some(input) = Input::of_primitive(&name) {
            inputs.entry(input).or_insert((Vec::new(), name)).0.push(call);
        }
    }
    inputs
}
