//! Gives each entry point a kernel as clang would write it, which calls the entry point's function.

use super::declarations::{Function, Parameter, Reader, quoted};
use super::types::{Shape, Space, Ty, Type};
use super::{Id, Result};
use rspirv::spirv::{AccessQualifier, Decoration, ExecutionMode as Mode, FunctionParameterAttribute as Attribute};

/// A parameter of a kernel.
#[derive(Default)]
struct Passed {
    declaration: String,
    /// What the kernel does before the call.
    preparation: String,
    argument: String,
    /// The answers to `clGetKernelArgInfo`.
    type_name: String,
    access: &'static str,
    qualifiers: String,
}

impl Reader<'_> {
    pub fn define_kernels(&self) -> Result<String> {
        let (mut text, mut initialisers) = (String::new(), Vec::new());
        for (id, name) in &self.annotations.entry_points {
            let function = self.functions.get(id).filter(|function| function.result == Type::void());
            let function = function.ok_or_else(|| format!("kernel '{name}' is not a function that returns void"))?;
            let runs_alone = |mode| self.annotations.mode(*id, mode).is_some() && function.parameters.is_empty();
            if runs_alone(Mode::Initializer) {
                initialisers.push(format!("{{ i32, ptr, ptr }} {{ i32 65535, ptr {}, ptr null }}", function.symbol));
            } else if !runs_alone(Mode::Finalizer) {
                text += &self.define_kernel(*id, name, function).map_err(|why| format!("kernel '{name}': {why}"))?;
            }
        }
        if let (count @ 1.., list) = (initialisers.len(), initialisers.join(", ")) {
            text += &format!("@llvm.global_ctors = appending global [{count} x {{ i32, ptr, ptr }}] [{list}]\n");
        }
        Ok(text)
    }

    fn define_kernel(&self, id: Id, name: &str, function: &Function<'_>) -> Result<String> {
        let passed = function.parameters.iter().map(|parameter| self.pass(parameter)).collect::<Result<Vec<_>>>()?;
        let joined =
            |part: &dyn Fn(&Passed) -> &str, between| passed.iter().map(part).collect::<Vec<_>>().join(between);
        let convention = self.target.family.source_abi().kernel_convention.0;
        let names = function.parameters.iter().map(|parameter| self.annotations.name(parameter.id));
        let metadata = [
            texts("kernel_arg_name", names),
            texts("kernel_arg_type", passed.iter().map(|each| &each.type_name[..])),
            texts("kernel_arg_base_type", passed.iter().map(|each| &each.type_name[..])),
            texts("kernel_arg_access_qual", passed.iter().map(|each| each.access)),
            texts("kernel_arg_type_qual", passed.iter().map(|each| each.qualifiers.trim())),
            self.modes(id)?,
        ];
        let text = format!(
            "define {convention} void {}({}) convergent nounwind \"uniform-work-group-size\"=\"{}\" {} {{\n\
             {}call void {}({})\nret void\n}}\n",
            Self::public(name)?,
            joined(&|each| &each.declaration, ", "),
            self.options.has("-cl-uniform-work-group-size"),
            metadata.concat(),
            joined(&|each| &each.preparation, ""),
            function.symbol,
            joined(&|each| &each.argument, ", "),
        );
        self.charge(text.len()).map(|()| text)
    }

    fn pass(&self, Parameter { id, ty, attributes }: &Parameter) -> Result<Passed> {
        let has = |attribute, decoration| {
            self.annotations.has_attribute(*id, attribute) || self.annotations.has(*id, decoration)
        };
        let (declaration, argument) = (format!("{ty} %p{id}"), format!("{ty}{attributes} %p{id}"));
        let mut passed =
            Passed { declaration, argument, type_name: self.name_of(ty, 1), access: "none", ..Passed::default() };
        match &ty.shape {
            Shape::Int(_) | Shape::Float(_) | Shape::Sampler => {}
            Shape::Vector(element, _) if *element != Type::bool() => {}
            Shape::Image(image) => {
                passed.access = match image.access {
                    AccessQualifier::ReadOnly => "read_only",
                    AccessQualifier::WriteOnly => "write_only",
                    AccessQualifier::ReadWrite => "read_write",
                }
            }
            Shape::Pointer(space @ (Space::Global | Space::Constant | Space::Local), _) => {
                let is_restricted = has(Attribute::NoAlias, Decoration::Restrict);
                let qualifiers = [
                    ("const ", *space == Space::Constant || has(Attribute::NoWrite, Decoration::NonWritable)),
                    ("restrict ", is_restricted),
                    ("volatile ", self.annotations.has(*id, Decoration::Volatile)),
                ];
                passed.qualifiers = qualifiers.iter().filter(|(_, applies)| *applies).map(|&(word, _)| word).collect();
                let natural = self.pointee(ty).map_or(1, |pointee| pointee.alignment);
                let alignment = self.annotations.number(*id, Decoration::Alignment).map_or(natural, u64::from);
                let noalias = if is_restricted { " noalias" } else { "" };
                passed.declaration = format!("{ty}{noalias} noundef align {alignment} %p{id}");
            }
            Shape::Pointer(Space::Private, _) if self.annotations.has_attribute(*id, Attribute::ByVal) => {
                self.pass_in_memory(*id, &self.pointee(ty)?, &mut passed)?;
                passed.argument = format!("{ty}{attributes} %copy{id}");
            }
            Shape::Struct { .. } => {
                self.pass_in_memory(*id, ty, &mut passed)?;
                let private = Type::pointer(Space::Private, 0, self.target.family);
                passed.preparation += &format!("%value{id} = load {ty}, {private} %copy{id}, align {}\n", ty.alignment);
                passed.argument = format!("{ty} %value{id}");
            }
            _ => refuse!("a parameter cannot be {}", passed.type_name),
        }
        Ok(passed)
    }

    /// Leaves a private copy of a struct in `%copy<id>`.
    fn pass_in_memory(&self, id: Id, ty: &Ty, passed: &mut Passed) -> Result<()> {
        if ty.size == 0 {
            refuse!("a parameter is an empty struct");
        }
        let (family, alignment, stored) = (self.target.family, self.alignment(id, ty), ty.stored());
        let (given, kind) = family.source_abi().struct_parameter;
        let (private, space) = (Type::pointer(Space::Private, 0, family), Space::Private.number(family));
        passed.type_name = self.name_of(ty, 1);
        passed.declaration = format!("{given} noundef {kind}({stored}) align {alignment} %p{id}");
        passed.preparation = format!(
            "%copy{id} = alloca {stored}, align {alignment}, addrspace({space})\n\
             call void @llvm.memcpy({private} align {alignment} %copy{id}, {given} align {alignment} %p{id}, i64 {}, i1 false)\n",
            ty.size
        );
        Ok(())
    }

    /// The nearest name in OpenCL C, following so many pointers. SPIR-V has no signs.
    fn name_of(&self, ty: &Ty, pointers: u32) -> String {
        match &ty.shape {
            Shape::Bool => "bool".into(),
            Shape::Int(bits) => ["char", "short", "int", "long"][bits.ilog2() as usize - 3].into(),
            Shape::Float(_) => ty.to_string(),
            Shape::Vector(element, lanes) => format!("{}{lanes}", self.name_of(element, 0)),
            Shape::Pointer(..) => match self.pointee(ty) {
                Ok(pointee) if pointers > 0 => self.name_of(&pointee, pointers - 1) + "*",
                _ => "void*".into(),
            },
            Shape::Image(image) => format!("{}_t", image.name),
            Shape::Sampler => "sampler_t".into(),
            Shape::Event => "event_t".into(),
            _ => "struct".into(),
        }
    }

    /// The metadata for a kernel's execution modes.
    fn modes(&self, id: Id) -> Result<String> {
        let numbers = |literal, by_id| -> Result<Option<Vec<u32>>> {
            let looked_up =
                |ids: &[Id]| ids.iter().map(|&id| Ok(self.integer(id)?.min(u32::MAX.into()) as u32)).collect();
            let found = self.annotations.mode(id, literal).map(|words| Ok(words.to_vec()));
            found.or_else(|| self.annotations.mode(id, by_id).map(looked_up)).transpose()
        };
        let mut text = String::new();
        for (name, count, values) in [
            ("reqd_work_group_size", 3, numbers(Mode::LocalSize, Mode::LocalSizeId)?),
            ("work_group_size_hint", 3, numbers(Mode::LocalSizeHint, Mode::LocalSizeHintId)?),
            ("intel_reqd_sub_group_size", 1, self.annotations.mode(id, Mode::SubgroupSize).map(<[_]>::to_vec)),
            ("required_sub_groups", 1, numbers(Mode::SubgroupsPerWorkgroup, Mode::SubgroupsPerWorkgroupId)?),
        ] {
            let Some(values) = values else { continue };
            if values.len() != count || values.contains(&0) {
                refuse!("{name} cannot be {values:?}");
            }
            let list: Vec<_> = values.iter().map(|value| format!("i32 {value}")).collect();
            text += &format!("!{name} !{{{}}} ", list.join(", "));
        }
        if let Some(&[hint]) = self.annotations.mode(id, Mode::VecTypeHint)
            && let (kind @ 0..=6, lanes @ 0..=16) = (hint & 0xffff, hint >> 16)
        {
            let element = if kind < 4 { Type::int(8 << kind) } else { Type::float(1 << kind) };
            text += &format!("!vec_type_hint !{{{} poison, i32 1}} ", element.times(lanes.max(1)));
        }
        Ok(text)
    }
}

fn texts<'a>(name: &str, texts: impl Iterator<Item = &'a str>) -> String {
    format!("!{name} !{{{}}} ", texts.map(|text| format!("!{}", quoted(text))).collect::<Vec<_>>().join(", "))
}
