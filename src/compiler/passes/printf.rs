//! Turns each `printf` into a call of the built-in library, with its arguments packed as [`abi::printf`] says.

use crate::compiler::abi::printf::{CONSTANT_POINTER, FLOAT, INTEGER};
use crate::compiler::llvm::{Builder, Class, Editor, Opcode, Value};
use crate::compiler::target::space;

pub fn lower(module: &Editor<'_>) {
    if module.function("printf").is_some_and(|function| function.is_declaration()) {
        module.calls_of("printf").into_iter().for_each(|call| lower_call(module, call));
    }
}

fn lower_call<'c>(module: &Editor<'c>, call: Value<'c>) {
    let context = module.context;
    let builder = Builder::before(context, call);
    let mut arguments = call.arguments();
    let Some(format) = arguments.next() else { return };

    let (mut stores, mut size) = (Vec::new(), 0);
    for argument in arguments {
        let (element, lanes) = argument.ty().lanes();
        let (tag, bytes, value) = match element.class() {
            Class::Float(bits) => (FLOAT, bits / 8, argument),
            Class::Integer(bits) => (INTEGER, bits.div_ceil(8), argument),
            Class::Pointer { address_space } => {
                let tag = if address_space == space::CONSTANT { CONSTANT_POINTER } else { INTEGER };
                (tag, 8, builder.cast(Opcode::LLVMPtrToInt, argument, context.int(64)))
            }
            // No conversion prints a struct.
            _ => (INTEGER, 4, context.u32(0)),
        };
        for byte in [tag.into(), bytes, lanes] {
            stores.push((size, context.int(8).constant(byte.into())));
            size += 1;
        }
        stores.push((size, value));
        size += u64::from(bytes * lanes);
    }

    let function = call.block().function();
    let Some(first) = function.instructions().next() else { return };
    let packed = Builder::before(context, first).alloca(context.int(8).array(size));
    for (offset, value) in stores {
        builder.store(value, builder.offset(packed, context.u64(offset))).set_alignment(1);
    }
    let record = module.declare("__printf_packed", context.int(32), &[format.ty(), packed.ty(), context.int(32)]);
    call.replace(builder.call(record, &[format, packed, context.u32(size as u32)]));
}
