//! Keeps small private arrays in registers, whatever indexes them.
//!
//! NVIDIA's GPUs write private memory through to the second-level cache, which takes as long as dozens of selections.
//! AMD's code generator has such a pass of its own.

use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Compare, Editor, Function, Value};
use crate::compiler::passes::SHARED_BY_PIECES;
use crate::compiler::pipeline::Job;

const MOST_ELEMENTS: u64 = 16;
/// The selections that one array may cost, by the sum of its elements over its accesses.
const MOST_SELECTIONS: u64 = 512;

/// The arrays for which a function's loops are unrolled take at most half of a work-item's registers.
const MOST_UNROLLED_BYTES: u64 = 512;
/// The scalar operations that those loops may have then.
const MOST_UNROLLED_OPERATIONS: u64 = 2048;

pub fn are_left(module: &Editor<'_>, _: &Job) -> bool {
    module.instructions().any(|instruction| instruction.is(LLVMAlloca) && !instruction.has_metadata(SHARED_BY_PIECES))
}

/// Marks loops for full unrolling where that leaves an array with only fixed indices. LLVM's own limit takes no account
/// of that on this target.
pub fn mark_loops(module: &Editor<'_>) {
    for function in module.functions().filter(|function| !function.is_declaration()) {
        function.unroll_array_loops(MOST_UNROLLED_BYTES, MOST_UNROLLED_OPERATIONS);
    }
}

/// Turns each access with a variable index into selections among fixed elements, which `sroa` then promotes.
pub fn select_elements(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    module.functions().for_each(|function| select_in(module, function, job.budget.selections as u64));
    Ok(())
}

/// `sroa` takes time for each pair of elements, so only `left` selections are made.
fn select_in<'c>(module: &Editor<'c>, function: Function<'c>, mut left: u64) {
    for array in function.instructions().filter(|instruction| instruction.is(LLVMAlloca)) {
        let mut indexed = Vec::new();
        if !find_indexed(module, array, false, &mut indexed) {
            continue;
        }
        let count = |access: Value<'_>| {
            let size = module.size_of(access.moved_type());
            Some(module.size_of(array.allocated_type()) / size).filter(|&count| {
                count <= MOST_ELEMENTS
                    && size.is_power_of_two()
                    && u64::from(access.alignment().min(array.alignment())) >= size
            })
        };
        let selections = indexed.iter().map(|&access| count(access)).sum::<Option<u64>>();
        if let Some(all) = selections.filter(|&all| all <= MOST_SELECTIONS.min(left)) {
            left -= all;
            indexed.into_iter().for_each(|access| select_among(module, array, access, count(access).unwrap_or(0)));
        }
    }
}

/// Collects the accesses that have a variable index. False if the pointer is used in any other way than for accesses.
fn find_indexed<'c>(module: &Editor<'c>, pointer: Value<'c>, is_indexed: bool, found: &mut Vec<Value<'c>>) -> bool {
    pointer.users().all(|user| {
        if user.is(LLVMGetElementPtr) {
            find_indexed(module, user, is_indexed || !module.offset_of(user).terms.is_empty(), found)
        } else if user.is_plain_access() {
            found.extend(is_indexed.then_some(user));
            user.is(LLVMLoad) || user.operand(0) != pointer
        } else {
            !is_indexed
                && user.intrinsic().is_some_and(|name| ["lifetime", "mem"].iter().any(|start| name.starts_with(start)))
        }
    })
}

fn select_among<'c>(module: &Editor<'c>, array: Value<'c>, access: Value<'c>, count: u64) {
    let (context, ty) = (module.context, access.moved_type());
    let (builder, size) = (Builder::before(context, access), module.size_of(ty));
    let steps = std::iter::successors(access.address(), |step| step.is(LLVMGetElementPtr).then(|| step.operand(0)));
    let offset =
        steps.filter(|&step| step != array).map(|step| module.offset_of(step)).fold(context.u32(0), |sum, step| {
            let terms = step
                .terms
                .iter()
                .map(|&(index, factor)| builder.with(LLVMMul, builder.resize_signed(index, sum.ty()), factor));
            terms.fold(builder.with(LLVMAdd, sum, step.constant), |sum, term| builder.binary(LLVMAdd, sum, term))
        });
    let mut loaded = ty.zero();
    for at in (0..count).map(|element| element * size) {
        let (element, is_meant) = (
            builder.in_bounds(array, context.u64(at)),
            builder.compare(Compare::LLVMIntEQ, offset, context.u32(at as u32)),
        );
        let old = builder.load_aligned(ty, element, size as u32);
        match access.is(LLVMStore) {
            true => builder.store(builder.select(is_meant, access.operand(0), old), element).set_alignment(size as u32),
            false => loaded = builder.select(is_meant, old, loaded),
        }
    }
    if access.is(LLVMStore) { access.erase() } else { access.replace(loaded) }
}
