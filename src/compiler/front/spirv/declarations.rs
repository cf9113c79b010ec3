//! Goes through a module: its types, constants and variables, then its functions.

use super::annotations::Annotations;
use super::body::Body;
use super::constants::{Constant, Form};
use super::types::{Shape, Space, Ty, Type};
use super::words::Instruction;
use super::{FROM_SPIRV, HOST_ACCESS, Id, Result, mangle};
use crate::compiler::{Options, Target};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, FunctionParameterAttribute as Attribute, LinkageType, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Write;

/// The most that a module may grow to. A constant or a type that names others many times over could be endless.
const MOST_TEXT_BYTES: usize = 1 << 30;

/// LLVM's intrinsics that DPC++ leaves as imports, having no instruction for them. They only compute.
const LEFT_BY_PRODUCERS: [&str; 4] = ["llvm.uadd.sat.", "llvm.usub.sat.", "llvm.sadd.sat.", "llvm.ssub.sat."];

pub struct Reader<'a> {
    pub target: &'a Target,
    pub options: &'a Options,
    pub annotations: Annotations<'a>,
    /// The values of specialisation constants, by `SpecId`.
    pub given: BTreeMap<u32, u64>,
    pub types: FxHashMap<Id, Ty>,
    /// By the struct's spelling in full.
    pub struct_names: FxHashMap<String, String>,
    /// A variable is the constant that is its address.
    pub constants: FxHashMap<Id, Constant>,
    /// Each with the type of a pointer to it.
    pub built_in_variables: FxHashMap<Id, (BuiltIn, Ty)>,
    pub functions: FxHashMap<Id, Function<'a>>,
    /// The fast-math flags of every floating-point operation.
    pub fast_math_flags: String,
    pub text: String,
    /// The symbols that the module defines.
    defined: FxHashSet<String>,
    /// The declarations of the functions that it calls, by symbol.
    pub imports: RefCell<BTreeMap<String, String>>,
    /// Numbered metadata.
    pub trailer: RefCell<String>,
    room: Cell<usize>,
}

pub struct Function<'a> {
    /// With its `@`.
    pub symbol: String,
    pub linkage: &'static str,
    pub result: Ty,
    pub parameters: Vec<Parameter>,
    pub control: u32,
    /// Empty for an import.
    pub body: &'a [Instruction<'a>],
}

pub struct Parameter {
    pub id: Id,
    pub ty: Ty,
    /// Those of LLVM's attributes that a call has to repeat.
    pub attributes: String,
}

impl Function<'_> {
    pub fn signature(&self) -> String {
        let parameter = |Parameter { id, ty, attributes }: &Parameter| format!("{ty}{attributes} %p{id}");
        let parameters: Vec<_> = self.parameters.iter().map(parameter).collect();
        format!("{} {}({}) convergent nounwind \"{FROM_SPIRV}\"", self.result, self.symbol, parameters.join(", "))
    }
}

/// A string as LLVM spells it.
pub fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

/// Whether an instruction has no bearing on the code, or has been read with the annotations.
pub fn is_remark(op: Op) -> bool {
    use Op::*;
    op.is_debug()
        || op.is_annotation()
        || matches!(op, Nop | ModuleProcessed | DecorateId | Capability | Extension | ExtInstImport | MemoryModel)
        || matches!(op, EntryPoint | ExecutionMode | ExecutionModeId)
        || matches!(op, AliasDomainDeclINTEL | AliasScopeDeclINTEL | AliasScopeListDeclINTEL)
}

impl<'a> Reader<'a> {
    pub fn new(
        target: &'a Target,
        options: &'a Options,
        annotations: Annotations<'a>,
        given: BTreeMap<u32, u64>,
    ) -> Self {
        let may_contract = |&(kernel, _): &(Id, _)| annotations.mode(kernel, ExecutionMode::ContractionOff).is_none();
        let contracts = annotations.entry_points.iter().all(may_contract)
            && !annotations.entry_points.is_empty()
            && !options.has("-ffp-contract=off");
        let fast_math_flags = [
            (" contract", contracts || options.has("-cl-mad-enable")),
            (" nsz", options.has("-cl-no-signed-zeros")),
            (" nnan ninf", options.has("-cl-finite-math-only")),
            (" reassoc nsz arcp contract afn", options.has("-cl-unsafe-math-optimizations")),
            (" fast", options.has("-cl-fast-relaxed-math")),
        ];
        let (types, struct_names, constants, built_in_variables, functions, text, defined, imports, trailer) =
            Default::default();
        Self {
            fast_math_flags: fast_math_flags
                .iter()
                .filter(|(_, is_taken)| *is_taken)
                .map(|&(flags, _)| flags)
                .collect(),
            room: MOST_TEXT_BYTES.into(),
            target,
            options,
            annotations,
            given,
            types,
            struct_names,
            constants,
            built_in_variables,
            functions,
            text,
            defined,
            imports,
            trailer,
        }
    }

