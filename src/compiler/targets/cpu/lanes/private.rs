//! Gives each work-item of a team its own private variables.
//!
//! A variable is cut into *chunks*, and the team's copies of each chunk lie side by side. An index that all lanes
//! share then makes one vector access. If the address escapes, the copies follow each other whole.

use super::{Layout, MEMBER, is_hint};
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Class, Editor, Place, Type, Value};
use crate::compiler::pipeline::Job;
use rustc_hash::FxHashMap;

/// Marks an access of one whole chunk, at some offset from the work-item's first.
pub const INTERLEAVED: &str = "ferricl.interleaved";

pub fn share_out(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let function = job.function(module)?;
    let items = Layout::of(function).map_or(1, |layout| layout.team.items());
    function.instructions().filter(|&instruction| is_hint(instruction)).for_each(Value::erase);
    function.instructions().for_each(|call| expand_block_move(module, call));
    for variable in function.instructions().filter(|instruction| instruction.is(LLVMAlloca)) {
        let (context, builder) = (module.context, Builder::before(module.context, variable));
        let size = module.size_of(variable.allocated_type()).next_multiple_of(variable.alignment().max(8).into());
        let copies = builder.alloca(context.int(8).array(size * u64::from(items)));
        copies.set_alignment(variable.alignment().max(64));
        let member = builder.resize(builder.call(module.declare(MEMBER, context.int(32), &[]), &[]), context.int(64));
        let own = |bytes| builder.offset(copies, builder.multiply(member, context.u64(bytes)));
        match Uses::of(variable).and_then(|uses| Some((uses.chunk(module)?, uses))) {
            Some((chunk, uses)) => uses.interleave(module, own(chunk), chunk, items.into()),
            None => variable.replace(own(size)),
        }
    }
    Ok(())
}

/// Turns a copy or fill of private memory into a loop, whose accesses can be interleaved.
fn expand_block_move<'c>(module: &Editor<'c>, call: Value<'c>) {
    let Some(is_fill) =
        call.intrinsic().filter(|name| name == "memcpy" || name == "memset").map(|name| name == "memset")
    else {
        return;
    };
    let (context, [to, from, length]) = (module.context, [0, 1, 2].map(|index| call.operand(index)));
    let Some(length @ 1..) = length.as_integer().filter(|_| [to, from].iter().any(|side| side.root().is(LLVMAlloca)))
    else {
        return;
    };
    let alignment = |index| call.call_alignment(Place::Parameter(index));
    let bytes = 1 << (length | u64::from(alignment(0) | if is_fill { 4 } else { alignment(1) }) | 4).trailing_zeros();
    let word = context.int(8 * bytes);

    let (rest, head) = (call.block().cut_after(call, context), call.block());
    call.erase();
    let builder = Builder::at_end(context, head);
    builder.repeat(context.u64(0), context.u64(length), bytes.into(), |at| {
        let value = match is_fill {
            true => builder.with(LLVMMul, builder.resize(from, word), 0x0101_0101),
            false => builder.load(word, builder.offset(from, at)),
        };
        builder.store(value, builder.offset(to, at));
    });
    builder.jump(rest);
}

/// All that is done with a variable whose address goes nowhere else.
struct Uses<'c> {
    /// The variable, then each pointer into it after some pointer that it comes from.
    pointers: Vec<Value<'c>>,
    accesses: Vec<Value<'c>>,
    comparisons: Vec<Value<'c>>,
}

impl<'c> Uses<'c> {
    fn of(variable: Value<'c>) -> Option<Self> {
        let mut uses = Self { pointers: vec![variable], accesses: Vec::new(), comparisons: Vec::new() };
        let (mut seen, mut next) = (rustc_hash::FxHashSet::from_iter([variable]), 0);
        while let Some(&pointer) = uses.pointers.get(next) {
            next += 1;
            for user in pointer.users() {
                let list = match user.opcode()? {
                    LLVMGetElementPtr | LLVMPHI | LLVMSelect => &mut uses.pointers,
                    LLVMICmp => &mut uses.comparisons,
                    LLVMStore if user.operand(0) == pointer => return None,
                    _ if user.is_plain_access() => &mut uses.accesses,
                    _ => return None,
                };
                list.extend(seen.insert(user).then_some(user));
            }
        }
        let mut operands = uses.pointers.iter().chain(&uses.comparisons).flat_map(|user| user.operands());
        let is_ours = |pointer: Value<'c>| seen.contains(&pointer) && !pointer.is(LLVMLoad);
        operands.all(|operand| operand.ty().address_space().is_none() || is_ours(operand)).then_some(uses)
    }

