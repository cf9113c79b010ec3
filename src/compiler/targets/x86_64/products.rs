//! Works round a fault of LLVM 22's code generator. Where the factors of a vector of 64-bit products fit 16 bits, and
//! the products are shifted right and truncated to 16 bits, it uses `pmulh`. Past a shift of 16 the result is wrong.
//!
//! Hides such products behind an arithmetic fence, which costs no instruction. Comes after the optimiser.

use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Editor, Value};

pub fn protect(module: &Editor<'_>) {
    for shift in module.instructions().filter(|&instruction| may_become_pmulh(instruction)) {
        let (builder, product) = (Builder::before(module.context, shift), shift.operand(0));
        let doubles = module.context.double().vector(product.ty().bits() / 64);
        let hidden = builder.intrinsic("arithmetic.fence", doubles, &[builder.cast(LLVMBitCast, product, doubles)]);
        shift.set_operand(0, builder.cast(LLVMBitCast, hidden, product.ty()));
    }
}

fn may_become_pmulh(shift: Value<'_>) -> bool {
    if !shift.is(LLVMLShr) && !shift.is(LLVMAShr) {
        return false;
    }
    let (product, (element, lanes)) = (shift.operand(0), shift.ty().lanes());
    let is_wide = |factor: Value<'_>| {
        factor.part(0).and_then(Value::as_integer).is_some_and(|number| number.cast_signed().unsigned_abs() > 1 << 16)
    };
    product.is(LLVMMul) && element.bits() == 64 && lanes > 1 && !product.operands().any(is_wide)
}
