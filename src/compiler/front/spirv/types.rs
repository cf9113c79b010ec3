//! Types, with their spelling in LLVM and their layout, which is OpenCL C's on every target.

use super::declarations::Reader;
use super::words::Instruction;
use super::{Id, Result};
use crate::compiler::Family;
use crate::compiler::target::space;
use rspirv::spirv::{AccessQualifier, Decoration, Dim, Op, StorageClass};
use std::fmt::{self, Display, Write};
use std::rc::Rc;

/// SPIR-V's own limit for structs.
const MOST_NESTED: u32 = 255;
const LARGEST_BYTES: u64 = 1 << 32;

pub type Ty = Rc<Type>;

pub struct Type {
    pub shape: Shape,
    llvm: String,
    pub size: u64,
    pub alignment: u64,
    /// How many things it is made of, at all depths.
    pub parts: u64,
    depth: u32,
}

pub enum Shape {
    Void,
    Bool,
    Int(u32),
    Float(u32),
    Vector(Ty, u32),
    Array(Ty, u64),
    /// Each member has its offset.
    Struct {
        members: Vec<(Ty, u64)>,
        is_packed: bool,
    },
    /// What it points at may be declared later.
    Pointer(Space, Id),
    Function {
        result: Ty,
        parameters: Vec<Ty>,
    },
    Image(Image),
    Sampler,
    SampledImage(Ty),
    Event,
    Opaque,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Private,
    Global,
    Constant,
    Local,
    Generic,
}

#[derive(Clone, Copy)]
pub struct Image {
    /// As in OpenCL C, less `_t`.
    pub name: &'static str,
    pub sides: u32,
    pub is_array: bool,
    pub is_depth: bool,
    pub access: AccessQualifier,
}

impl Space {
    pub fn of(class: StorageClass) -> Result<Self> {
        Ok(match class {
            // A function keeps its own copy of each built-in variable.
            StorageClass::Function | StorageClass::Input => Self::Private,
            StorageClass::CrossWorkgroup => Self::Global,
            StorageClass::UniformConstant => Self::Constant,
            StorageClass::Workgroup => Self::Local,
            StorageClass::Generic => Self::Generic,
            class => refuse!("OpenCL has no storage class {class:?}"),
        })
    }

    pub fn number(self, family: Family) -> u32 {
        match self {
            Self::Private => family.source_abi().private_space,
            Self::Generic => space::GENERIC,
            Self::Global => space::GLOBAL,
            Self::Constant => space::CONSTANT,
            Self::Local => space::LOCAL,
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.llvm)
    }
}

/// Two types are equal if LLVM takes one for the other.
impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        self.llvm == other.llvm
    }
}

impl Type {
    fn simple(shape: Shape, llvm: impl Into<String>, size: u64) -> Ty {
        Rc::new(Self { shape, llvm: llvm.into(), size, alignment: size.max(1), parts: 1, depth: 0 })
    }

    pub fn void() -> Ty {
        Self::simple(Shape::Void, "void", 0)
    }

    pub fn bool() -> Ty {
        Self::simple(Shape::Bool, "i1", 1)
    }

    pub fn int(bits: u32) -> Ty {
        Self::simple(Shape::Int(bits), format!("i{bits}"), u64::from(bits / 8))
    }

    pub fn float(bits: u32) -> Ty {
        Self::simple(Shape::Float(bits), ["half", "float", "double"][bits as usize / 32], u64::from(bits / 8))
    }

    pub fn pointer(space: Space, to: Id, family: Family) -> Ty {
        Self::simple(Shape::Pointer(space, to), pointer_in(space.number(family)), 8)
    }

    pub fn sampler() -> Ty {
        Self::simple(Shape::Sampler, pointer_in(space::CONSTANT), 8)
    }

    /// A vector of this scalar; itself for one lane.
    pub fn times(self: &Ty, lanes: u32) -> Ty {
        let (llvm, size) = (format!("<{lanes} x {self}>"), self.size * u64::from(lanes.next_power_of_two()));
        if lanes == 1 { self.clone() } else { Self::simple(Shape::Vector(self.clone(), lanes), llvm, size) }
    }

    pub fn lanes(&self) -> u32 {
        if let Shape::Vector(_, lanes) = self.shape { lanes } else { 1 }
    }

