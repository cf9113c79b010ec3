//! The typed tree of a program, which the generator writes, the printer spells and the interpreter runs.

mod expression;
mod schedule;
mod types;

pub use expression::{Binary, Builtin, Comparison, Expr, Operator, Query};
pub use schedule::{Allocation, Argument, Data, Launch, Location, NdRange, Schedule, Storage};
pub use types::{Record, Scalar, Space, Type};

use std::rc::Rc;

/// A program and all that the host does with it.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub program: Program,
    pub schedule: Schedule,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// The variables at program scope.
    pub variables: Vec<Rc<Variable>>,
    /// Each helper returns a `uint`, and calls only those before it.
    pub helpers: Vec<Function>,
    pub kernel: Function,
    /// Whether atomics are spelled as in OpenCL C 2.0, such as `atomic_fetch_add_explicit`, and not as `atomic_add`.
    pub has_explicit_atomics: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    pub name: String,
    pub is_noinline: bool,
    pub parameters: Vec<Rc<Variable>>,
    /// All are declared at the top, so that a `goto` never jumps over a declaration.
    pub variables: Vec<Rc<Variable>>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// A small number that no other variable of the program has.
    pub id: usize,
    pub name: String,
    pub ty: Type,
    pub space: Space,
    pub is_restrict: bool,
    pub points_to_const: bool,
    /// The first words of an array or a struct, whose other words are then zero. With none, the variable is unset.
    pub initial: Option<Vec<u32>>,
}

impl Variable {
    /// A private variable that is unset and has no qualifier.
    pub fn new(id: usize, name: &str, ty: impl Into<Type>) -> Self {
        let (name, ty) = (name.into(), ty.into());
        Self { id, name, ty, space: Space::Private, is_restrict: false, points_to_const: false, initial: None }
    }
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Assign {
        place: Expr,
        value: Expr,
    },
    /// An atomic update of a `uint`. If it has a result, it must be ordered with all other accesses to the place.
    Atomic {
        operation: Atomic,
        place: Expr,
        operand: Expr,
        result: Option<Expr>,
    },
    Call {
        helper: String,
        arguments: Vec<Expr>,
        result: Expr,
    },
    Barrier {
        level: Level,
        fences: Vec<Space>,
    },
    /// A work-group or sub-group function. `source` has the ids that a broadcast or a shuffle reads from.
    Collective {
        level: Level,
        operation: Collective,
        value: Expr,
        source: Vec<Expr>,
        result: Expr,
    },
    /// If the condition is unspecified, the arms may only assign and update, and all that they write is unspecified.
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    /// `for (counter = start; condition; counter = next) body`
    For {
        counter: Expr,
        start: Expr,
        condition: Expr,
        next: Expr,
        body: Block,
    },
    DoWhile {
        body: Block,
        condition: Expr,
    },
    /// The cases are numbered from zero, and the last is the default. They fall through, as in C.
    Switch {
        selector: Expr,
        cases: Vec<Block>,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    Label(usize),
    Goto(usize),
}

/// The work-items that a barrier or a collective function joins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    WorkGroup,
    SubGroup,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Atomic {
    Add,
    Sub,
    /// This ignores its operand.
    Inc,
    And,
    Or,
    Xor,
    Min,
    Max,
    Xchg,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Collective {
    Broadcast,
    Shuffle,
    Any,
    All,
    Reduce(Fold),
    ScanInclusive(Fold),
    ScanExclusive(Fold),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fold {
    Add,
    Min,
    Max,
}

impl Expr {
    /// Assigns a value to this place, after converting it.
    pub fn set(&self, value: impl Into<Self>) -> Statement {
        Statement::Assign { place: self.clone(), value: value.into().to(self.ty.clone()) }
    }

    /// An `if` on this condition that has no `else`.
    pub fn then(&self, block: impl Into<Block>) -> Statement {
        Statement::If { condition: self.clone(), then: block.into(), otherwise: Vec::new() }
    }
}

impl Statement {
    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::For { body, .. } | Self::DoWhile { body, .. } => vec![body],
            Self::Switch { cases, .. } => cases.iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    /// The places that the statement writes and the values that it reads, apart from those in its blocks.
    pub fn places_and_values_mut(&mut self) -> (Vec<&mut Expr>, Vec<&mut Expr>) {
        match self {
            Self::Assign { place, value } => (vec![place], vec![value]),
            Self::Atomic { place, operand, result, .. } => ([place].into_iter().chain(result).collect(), vec![operand]),
            Self::Call { arguments, result, .. } => (vec![result], arguments.iter_mut().collect()),
            Self::Collective { value, source, result, .. } => {
                (vec![result], [value].into_iter().chain(source).collect())
            }
            Self::If { condition, .. } | Self::DoWhile { condition, .. } => (Vec::new(), vec![condition]),
            Self::For { counter, start, condition, next, .. } => (vec![counter], vec![start, condition, next]),
            Self::Switch { selector, .. } => (Vec::new(), vec![selector]),
            Self::Return(value) => (Vec::new(), value.iter_mut().collect()),
            Self::Barrier { .. } | Self::Break | Self::Continue | Self::Label(_) | Self::Goto(_) => Default::default(),
        }
    }
}
