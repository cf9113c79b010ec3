//! Functions, their blocks, and the jumps and phis between those.

use super::{Body, Value};
use crate::compiler::front::spirv::constants::number;
use crate::compiler::front::spirv::declarations::Reader;
use crate::compiler::front::spirv::types::Ty;
use crate::compiler::front::spirv::words::Instruction;
use crate::compiler::front::spirv::{Id, Result};
use rspirv::spirv::{FunctionControl, LoopControl, Op};
use rustc_hash::FxHashMap;

struct Block<'a> {
    label: Id,
    inner: &'a [Instruction<'a>],
    terminator: &'a Instruction<'a>,
    /// By index, one for each edge. A switch has its default first, and then its cases, which have values.
    successors: Vec<usize>,
    cases: Vec<u64>,
}

/// What has been written of a block that can be reached.
#[derive(Default)]
struct Written<'a> {
    phis: Vec<(Value, &'a Instruction<'a>)>,
    text: String,
    /// The label of the source of each edge that leads here.
    predecessors: Vec<Id>,
}

impl<'r> Body<'r> {
    pub fn define(reader: &'r Reader<'r>, id: Id) -> Result<String> {
        let function = &reader.functions[&id];
        let (values, variables, unaligned, volatile, prologue, text, names) = Default::default();
        let first_line = || function.body.iter().find(|each| each.op == Op::Line).and_then(|line| line.words().ok());
        let described =
            reader.wants_lines().then(|| (reader.describe_function(id, first_line()), reader.locate(id, None)));
        let (description, location) = described.unwrap_or_default();
        let mut body =
            Self { reader, values, variables, unaligned, volatile, prologue, text, names, function: id, location };
        for parameter in &function.parameters {
            Self::check_size(&parameter.ty)?;
            body.values.insert(parameter.id, Value::new(parameter.ty.clone(), format!("%p{}", parameter.id)));
        }
        let mut types: FxHashMap<_, _> = function.parameters.iter().map(|each| (each.id, each.ty.clone())).collect();
        types.extend(function.body.iter().filter_map(|each| Some((each.id, reader.types.get(&each.ty)?.clone()))));
        let blocks =
            cut(function.body, |id| types.get(&id).or(reader.constants.get(&id).map(|constant| &constant.ty)))?;
        let code = body.write(&blocks)?;

        let control = FunctionControl::from_bits_truncate(function.control);
        let is_kernel = reader.annotations.entry_points.iter().any(|&(kernel, _)| kernel == id);
        let inlining = match control {
            _ if is_kernel || control.contains(FunctionControl::INLINE) => "alwaysinline",
            _ if control.contains(FunctionControl::DONT_INLINE) => "noinline",
            _ => "",
        };
        let (linkage, signature, first) = (function.linkage, function.signature(), blocks[0].label);
        Ok(format!(
            "define {linkage}{signature} {inlining} {description} {{\nentry:\n{}br label %b{first}\n{code}}}\n",
            body.prologue
        ))
    }

    /// Reads the blocks in an order in which only a phi can meet a value before its definition.
    fn write<'a>(&mut self, blocks: &[Block<'a>]) -> Result<String> {
        let order = reverse_post_order(blocks);
        let mut written: Vec<_> = blocks.iter().map(|_| Written::default()).collect();
        for &index in &order {
            let block = &blocks[index];
            for instruction in block.inner {
                if instruction.op == Op::Phi {
                    let phi = instruction.blame(self.reader.sized(instruction.ty).and_then(|ty| self.fresh(ty)))?;
                    self.values.insert(instruction.id, phi.clone());
                    self.inherit_volatility(instruction);
                    written[index].phis.push((phi, instruction));
                } else {
                    instruction.blame(self.translate(instruction))?;
                }
            }
            let jump = block.terminator.blame(self.terminator(block, blocks))?;
            let is_back = |&next: &usize| next == index || !written[next].text.is_empty();
            let hint = block.successors.iter().filter(|next| is_back(next)).find_map(|&head| unrolling(&blocks[head]));
            // A loop's metadata has to name itself, so it needs a number. No other has that of the block's label.
            let attached = hint.as_ref().map_or(String::new(), |_| format!(", !llvm.loop !{}", block.label));
            self.reader
                .trailer
                .borrow_mut()
                .extend(hint.map(|hint| format!("!{0} = distinct !{{!{0}, {hint}}}\n", block.label)));
            written[index].text = format!("{}{jump}{attached}\n", std::mem::take(&mut self.text));
            block.successors.iter().for_each(|&next| written[next].predecessors.push(block.label));
        }

        let mut code = String::new();
        for (block, written) in blocks.iter().zip(&written).filter(|(_, written)| !written.text.is_empty()) {
            code += &format!("b{}:\n", block.label);
            for (phi, instruction) in &written.phis {
                code += &instruction.blame(self.phi(phi, instruction, &written.predecessors))?;
            }
            code += &written.text;
        }
        Ok(code)
    }

    fn phi(&mut self, phi: &Value, instruction: &Instruction<'_>, predecessors: &[Id]) -> Result<String> {
        let sources: FxHashMap<_, _> =
            instruction.operands.as_chunks().0.iter().map(|&[id, from]| (from, id)).collect();
        let mut list = Vec::new();
        for from in predecessors {
            let value =
                self.value(*sources.get(from).ok_or_else(|| format!("it has no value for coming from %{from}"))?)?;
            self.reader.charge(16)?;
            list.push(format!("[{}, %b{from}]", value.name));
        }
        Ok(format!("{} = phi {} {}\n", phi.name, phi.ty, list.join(", ")))
    }

    fn terminator(&mut self, block: &Block<'_>, blocks: &[Block<'_>]) -> Result<String> {
        let labels: Vec<_> = block.successors.iter().map(|&next| format!("label %b{}", blocks[next].label)).collect();
        let mut operand = || self.value(block.terminator.word(0)?);
        Ok(match block.terminator.op {
            Op::Return => "ret void".into(),
            Op::ReturnValue => format!("ret {}", operand()?),
            Op::Unreachable => "unreachable".into(),
            Op::Branch => format!("br {}", labels[0]),
            Op::BranchConditional => format!("br {}, {}", operand()?, labels.join(", ")),
            Op::Switch => {
                let on = operand()?;
                let cases = block.cases.iter().zip(&labels[1..]).map(|(case, to)| format!("{} {case}, {to} ", on.ty));
                format!("switch {on}, {} [{}]", labels[0], cases.collect::<String>())
            }
            _ => refuse!("a block cannot end with this"),
        })
    }
}

