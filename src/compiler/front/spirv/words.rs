//! Cuts a module into instructions, by the grammar of `rspirv`.
//!
//! Its parser is not used: that panics on some malformed modules, and refuses valid `OpSpecConstantOp`s.

use super::{Id, Result};
use rspirv::grammar::{self, INSTRUCTION_TABLE, OperandKind, OperandQuantifier};
use rspirv::spirv::{MAGIC_NUMBER, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::{self, Display};
use std::sync::LazyLock;

const MOST_BYTES: usize = 256 << 20;
/// SPIR-V's own limit.
const LARGEST_BOUND: u32 = 4_194_303;
const HEADER_WORDS: usize = 5;

static GRAMMAR: LazyLock<FxHashMap<u32, &grammar::Instruction<'static>>> =
    LazyLock::new(|| INSTRUCTION_TABLE.iter().map(|rule| (rule.opcode as u32, rule)).collect());

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub op: Op,
    /// The result's type and the result; 0 where there is none.
    pub ty: Id,
    pub id: Id,
    pub operands: &'a [u32],
    /// Of its first word.
    position: usize,
}

impl<'a> Instruction<'a> {
    pub fn word(&self, index: usize) -> Result<u32> {
        self.operands.get(index).copied().ok_or_else(|| "an operand is missing".into())
    }

    pub fn words<const N: usize>(&self) -> Result<[u32; N]> {
        self.operands.first_chunk().copied().ok_or_else(|| "an operand is missing".into())
    }

    pub fn after(&self, count: usize) -> &'a [u32] {
        self.operands.get(count..).unwrap_or_default()
    }

    /// The operand as one of SPIR-V's enumerations.
    pub fn choice<T>(&self, index: usize, from: fn(u32) -> Option<T>) -> Result<T> {
        let word = self.word(index)?;
        from(word).ok_or_else(|| format!("the operand {word} means nothing"))
    }

    /// The same instruction with another opcode, and without its first operands.
    pub fn inner(&self, op: Op, skipped: usize) -> Self {
        Self { op, operands: self.after(skipped), ..*self }
    }

    /// Adds to a reason where it applies.
    pub fn blame<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|why| format!("{self}: {why}"))
    }
}

impl Display for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.id {
            0 => write!(f, "Op{:?} at byte {}", self.op, 4 * self.position),
            id => write!(f, "%{id} = Op{:?} at byte {}", self.op, 4 * self.position),
        }
    }
}

/// The string that some words start with, and the words after it.
pub fn text(words: &[u32]) -> Result<(String, &[u32])> {
    let bytes: &[u8] = bytemuck::cast_slice(words);
    let length = bytes.iter().position(|&byte| byte == 0).ok_or("a string has no end")?;
    Ok((String::from_utf8_lossy(&bytes[..length]).into(), &words[length / 4 + 1..]))
}

pub fn of(bytes: &[u8]) -> Result<Vec<u32>> {
    if bytes.starts_with(&MAGIC_NUMBER.swap_bytes().to_ne_bytes()) {
        refuse!("the module is big-endian, and OpenCL takes the host's order");
    } else if !super::Spirv::has_magic(bytes) {
        refuse!("it does not start with SPIR-V's magic number");
    } else if bytes.len() > MOST_BYTES {
        refuse!("the module is larger than {} MiB", MOST_BYTES >> 20);
    } else if bytes.len() < 4 * HEADER_WORDS || !bytes.len().is_multiple_of(4) {
        refuse!("the module is truncated");
    }
    Ok(bytemuck::pod_collect_to_vec(bytes))
}

/// `words` come from [`of`].
pub fn split(words: &[u32]) -> Result<Vec<Instruction<'_>>> {
    let (bound, mut position) = (words[3], HEADER_WORDS);
    if bound > LARGEST_BOUND {
        refuse!("the bound of its ids is {bound}, and at most {LARGEST_BOUND} is allowed");
    }
    let (mut instructions, mut defined) = (Vec::new(), FxHashSet::default());
    while let Some(&first) = words.get(position) {
        let (count, opcode, at) = (first as usize >> 16, first & 0xffff, 4 * position);
        let rule = GRAMMAR.get(&opcode).ok_or_else(|| format!("the opcode {opcode} at byte {at} is unknown"))?;
        let needed = rule.operands.iter().filter(|operand| operand.quantifier == OperandQuantifier::One).count();
        if count <= needed {
            refuse!("Op{} at byte {at} has too few words", rule.opname);
        }
        let mut operands = words.get(position + 1..position + count).ok_or("the module is truncated")?;
        let [ty, id] = [OperandKind::IdResultType, OperandKind::IdResult].map(|kind| {
            let is_there = rule.operands.iter().take(2).any(|operand| operand.kind == kind);
            is_there.then(|| operands.split_off_first().copied()).flatten()
        });
        if [ty, id].iter().flatten().any(|id| !(1..bound).contains(id)) {
            refuse!("Op{} at byte {at} has an id that is 0, or beyond the bound of {bound}", rule.opname);
        } else if let Some(id) = id.filter(|&id| !defined.insert(id)) {
            refuse!("%{id} is defined twice");
        }
        instructions.push(Instruction {
            op: rule.opcode,
            ty: ty.unwrap_or(0),
            id: id.unwrap_or(0),
            operands,
            position,
        });
        position += count;
    }
    check_whole(&instructions, &defined).map(|()| instructions)
}

/// Finds a module that was cut between two instructions.
fn check_whole(instructions: &[Instruction<'_>], defined: &FxHashSet<Id>) -> Result<()> {
    let count = |op| instructions.iter().filter(|instruction| instruction.op == op).count();
    let misses = |instruction: &Instruction<'_>| match (instruction.op, instruction.operands) {
        (Op::EntryPoint, [_, id, ..]) | (Op::FunctionCall | Op::Decorate, [id, ..]) => !defined.contains(id),
        _ => false,
    };
    if count(Op::MemoryModel) != 1 {
        refuse!("the module is truncated or malformed: it needs one OpMemoryModel");
    } else if count(Op::Function) != count(Op::FunctionEnd) {
        refuse!("the module is truncated or malformed: a function has no end");
    } else if let Some(instruction) = instructions.iter().find(|instruction| misses(instruction)) {
        refuse!("the module is truncated or malformed: {instruction} names what is never defined");
    }
    Ok(())
}
