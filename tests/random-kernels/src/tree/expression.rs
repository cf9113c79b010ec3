//! Expressions, and the functions that build them with the right types.
//!
//! An expression has no side effect, so the order of evaluation never matters. No conversion is implicit. As in C,
//! some expressions are *places*, which can be assigned to.

use super::{Scalar, Space, Type, Variable};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub ty: Type,
    pub operator: Operator,
    pub operands: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operator {
    /// The bits of a scalar.
    Literal(u64),
    /// The address of an SVM allocation, which the host defines as a macro.
    AddressLiteral(usize),
    Variable(Rc<Variable>),
    /// A work-item function, and the dimension if it takes one.
    Query(Query, Option<usize>),
    /// An element of an array or a vector, or one that a pointer reaches.
    Index,
    Field {
        name: &'static str,
        offset: usize,
    },
    /// The place of `vloadn` and `vstoren`, at a pointer to scalars.
    Unaligned,
    /// `table[index & (length - 1)]`. Only here may an index be unspecified.
    Lookup,
    AddressOf,
    /// The same pointer, with `volatile` added.
    Volatile,
    Convert,
    ConvertSaturated,
    Reinterpret,
    /// A vector that is made of scalars.
    Compose,
    Swizzle(Vec<usize>),
    /// An operator on vectors, or on scalars that C would not promote.
    Binary(Binary),
    Compare(Comparison),
    LogicalAnd,
    LogicalOr,
    Conditional,
    Builtin(Builtin),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Query {
    GlobalId,
    GlobalOffset,
    GlobalSize,
    GlobalLinearId,
    LocalId,
    LocalSize,
    LocalLinearId,
    GroupId,
    NumGroups,
    SubGroupId,
    SubGroupLocalId,
    SubGroupSize,
    NumSubGroups,
}

impl Query {
    pub fn is_about_sub_groups(self) -> bool {
        matches!(self, Self::SubGroupId | Self::SubGroupLocalId | Self::SubGroupSize | Self::NumSubGroups)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
}

/// Each is spelled as its name in snake case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builtin {
    Abs,
    Clz,
    Ctz,
    Popcount,
    AbsDiff,
    AddSat,
    SubSat,
    Hadd,
    Rhadd,
    Min,
    Max,
    MulHi,
    Rotate,
    MadSat,
    Bitselect,
    Fabs,
    Floor,
    Rint,
    Fma,
}

impl Builtin {
    pub fn arity(self) -> usize {
        match self {
            Self::Abs | Self::Clz | Self::Ctz | Self::Popcount | Self::Fabs | Self::Floor | Self::Rint => 1,
            Self::MadSat | Self::Bitselect | Self::Fma => 3,
            _ => 2,
        }
    }
}

impl Expr {
    pub fn new(ty: impl Into<Type>, operator: Operator, operands: impl Into<Vec<Self>>) -> Self {
        Self { ty: ty.into(), operator, operands: operands.into() }
    }

    pub fn integer(ty: Scalar, value: i128) -> Self {
        Self::new(ty, Operator::Literal(ty.wrap(value)), [])
    }

    /// A work-item function, as a `uint`.
    pub fn query(query: Query, dimension: Option<usize>) -> Self {
        let ty = if query.is_about_sub_groups() { Scalar::UInt } else { Scalar::ULong };
        Self::new(ty, Operator::Query(query, dimension), []).to(Scalar::UInt)
    }

    pub fn builtin(builtin: Builtin, operands: Vec<Self>) -> Self {
        let ty = &operands[0].ty;
        let is_unsigned = matches!(builtin, Builtin::Abs | Builtin::AbsDiff);
        let ty = if is_unsigned { ty.with_scalar(ty.scalar().unsigned()) } else { ty.clone() };
        Self::new(ty, Operator::Builtin(builtin), operands)
    }

    pub fn to(&self, ty: impl Into<Type>) -> Self {
        let ty = ty.into();
        match (&self.operator, self.ty.clone(), ty) {
            (_, from, to) if from == to => self.clone(),
            (Operator::Literal(bits), Type::Scalar(from), Type::Scalar(to)) if !from.is_float() && !to.is_float() => {
                Self::integer(to, from.integer(*bits))
            }
            (.., to) => Self::new(to, Operator::Convert, [self.clone()]),
        }
    }

    pub fn reinterpret(&self, ty: impl Into<Type>) -> Self {
        Self::new(ty, Operator::Reinterpret, [self.clone()])
    }

    pub fn at(&self, index: impl Into<Self>) -> Self {
        let element = match &self.ty {
            Type::Pointer(_, element) | Type::Array(element, _) => Type::clone(element),
            vector => vector.scalar().into(),
        };
        Self::new(element, Operator::Index, [self.clone(), index.into()])
    }

    pub fn field(&self, name: &'static str) -> Self {
        let Type::Record(record) = self.ty else { panic!("{:?} has no fields", self.ty) };
        let fields = record.fields();
        let position = fields.iter().position(|field| field.0 == name).expect("the record has this field");
        let offset = if record.is_union() { 0 } else { fields[..position].iter().map(|field| field.1.size()).sum() };
        Self::new(fields[position].1.clone(), Operator::Field { name, offset }, [self.clone()])
    }

    /// The address space of a place.
    pub fn space(&self) -> Space {
        match (&self.operator, self.operands.first()) {
            (Operator::Variable(variable), _) => variable.space,
            (_, Some(Self { ty: Type::Pointer(space, _), .. })) => *space,
            (_, Some(outer)) => outer.space(),
            (_, None) => panic!("{self:?} is not a place"),
        }
    }

    pub fn address(&self) -> Self {
        Self::new(self.ty.clone().pointer(self.space()), Operator::AddressOf, [self.clone()])
    }

    /// A pointer of another type to this place.
    pub fn address_as(&self, ty: impl Into<Type>) -> Self {
        self.address().to(ty.into().pointer(self.space()))
    }

    /// The same place, reached through a pointer to `volatile`.
    pub fn volatile(&self) -> Self {
        let address = self.address();
        Self::new(address.ty.clone(), Operator::Volatile, [address]).at(0)
    }

    /// The vector that starts at this scalar place.
    pub fn unaligned(&self, lanes: usize) -> Self {
        Self::new(Type::Vector(self.ty.scalar(), lanes), Operator::Unaligned, [self.address()])
    }

    pub fn binary(&self, binary: Binary, other: impl Into<Self>) -> Self {
        Self::new(self.ty.clone(), Operator::Binary(binary), [self.clone(), other.into().to(self.ty.clone())])
    }

    pub fn compare(&self, comparison: Comparison, other: impl Into<Self>) -> Self {
        Self::new(Scalar::Int, Operator::Compare(comparison), [self.clone(), other.into().to(self.ty.clone())])
    }

    pub fn equals(&self, other: impl Into<Self>) -> Self {
        self.compare(Comparison::Equal, other)
    }

    pub fn less(&self, other: impl Into<Self>) -> Self {
        self.compare(Comparison::Less, other)
    }

    pub fn and(self, other: Self) -> Self {
        Self::new(Scalar::Int, Operator::LogicalAnd, [self, other])
    }

    pub fn or(self, other: Self) -> Self {
        Self::new(Scalar::Int, Operator::LogicalOr, [self, other])
    }

    /// `self ? then : otherwise`
    pub fn choose(&self, then: Self, otherwise: Self) -> Self {
        let ty = then.ty.clone();
        Self::new(ty.clone(), Operator::Conditional, [self.clone(), then, otherwise.to(ty)])
    }
}

/// A `uint` literal.
impl From<usize> for Expr {
    fn from(value: usize) -> Self {
        Self::integer(Scalar::UInt, value as i128)
    }
}

impl From<&Expr> for Expr {
    fn from(expression: &Expr) -> Self {
        expression.clone()
    }
}

impl From<&Rc<Variable>> for Expr {
    fn from(variable: &Rc<Variable>) -> Self {
        Self::new(variable.ty.clone(), Operator::Variable(variable.clone()), [])
    }
}

/// Rust's operators build the same ones of C. The right operand is converted to the type of the left.
macro_rules! operators {
    ($($name:ident $method:ident $binary:ident),*) => {$(
        impl<T: Into<Expr>> std::ops::$name<T> for Expr {
            type Output = Expr;
            fn $method(self, other: T) -> Expr {
                self.binary(Binary::$binary, other)
            }
        }

        impl<T: Into<Expr>> std::ops::$name<T> for &Expr {
            type Output = Expr;
            fn $method(self, other: T) -> Expr {
                self.binary(Binary::$binary, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem);
operators!(BitAnd bitand And, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr);