    pub fn scalar(self: &Rc<Self>) -> &Ty {
        if let Shape::Vector(element, _) = &self.shape { element } else { self }
    }

    /// Of a number, or of each lane of a vector.
    pub fn bits(self: &Ty) -> Result<u32> {
        match self.scalar().shape {
            Shape::Bool => Ok(1),
            Shape::Int(bits) | Shape::Float(bits) => Ok(bits),
            _ => refuse!("a number is needed, not {self}"),
        }
    }

    pub fn is_float(self: &Ty) -> bool {
        matches!(self.scalar().shape, Shape::Float(_))
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self.shape, Shape::Array(..) | Shape::Struct { .. })
    }

    pub fn space(&self) -> Option<Space> {
        if let Shape::Pointer(space, _) = self.shape { Some(space) } else { None }
    }

    /// Whether this is a pointer that memory holds in its generic form. SPIR-V gives each pointer 64 bits, and an AMD
    /// GPU gives these 32.
    pub fn is_widened(&self) -> bool {
        matches!(self.space(), Some(Space::Private | Space::Local)) && self.llvm != "ptr"
    }

    /// The spelling of what memory or an aggregate holds for it.
    pub fn stored(&self) -> &str {
        if self.is_widened() { "ptr" } else { &self.llvm }
    }

    /// How many elements or members a composite has.
    pub fn count(&self) -> u64 {
        match &self.shape {
            Shape::Vector(_, lanes) => (*lanes).into(),
            Shape::Array(_, length) => *length,
            Shape::Struct { members, .. } => members.len() as u64,
            _ => 0,
        }
    }

    /// A part of a composite, with its offset. An array is not held to its length.
    pub fn part(&self, index: u64) -> Result<(&Ty, u64)> {
        match &self.shape {
            Shape::Vector(element, _) | Shape::Array(element, _) => Ok((element, index.wrapping_mul(element.size))),
            Shape::Struct { members, .. } if let Some((ty, offset)) = members.get(index as usize) => Ok((ty, *offset)),
            _ => refuse!("{self} has no part {index}"),
        }
    }
}

fn pointer_in(space: u32) -> String {
    if space == 0 { "ptr".into() } else { format!("ptr addrspace({space})") }
}