/// `body` starts with a label.
fn cut<'a, 't>(body: &'a [Instruction<'a>], type_of: impl Fn(Id) -> Option<&'t Ty>) -> Result<Vec<Block<'a>>> {
    let pieces: Vec<_> = body.chunk_by(|_, next| next.op != Op::Label).collect();
    let indices: FxHashMap<_, _> = pieces.iter().enumerate().map(|(index, piece)| (piece[0].id, index)).collect();
    let block = |piece: &&'a [Instruction<'a>]| {
        // Debug information may follow the terminator.
        let end = piece.iter().rposition(|last| !matches!(last.op, Op::Line | Op::NoLine | Op::ExtInst)).unwrap_or(0);
        let (terminator, mut cases) = (&piece[end], Vec::new());
        let labels = match terminator.op {
            Op::Branch => vec![terminator.word(0)?],
            Op::BranchConditional => vec![terminator.word(1)?, terminator.word(2)?],
            Op::Switch => {
                let ty = type_of(terminator.word(0)?).ok_or("a switch is on what is no value")?;
                let (width, mut labels) = (ty.bits()?.div_ceil(32) as usize, vec![terminator.word(1)?]);
                for case in terminator.after(2).chunks_exact(width + 1) {
                    cases.push(number(&case[..width]) & u64::MAX >> (64 - ty.bits()?));
                    labels.push(case[width]);
                }
                labels
            }
            _ => Vec::new(),
        };
        let index =
            |label| indices.get(label).copied().ok_or_else(|| format!("{terminator}: %{label} is no block here"));
        let successors = labels.iter().map(index).collect::<Result<_>>()?;
        Ok(Block { label: piece[0].id, inner: piece.get(1..end).unwrap_or_default(), terminator, successors, cases })
    };
    pieces.iter().map(block).collect()
}

/// Leaves out the blocks that cannot be reached.
fn reverse_post_order(blocks: &[Block<'_>]) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), vec![false; blocks.len()]);
    let mut path = vec![(0, blocks[0].successors.iter())];
    seen[0] = true;
    while let Some((index, successors)) = path.last_mut() {
        match successors.find(|&&next| !std::mem::replace(&mut seen[next], true)) {
            Some(&next) => path.push((next, blocks[next].successors.iter())),
            None => {
                order.push(*index);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// LLVM's form of what the head of a loop asks for.
fn unrolling(head: &Block<'_>) -> Option<String> {
    let merge = head.inner.iter().rev().take(4).find(|instruction| instruction.op == Op::LoopMerge)?;
    let control = LoopControl::from_bits_truncate(merge.word(2).ok()?);
    // From the fourth bit on, each has a parameter.
    let earlier = (control.bits() & (LoopControl::PARTIAL_COUNT.bits() - 1) & !7).count_ones() as usize;
    match merge.word(3 + earlier) {
        _ if control.contains(LoopControl::DONT_UNROLL) => Some("!{!\"llvm.loop.unroll.disable\"}".into()),
        Ok(count @ 1..=1024) if control.contains(LoopControl::PARTIAL_COUNT) => {
            Some(format!("!{{!\"llvm.loop.unroll.count\", i32 {count}}}"))
        }
        _ => control.contains(LoopControl::UNROLL).then(|| "!{!\"llvm.loop.unroll.enable\"}".into()),
    }
}