    /// The largest size, up to that of the widest number, such that each access lies in one chunk or is whole ones.
    fn chunk(&self, module: &Editor<'c>) -> Option<u64> {
        let suits = |access: &Value<'c>, chunk: u64| {
            let (ty, alignment) = (access.moved_type(), u64::from(access.alignment()));
            let bytes = u64::from(ty.bits() / 8);
            let is_plain = matches!(ty.lanes().0.class(), Class::Integer(8 | 16 | 32 | 64) | Class::Float(_));
            if bytes <= chunk {
                bytes == module.size_of(ty) && alignment >= bytes
            } else {
                is_plain && bytes % chunk == 0 && alignment >= chunk
            }
        };
        // LLVM moves small arrays and structs as one large integer.
        let width = |access: &Value<'c>| match access.moved_type().lanes().0 {
            element if matches!(element.class(), Class::Integer(64)) && access.alignment() < 8 => 4,
            element => u64::from(element.bits() / 8),
        };
        let widest = self.accesses.iter().map(width).max()?;
        [8, 4, 2, 1]
            .into_iter()
            .find(|&chunk| chunk <= widest && self.accesses.iter().all(|access| suits(access, chunk)))
    }

    /// `own` is the work-item's copy of the first chunk.
    fn interleave(self, module: &Editor<'c>, own: Value<'c>, chunk: u64, items: u64) {
        let (context, offsets) = (module.context, self.offsets(module));
        for &comparison in &self.comparisons {
            (0..2).for_each(|index| comparison.set_operand(index, offsets[&comparison.operand(index)]));
        }
        for &access in &self.accesses {
            let (builder, ty) = (Builder::before(context, access), access.moved_type());
            let (offset, bytes) = (offsets[&access.address().unwrap_or(access)], u64::from(ty.bits() / 8));
            let spread = |offset| builder.in_bounds(own, builder.with(LLVMMul, offset, items as i64));
            if bytes <= chunk {
                let (whole, rest) =
                    (builder.with(LLVMAnd, offset, -(chunk as i64)), builder.with(LLVMAnd, offset, chunk as i64 - 1));
                let address = if bytes == chunk { spread(offset) } else { builder.in_bounds(spread(whole), rest) };
                access.set_operand(usize::from(access.is(LLVMStore)), address);
                access.set_alignment(bytes as u32);
                if bytes == chunk {
                    access.mark(INTERLEAVED);
                }
            } else {
                let piece = if u64::from(ty.lanes().0.bits()) == 8 * chunk {
                    ty.lanes().0
                } else {
                    context.int(8 * chunk as u32)
                };
                split(&builder, access, piece, |index| {
                    builder.in_bounds(spread(offset), context.u64(u64::from(index) * chunk * items))
                });
            }
        }
        self.pointers.iter().for_each(|pointer| pointer.replace_uses(pointer.ty().poison()));
        self.pointers.into_iter().for_each(Value::erase);
    }

    /// Each pointer's distance from the start of the variable.
    fn offsets(&self, module: &Editor<'c>) -> FxHashMap<Value<'c>, Value<'c>> {
        let (context, word) = (module.context, module.context.int(64));
        let mut offsets = FxHashMap::from_iter([(self.pointers[0], word.zero())]);
        for &pointer in &self.pointers[1..] {
            let builder = Builder::before(context, pointer);
            let offset = match pointer.opcode() {
                Some(LLVMPHI) => builder.phi(word),
                Some(LLVMSelect) => {
                    builder.select(pointer.operand(0), word.undefined(), builder.freeze(word.undefined()))
                }
                _ => {
                    let offset = module.offset_of(pointer);
                    let start = builder.with(LLVMAdd, offsets[&pointer.operand(0)], offset.constant);
                    let term = |(index, factor)| builder.with(LLVMMul, builder.resize_signed(index, word), factor);
                    offset.terms.into_iter().map(term).fold(start, |sum, term| builder.binary(LLVMAdd, sum, term))
                }
            };
            offsets.insert(pointer, offset);
        }
        for &pointer in &self.pointers {
            for (index, operand) in pointer.operands().enumerate() {
                match pointer.opcode() {
                    Some(LLVMPHI) => offsets[&pointer].add_incoming(offsets[&operand], pointer.incoming_block(index)),
                    Some(LLVMSelect) if index > 0 => offsets[&pointer].set_operand(index, offsets[&operand]),
                    _ => {}
                }
            }
        }
        offsets
    }
}

/// Replaces an access by one for each of its pieces.
fn split<'c>(builder: &Builder<'c>, access: Value<'c>, piece: Type<'c>, address: impl Fn(u32) -> Value<'c>) {
    let count = access.moved_type().bits() / piece.bits();
    if access.is(LLVMStore) {
        let pieces = builder.cast(LLVMBitCast, access.operand(0), piece.vector(count));
        (0..count).for_each(|index| _ = builder.store(builder.extract(pieces, index), address(index)));
        return access.erase();
    }
    let add = |pieces, index| builder.insert(pieces, index, builder.load(piece, address(index)));
    access.replace(builder.cast(LLVMBitCast, (0..count).fold(piece.vector(count).poison(), add), access.ty()));
}