impl Reader<'_> {
    pub fn declare_type(&mut self, instruction: &Instruction<'_>) -> Result<()> {
        let family = self.target.family;
        let space = |index| Space::of(instruction.choice(index, StorageClass::from_u32)?);
        let ty = match (instruction.op, instruction.operands) {
            (Op::TypeVoid, _) => Type::void(),
            (Op::TypeBool, _) => Type::bool(),
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), _]) => Type::int(bits),
            (Op::TypeFloat, &[bits @ (16 | 32 | 64)]) => Type::float(bits),
            (Op::TypeVector, &[element, lanes @ (2..=4 | 8 | 16)]) => match self.ty(element)? {
                element if element.bits().is_ok() && element.lanes() == 1 => element.times(lanes),
                element => refuse!("there are no vectors of {element}"),
            },
            (Op::TypeArray, &[element, length]) => self.array(self.sized(element)?, self.integer(length)?)?,
            (Op::TypeStruct, members) => self.structure(instruction.id, members)?,
            (Op::TypePointer, &[_, to]) => Type::pointer(space(0)?, to, family),
            (Op::TypeForwardPointer, &[id, _]) => {
                self.types.entry(id).or_insert(Type::pointer(space(1)?, 0, family));
                return Ok(());
            }
            (Op::TypeFunction, [result, parameters @ ..]) => {
                let result =
                    self.ty(*result).and_then(|ty| if ty == Type::void() { Ok(ty) } else { self.sized(*result) })?;
                let parameters = parameters.iter().map(|&id| self.sized(id)).collect::<Result<_>>()?;
                Type::simple(Shape::Function { result, parameters }, "a function", 0)
            }
            (Op::TypeImage, _) => {
                let space = family.source_abi().image_space;
                Type::simple(Shape::Image(image(instruction)?), pointer_in(space), 8)
            }
            (Op::TypeSampler, _) => Type::sampler(),
            (Op::TypeSampledImage, &[image]) => match self.ty(image)? {
                image if matches!(image.shape, Shape::Image(_)) => {
                    let llvm = format!("{{ {image}, {} }}", Type::sampler());
                    Type::simple(Shape::SampledImage(image), llvm, 16)
                }
                other => refuse!("{other} is not an image"),
            },
            (Op::TypeEvent, _) => Type::simple(Shape::Event, "ptr", 8),
            (Op::TypeOpaque, _) => Type::simple(Shape::Opaque, "an opaque type", 0),
            _ => refuse!("the device has no such type"),
        };
        if ty.depth > MOST_NESTED || ty.size > LARGEST_BYTES {
            refuse!("a type may nest {MOST_NESTED} deep and take {} GiB, and no more", LARGEST_BYTES >> 30);
        }
        self.types.insert(instruction.id, ty);
        Ok(())
    }

    pub fn ty(&self, id: Id) -> Result<Ty> {
        self.types.get(&id).cloned().ok_or_else(|| format!("%{id} is not a type"))
    }

    /// A type that has values.
    pub fn sized(&self, id: Id) -> Result<Ty> {
        match self.ty(id)? {
            ty if matches!(ty.shape, Shape::Void | Shape::Function { .. } | Shape::Opaque) => {
                refuse!("{ty} has no size")
            }
            ty => Ok(ty),
        }
    }

    pub fn pointee(&self, pointer: &Type) -> Result<Ty> {
        let Shape::Pointer(_, to) = pointer.shape else { refuse!("a pointer is needed, not {pointer}") };
        self.sized(to)
    }

    fn array(&mut self, element: Ty, length: u64) -> Result<Ty> {
        let (size, parts) = (element.size.saturating_mul(length), element.parts.saturating_mul(length).max(1));
        let Type { alignment, depth, .. } = *element;
        let llvm = format!("[{length} x {}]", element.stored());
        self.charge(llvm.len())?;
        Ok(Rc::new(Type { shape: Shape::Array(element, length), llvm, size, alignment, parts, depth: depth + 1 }))
    }

    fn structure(&mut self, id: Id, ids: &[Id]) -> Result<Ty> {
        let is_packed = self.annotations.has(id, Decoration::CPacked);
        let (mut members, mut size, mut alignment, mut parts, mut depth) = (Vec::new(), 0u64, 1, 1u64, 0);
        for &member in ids {
            let member = self.sized(member)?;
            self.charge(member.llvm.len())?;
            let own = if is_packed { 1 } else { member.alignment };
            let offset = size.next_multiple_of(own);
            (size, alignment) = (offset + member.size, alignment.max(own));
            (parts, depth) = (parts.saturating_add(member.parts), depth.max(member.depth + 1));
            members.push((member, offset));
        }
        let list = members.iter().map(|(member, _)| member.stored()).collect::<Vec<_>>().join(", ");
        let body = if is_packed { format!("<{{ {list} }}>") } else { format!("{{ {list} }}") };
        // Structs that are alike share a name, so that a logical copy between them is nothing at all.
        let llvm = self.struct_names.entry(body).or_insert_with_key(|body| {
            let _ = writeln!(self.text, "%struct.{id} = type {body}");
            format!("%struct.{id}")
        });
        let (shape, llvm) = (Shape::Struct { members, is_packed }, llvm.clone());
        Ok(Rc::new(Type { shape, llvm, size: size.next_multiple_of(alignment), alignment, parts, depth }))
    }
}

fn image(instruction: &Instruction<'_>) -> Result<Image> {
    let [_, _, depth, arrayed, multisampled] = instruction.words()?;
    let (name, sides) = match (instruction.choice(1, Dim::from_u32)?, depth, arrayed, multisampled) {
        (Dim::Dim1D, 0, 0, 0) => ("image1d", 1),
        (Dim::Dim1D, 0, 1, 0) => ("image1d_array", 1),
        (Dim::DimBuffer, 0, 0, 0) => ("image1d_buffer", 1),
        (Dim::Dim2D, 0, 0, 0) => ("image2d", 2),
        (Dim::Dim2D, 0, 1, 0) => ("image2d_array", 2),
        (Dim::Dim2D, 1, 0, 0) => ("image2d_depth", 2),
        (Dim::Dim2D, 1, 1, 0) => ("image2d_array_depth", 2),
        (Dim::Dim3D, 0, 0, 0) => ("image3d", 3),
        _ => refuse!("the device has no such image"),
    };
    let access = instruction.choice(7, AccessQualifier::from_u32)?;
    Ok(Image { name, sides, is_array: arrayed == 1, is_depth: depth == 1, access })
}
