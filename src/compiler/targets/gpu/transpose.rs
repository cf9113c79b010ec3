//! Hands a group's work-items to its threads column by column, where that makes a warp's accesses contiguous.
//!
//! Many kernels have the row in dimension 0, so that neighbours in memory are neighbours in y.

use super::{is_about_others, is_local};
use crate::compiler::facts::polls_outside_group;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Editor, Function, Value};
use crate::compiler::pipeline::Job;
use crate::compiler::target::{Family, Id};
use rustc_hash::FxHashMap;

/// The lanes whose accesses a GPU serves together, and the bytes that it moves at the least.
const WARP: u64 = 32;
const SECTOR: u64 = 32;
/// How often an access in a loop is taken to run.
const ROUNDS: u64 = 16;

/// Needs the integer arguments built in, since they are the strides.
pub fn groups(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let (function, isa) = (job.function(module)?, job.target.family);
    let [Some(width @ 2..), Some(height @ 2..), _] = job.facts.sizes("local_size") else { return Ok(()) };
    let reads_of = |id| Vec::from_iter(function.instructions().filter(|&read| isa.id_read_by(read) == Some(id)));
    let reads = [Id::Item(0), Id::Item(1)].map(reads_of);
    if reads.iter().any(Vec::is_empty) || function.instructions().any(|each| may_notice_lanes(each, isa)) {
        return Ok(());
    }
    let [x, y] = [(0, width), (1, height)].map(|(d, side)| Axis::of(module, function, &reads[d], side));
    if 3 * sectors(function, &y, &x) > 2 * sectors(function, &x, &y) {
        return Ok(());
    }

    let Some(first) = function.instructions().find(|instruction| !instruction.is(LLVMAlloca)) else { return Ok(()) };
    let builder = Builder::before(module.context, first);
    let [x, y] = [0, 1].map(|d| builder.copy(reads[d][0]));
    let thread = builder.add(builder.with(LLVMMul, y, width as i64), x);
    for (reads, opcode) in reads.into_iter().zip([LLVMUDiv, LLVMURem]) {
        let id = builder.with(opcode, thread, height as i64);
        reads.into_iter().for_each(|read| read.replace_uses(id));
    }
    log::debug!("the groups of '{}' are transposed", job.kernel().name);
    Ok(())
}

/// Programs rely on a warp's lockstep through local and volatile memory, and a function may read the ids itself.
fn may_notice_lanes(instruction: Value<'_>, isa: Family) -> bool {
    let is_opaque_call = || instruction.intrinsic().is_none() || is_about_others(instruction);
    match instruction.address() {
        Some(address) => is_local(address) || instruction.is_volatile() || polls_outside_group(instruction),
        None => instruction.is(LLVMCall) && isa.id_read_by(instruction).is_none() && is_opaque_call(),
    }
}

/// One dimension of a group.
struct Axis<'c> {
    side: u64,
    /// An estimate of what each value gains from one work-item to the next. It lacks those that gain nothing, and has
    /// `None` for those with no fixed stride.
    strides: FxHashMap<Value<'c>, Option<i64>>,
}

impl<'c> Axis<'c> {
    fn of(module: &Editor<'c>, function: Function<'c>, ids: &[Value<'c>], side: u64) -> Self {
        let mut axis = Self { side, strides: ids.iter().map(|&id| (id, Some(1))).collect() };
        for value in function.instructions() {
            if value.operands().any(|operand| axis.stride(operand) != Some(0)) {
                axis.strides.insert(value, axis.infer(module, value));
            }
        }
        axis
    }

    fn stride(&self, value: Value<'c>) -> Option<i64> {
        self.strides.get(&value).copied().unwrap_or(Some(0))
    }

    fn infer(&self, module: &Editor<'c>, value: Value<'c>) -> Option<i64> {
        let (stride, constant) = (|at| self.stride(value.operand(at)), || value.operand(1).as_signed());
        let power = || 2i64.checked_pow(constant()?.try_into().ok()?);
        let widest = || value.operands().try_fold(0, |most, each| Some(self.stride(each)?.checked_abs()?.max(most)));
        match value.opcode()? {
            LLVMAdd | LLVMOr => stride(0)?.checked_add(stride(1)?),
            LLVMSub => stride(0)?.checked_sub(stride(1)?),
            LLVMMul => stride(0)?.checked_mul(constant()?),
            LLVMShl => stride(0)?.checked_mul(power()?),
            LLVMLShr | LLVMAShr => Some(stride(0)? / power()?),
            LLVMAnd => constant().and(stride(0)),
            LLVMSelect => stride(1).filter(|&stride| stride != 0).or(stride(2)),
            LLVMPHI | LLVMFreeze | LLVMTrunc | LLVMZExt | LLVMSExt | LLVMAddrSpaceCast => widest(),
            LLVMCall if matches!(&*value.intrinsic()?, "smin" | "smax" | "umin" | "umax") => widest(),
            LLVMGetElementPtr => (module.offset_of(value).terms.into_iter())
                .try_fold(stride(0)?, |sum, (index, size)| sum.checked_add(self.stride(index)?.checked_mul(size)?)),
            _ => None,
        }
    }

    /// How many sectors so many neighbours reach.
    fn sectors(&self, address: Value<'c>, lanes: u64) -> u64 {
        let step = self.stride(address).map_or(SECTOR, |stride| stride.unsigned_abs().min(SECTOR));
        (step * lanes).div_ceil(SECTOR).max(1)
    }
}

/// What a warp moves if its lanes run along `inner` first.
fn sectors<'c>(function: Function<'c>, inner: &Axis<'c>, outer: &Axis<'c>) -> u64 {
    let (lanes, looping) = (inner.side.min(WARP), function.blocks_in_cycles());
    let rows = WARP.div_ceil(lanes).min(outer.side);
    let moved_by = |access: Value<'c>| {
        let (address, rounds) = (access.address()?, if looping.contains(&access.block()) { ROUNDS } else { 1 });
        Some(rounds * inner.sectors(address, lanes) * outer.sectors(address, rows))
    };
    function.instructions().filter_map(moved_by).sum()
}
