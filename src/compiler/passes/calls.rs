//! Makes the calls between SPIR-V and source fit. Each side passes a struct in its own way: SPIR-V as it is written,
//! and clang as the target likes, which may be as an integer or a member at a time.

use super::symbols::name_in_source;
use crate::compiler::front::spirv::FROM_SPIRV;
use crate::compiler::llvm::{Builder, Editor, Function, Place, Type, Value};
use crate::compiler::pipeline::Job;

/// How one parameter is passed.
#[derive(Clone, Copy, PartialEq)]
enum Passing<'c> {
    Plain(Type<'c>),
    /// A pointer to a struct, under this attribute.
    InMemory(&'static str, Type<'c>),
}

impl<'c> Passing<'c> {
    fn of(ty: Type<'c>, attribute: impl Fn(&str) -> Option<Type<'c>>) -> Self {
        let found =
            ["byval", "byref", "sret"].into_iter().find_map(|name| Some(Self::InMemory(name, attribute(name)?)));
        found.unwrap_or(Self::Plain(ty))
    }

    fn contents(self) -> Type<'c> {
        let (Self::Plain(ty) | Self::InMemory(_, ty)) = self;
        ty
    }

    fn is_struct(self) -> bool {
        matches!(self, Self::InMemory(..)) || self.contents().is_struct()
    }
}

pub fn fit(module: &Editor<'_>, _: &mut Job) -> Result<(), String> {
    let is_spirv = |function: Function<'_>| function.text_attribute(FROM_SPIRV).is_some();
    for call in module.instructions().collect::<Vec<_>>() {
        let Some(callee) = call.callee().filter(|callee| !callee.is_declaration()) else { continue };
        if is_spirv(callee) || call.function().is_some_and(is_spirv) {
            let unlike = || format!("error: '{}' is called with other types than it has\n", name_in_source(*callee));
            Call { module, builder: Builder::before(module.context, call), call }.fit(callee).ok_or_else(unlike)?;
        }
    }
    Ok(())
}

struct Call<'m, 'c> {
    module: &'m Editor<'c>,
    builder: Builder<'c>,
    call: Value<'c>,
}

impl<'c> Call<'_, 'c> {
    fn fit(&self, callee: Function<'c>) -> Option<()> {
        let (call, context, result) = (self.call, self.module.context, callee.result());
        let passing =
            |(index, value): (usize, Value<'c>)| Passing::of(value.ty(), |name| call.call_pointee(index, name));
        let given: Vec<_> = call.arguments().zip(call.arguments().enumerate().map(passing)).collect();
        let passing = |(index, value): (usize, Value<'c>)| Passing::of(value.ty(), |name| callee.pointee(index, name));
        let wanted: Vec<_> = callee.parameters().into_iter().enumerate().map(passing).collect();
        if call.ty() == result && given.iter().map(|(_, passing)| passing).eq(&wanted) {
            return Some(());
        }

        let (mut given, mut rest, mut arguments) = (&given[..], &wanted[..], Vec::new());
        let returned_to = given.split_off(..usize::from(matches!(given, [(_, Passing::InMemory("sret", _)), ..])))?;
        if let [Passing::InMemory("sret", ty), ..] = rest {
            arguments.push(self.room(&[*ty, call.ty()])?);
            rest = &rest[1..];
        }
        let returned_in = arguments.first().copied();
        while !given.is_empty() || !rest.is_empty() {
            self.pass(&mut given, &mut rest, &mut arguments)?;
        }
        let types = callee.parameters().into_iter().map(Value::ty);
        if !arguments.iter().map(|argument| argument.ty()).eq(types) {
            return None;
        }
        let mut new = self.builder.call(callee, &arguments);
        for place in (0..arguments.len()).map(Place::Parameter) {
            callee.attributes(place).into_iter().for_each(|attribute| new.add_call_attribute(place, attribute));
        }

        let has = if returned_in.is_some() { wanted[0].contents() } else { result };
        let needs = returned_to.first().map_or(call.ty(), |(_, passing)| passing.contents());
        if returned_in.is_some() || !returned_to.is_empty() || has != needs {
            self.are_alike(has, needs).then_some(())?;
            let room = returned_in.map_or_else(|| self.spill(new, needs), Some)?;
            match returned_to {
                [(to, _)] => self.builder.copy_bytes(*to, room, self.module.size_of(needs)),
                _ => new = self.builder.load_aligned(needs, room, 1),
            }
        }
        if call.ty() == context.void() {
            call.erase()
        } else {
            call.replace(new)
        }
        Some(())
    }

    /// Takes one parameter of the source from both lists, which may be several of one list.
    fn pass(
        &self,
        given: &mut &[(Value<'c>, Passing<'c>)],
        wanted: &mut &[Passing<'c>],
        arguments: &mut Vec<Value<'c>>,
    ) -> Option<()> {
        let (&(value, has), &needs) = (given.first()?, wanted.first()?);
        let (size, builder) = (|passing: Passing<'c>| self.module.size_of(passing.contents()), &self.builder);
        let is_spread = |whole: Passing<'c>, first: Passing<'c>| whole.is_struct() && size(first) < size(whole);
        let [given_count, wanted_count] = [(needs, has), (has, needs)]
            .map(|(whole, first)| if is_spread(whole, first) { whole.contents().fields().len() } else { 1 });
        let (values, parameters) = (given.split_off(..given_count)?, wanted.split_off(..wanted_count)?);
        if has == needs {
            arguments.push(value);
            return Some(());
        } else if !has.is_struct() && !needs.is_struct() {
            return None;
        }

        let whole = if is_spread(needs, has) { needs } else { has }.contents();
        let room = self.room(&[has.contents(), needs.contents()])?;
        let place =
            |index: usize| builder.offset(room, self.module.context.u64(self.module.offset_of_field(whole, index)));
        for (index, &(value, passing)) in values.iter().enumerate() {
            match passing {
                Passing::Plain(_) => builder.store(value, place(index)).set_alignment(1),
                Passing::InMemory(..) => builder.copy_bytes(place(index), value, size(passing)),
            }
        }
        arguments.extend(parameters.iter().enumerate().map(|(index, passing)| match *passing {
            Passing::Plain(ty) => builder.load_aligned(ty, place(index), 1),
            Passing::InMemory(..) => room,
        }));
        Some(())
    }

    /// Whether one may stand for the other as a result.
    fn are_alike(&self, one: Type<'c>, other: Type<'c>) -> bool {
        ![one, other].contains(&self.module.context.void()) && (one.is_struct() || other.is_struct())
    }

    fn spill(&self, value: Value<'c>, also: Type<'c>) -> Option<Value<'c>> {
        let room = self.room(&[value.ty(), also])?;
        self.builder.store(value, room).set_alignment(1);
        Some(room)
    }

    /// A variable that can hold any of these.
    fn room(&self, types: &[Type<'c>]) -> Option<Value<'c>> {
        let (module, context) = (self.module, self.module.context);
        let types = types.iter().filter(|&&ty| ty != context.void());
        let bytes = types.clone().map(|&ty| module.size_of(ty)).max()?;
        let room =
            Builder::before(context, self.call.function()?.instructions().next()?).alloca(context.int(8).array(bytes));
        room.set_alignment(types.map(|&ty| module.alignment_of(ty)).max()?);
        Some(room)
    }
}
