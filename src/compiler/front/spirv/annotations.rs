//! What a module says about its ids before it defines them.

use super::words::{Instruction, text};
use super::{Id, Result};
use rspirv::spirv::{Decoration, ExecutionMode, FunctionParameterAttribute, LinkageType, Op};
use rustc_hash::FxHashMap;

/// Of one id, with those that come from groups. No id has a use for so many.
const MOST_DECORATIONS: usize = 256;

/// SPIR-V has no such kind, but llvm-spirv 19 gives it to the helpers that it adds.
const INTERNAL_LINKAGE: u32 = 0x7fff_fffe;

/// The decoration of `SPV_INTEL_global_variable_decorations` that later became `HostAccessINTEL`, with other numbers
/// for the kinds of access.
const EARLY_HOST_ACCESS: u32 = 6147;

#[derive(Default)]
pub struct Annotations<'a> {
    /// Each starts with its [`Decoration`].
    decorations: FxHashMap<Id, Vec<&'a [u32]>>,
    /// By function. Each starts with its [`ExecutionMode`].
    modes: FxHashMap<Id, Vec<&'a [u32]>>,
    names: FxHashMap<Id, String>,
    pub strings: FxHashMap<Id, String>,
    /// Each kernel's function and name.
    pub entry_points: Vec<(Id, String)>,
    /// Some struct has a member that is volatile.
    pub has_volatile_members: bool,
    /// The ids of `OpenCL.std`.
    pub standard_sets: Vec<Id>,
}

impl<'a> Annotations<'a> {
    pub fn of(instructions: &[Instruction<'a>]) -> Result<Self> {
        let mut all = Self::default();
        instructions.iter().try_for_each(|instruction| instruction.blame(all.note(instruction)))?;
        Ok(all)
    }

    fn note(&mut self, instruction: &Instruction<'a>) -> Result<()> {
        match instruction.op {
            Op::Decorate | Op::DecorateId => self.decorate(instruction.word(0)?, &[instruction.after(1)])?,
            Op::MemberDecorate => self.has_volatile_members |= instruction.word(2)? == Decoration::Volatile as u32,
            Op::GroupDecorate => {
                let group = self.decorations.get(&instruction.word(0)?).cloned().unwrap_or_default();
                instruction.after(1).iter().try_for_each(|&id| self.decorate(id, &group))?;
            }
            Op::ExecutionMode | Op::ExecutionModeId => {
                self.modes.entry(instruction.word(0)?).or_default().push(instruction.after(1))
            }
            Op::Name => _ = self.names.insert(instruction.word(0)?, text(instruction.after(1))?.0),
            Op::String => self.strings.extend(text(instruction.operands).map(|(string, _)| (instruction.id, string))),
            Op::EntryPoint => self.entry_points.push((instruction.word(1)?, text(instruction.after(2))?.0)),
            Op::ExtInstImport if text(instruction.operands)?.0 == "OpenCL.std" => {
                self.standard_sets.push(instruction.id)
            }
            _ => {}
        }
        Ok(())
    }

    fn decorate(&mut self, id: Id, more: &[&'a [u32]]) -> Result<()> {
        let list = self.decorations.entry(id).or_default();
        list.extend(more);
        if list.len() > MOST_DECORATIONS {
            refuse!("%{id} has more than {MOST_DECORATIONS} decorations");
        }
        Ok(())
    }

    fn all(table: &FxHashMap<Id, Vec<&'a [u32]>>, id: Id, kind: u32) -> impl Iterator<Item = &'a [u32]> {
        table.get(&id).into_iter().flatten().filter_map(move |words| words.strip_prefix(&[kind]))
    }

    /// The operands of a decoration, if the id has it.
    pub fn find(&self, id: Id, decoration: Decoration) -> Option<&'a [u32]> {
        Self::all(&self.decorations, id, decoration as u32).next()
    }

    pub fn has(&self, id: Id, decoration: Decoration) -> bool {
        self.find(id, decoration).is_some()
    }

    /// The one operand of a decoration.
    pub fn number(&self, id: Id, decoration: Decoration) -> Option<u32> {
        self.find(id, decoration)?.first().copied()
    }

    pub fn has_attribute(&self, parameter: Id, attribute: FunctionParameterAttribute) -> bool {
        Self::all(&self.decorations, parameter, Decoration::FuncParamAttr as u32).any(|own| own == [attribute as u32])
    }

    pub fn mode(&self, function: Id, mode: ExecutionMode) -> Option<&'a [u32]> {
        Self::all(&self.modes, function, mode as u32).next()
    }

    pub fn name(&self, id: Id) -> &str {
        self.names.get(&id).map_or("", String::as_str)
    }

    /// The name by which the host knows a variable, and whether it may read and write it.
    pub fn host_access(&self, id: Id) -> Result<Option<(String, [bool; 2])>> {
        let early = Self::all(&self.decorations, id, EARLY_HOST_ACCESS).next();
        let (bits, name) = match (self.find(id, Decoration::HostAccessINTEL), early) {
            (Some([access, name @ ..]), _) => (*access, name),
            (_, Some([access, name @ ..])) => (access.wrapping_add(1), name),
            _ => return Ok(None),
        };
        Ok(Some((text(name)?.0, [bits & 1 != 0, bits & 2 != 0])))
    }

    pub fn linkage(&self, id: Id) -> Result<Option<(String, LinkageType)>> {
        let Some((name, rest)) = self.find(id, Decoration::LinkageAttributes).map(text).transpose()? else {
            return Ok(None);
        };
        if rest == [INTERNAL_LINKAGE] {
            return Ok(None);
        }
        let kind = rest.first().and_then(|&kind| LinkageType::from_u32(kind));
        Ok(Some((name, kind.ok_or("the kind of linkage is unknown")?)))
    }
}