    /// Counts text, or other memory, towards the limit.
    pub fn charge(&self, bytes: usize) -> Result<()> {
        let too_large = || format!("the module grows to more than {} GiB when it is read", MOST_TEXT_BYTES >> 30);
        self.room.get().checked_sub(bytes).map(|room| self.room.set(room)).ok_or_else(too_large)
    }

    pub fn read(mut self, instructions: &'a [Instruction<'a>]) -> Result<String> {
        for (_, name) in &self.annotations.entry_points {
            if !self.defined.insert(Self::public(name)?) {
                refuse!("two kernels are called '{name}'");
            }
        }
        let (mut rest, mut functions) = (instructions, Vec::new());
        while let Some(instruction) = rest.split_off_first() {
            if instruction.op == Op::Function {
                let length = rest.iter().position(|last| last.op == Op::FunctionEnd).ok_or("a function has no end")?;
                instruction.blame(self.declare_function(instruction, &rest[..length]))?;
                functions.push(instruction.id);
                rest = &rest[length + 1..];
            } else {
                instruction.blame(self.declare(instruction))?;
            }
        }
        let mut code = String::new();
        for id in functions.into_iter().filter(|id| !self.functions[id].body.is_empty()) {
            code += &Body::define(&self, id)?;
        }
        code += &self.define_kernels()?;
        code.extend(
            self.imports.take().into_iter().filter(|(name, _)| !self.defined.contains(name)).map(|(_, text)| text),
        );
        code += self.target.family.source_abi().module_flags;
        code.extend(self.wants_lines().then(|| self.describe_unit()));
        Ok(self.text + &code + &self.trailer.take())
    }

    fn declare(&mut self, instruction: &Instruction<'_>) -> Result<()> {
        match instruction.op {
            op if is_remark(op) => Ok(()),
            Op::ExtInst if !self.annotations.standard_sets.contains(&instruction.word(0)?) => Ok(()),
            Op::Variable => self.declare_variable(instruction),
            op if op.is_type() || op == Op::TypeForwardPointer => self.declare_type(instruction),
            op if op.is_constant() || op == Op::Undef => self.declare_constant(instruction),
            _ => refuse!("the device has no such instruction outside a function"),
        }
    }

    /// The symbol for a name that other modules, or the application, know it by.
    pub fn public(name: &str) -> Result<String> {
        if name.is_empty() || name.starts_with("llvm.") || name.starts_with("__ferricl_") {
            refuse!("the name '{name}' is reserved");
        }
        Ok(format!("@{}", quoted(name)))
    }

    /// The symbol and the linkage of a function or a variable; `None` for the linkage of an import.
    fn link(&mut self, id: Id) -> Result<(String, Option<&'static str>)> {
        let name: String =
            self.annotations.name(id).chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_').take(100).collect();
        let own = (format!("@\"{name}$_{id}\""), Some("internal "));
        let Some((name, kind)) = self.annotations.linkage(id)? else { return Ok(own) };
        if kind == LinkageType::Import && LEFT_BY_PRODUCERS.iter().any(|start| name.starts_with(start)) {
            return Ok((format!("@{}", quoted(&name)), None));
        }
        let mut symbol = Self::public(&mangle::for_target(&name, self.target.family))?;
        // A kernel is called by way of a function of this name, as clang has it.
        if self.annotations.entry_points.iter().any(|(_, kernel)| *kernel == name) {
            symbol = Self::public(&format!("__clang_ocl_kern_imp_{name}"))?;
        }
        Ok(match kind {
            LinkageType::Import => (symbol, None),
            // Overloads for private and generic pointers have one symbol on some targets.
            _ if !self.defined.insert(symbol.clone()) => own,
            LinkageType::Export => (symbol, Some("")),
            LinkageType::LinkOnceODR => (symbol, Some("weak_odr ")),
        })
    }

    /// Of a variable: its type's, unless it asks for more.
    pub fn alignment(&self, id: Id, ty: &Type) -> u64 {
        let by_id = self.annotations.number(id, Decoration::AlignmentId).and_then(|id| self.integer(id).ok());
        let stated = self.annotations.number(id, Decoration::Alignment).map(u64::from);
        stated.or(by_id).unwrap_or(1).max(ty.alignment)
    }

    fn declare_variable(&mut self, instruction: &Instruction<'_>) -> Result<()> {
        let (id, pointer) = (instruction.id, self.ty(instruction.ty)?);
        let contents = self.pointee(&pointer)?;
        if let Some(which) = self.annotations.number(id, Decoration::BuiltIn) {
            let which = BuiltIn::from_u32(which).ok_or("the built-in variable is unknown")?;
            // Early producers put these in constant memory.
            let Shape::Pointer(_, to) = pointer.shape else { refuse!("a variable has to be a pointer") };
            self.built_in_variables.insert(id, (which, Type::pointer(Space::Private, to, self.target.family)));
            return Ok(());
        }
        let Some(space @ (Space::Global | Space::Constant | Space::Local)) = pointer.space() else {
            refuse!("a variable outside a function has to be global, constant or local");
        };
        let (symbol, linkage) = self.link(id)?;
        let value = match instruction.after(1).first() {
            _ if linkage.is_none() => contents.stored().into(),
            _ if space == Space::Local => format!("{} undef", contents.stored()),
            Some(&value) if self.constant(value)?.ty == contents => self.spell_stored(self.constant(value)?)?,
            Some(_) => refuse!("the initial value is not {contents}"),
            None => format!("{} zeroinitializer", contents.stored()),
        };
        let is_constant =
            space == Space::Constant || space == Space::Global && self.annotations.has(id, Decoration::Constant);
        let (kind, number) = (if is_constant { "constant" } else { "global" }, space.number(self.target.family));
        let (prefix, alignment) = (linkage.unwrap_or("external "), self.alignment(id, &contents));
        let _ = write!(self.text, "{symbol} = {prefix}addrspace({number}) {kind} {value}, align {alignment}");
        if let Some((name, [reads, writes])) = self.annotations.host_access(id)?.filter(|_| space == Space::Global) {
            let _ = write!(self.text, ", !{HOST_ACCESS} !{{!{}, i1 {reads}, i1 {writes}}}", quoted(&name));
        }
        self.text.push('\n');
        self.constants.insert(id, Constant { ty: pointer, form: Form::Expression(symbol.into()) });
        Ok(())
    }

    fn declare_function(&mut self, header: &Instruction<'_>, rest: &'a [Instruction<'a>]) -> Result<()> {
        let signature = self.ty(header.word(1)?)?;
        let Shape::Function { result, parameters: types } = &signature.shape else {
            refuse!("its type is no function's")
        };
        let (head, body) = rest.split_at(rest.iter().position(|first| first.op == Op::Label).unwrap_or(rest.len()));
        let ids: Vec<_> = head.iter().filter(|each| each.op == Op::FunctionParameter).map(|each| each.id).collect();
        if ids.len() != types.len() {
            refuse!("it has {} parameters, and its type {}", ids.len(), types.len());
        }
        let parameters = ids.into_iter().zip(types).map(|(id, ty)| self.parameter(id, ty)).collect::<Result<_>>()?;
        let (symbol, linkage) = self.link(header.id)?;
        if linkage.is_none() != body.is_empty() {
            refuse!("a function has a body exactly if it is not imported");
        }
        let (linkage, control) = (linkage.unwrap_or_default(), header.word(0)?);
        let function = Function { symbol, linkage, result: result.clone(), parameters, control, body };
        if body.is_empty() {
            self.imports.get_mut().insert(function.symbol.clone(), format!("declare {}\n", function.signature()));
        }
        self.functions.insert(header.id, function);
        Ok(())
    }

    fn parameter(&self, id: Id, ty: &Ty) -> Result<Parameter> {
        let has = |attribute| self.annotations.has_attribute(id, attribute);
        let attributes = match ty.shape {
            Shape::Pointer(..) if has(Attribute::ByVal) || has(Attribute::Sret) => {
                let (contents, kind) = (self.pointee(ty)?, if has(Attribute::ByVal) { "byval" } else { "sret" });
                format!(" {kind}({}) align {}", contents.stored(), self.alignment(id, &contents))
            }
            Shape::Int(..32) if has(Attribute::Sext) => " signext".into(),
            Shape::Int(..32) | Shape::Bool if has(Attribute::Zext) => " zeroext".into(),
            _ => String::new(),
        };
        self.charge(ty.stored().len() + attributes.len())?;
        Ok(Parameter { id, ty: ty.clone(), attributes })
    }
}
