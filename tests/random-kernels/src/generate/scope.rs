//! What a statement may use, and where it may jump.

use crate::tree::{Atomic, Expr, Space};

/// The length of each array in [`Scope::arrays`].
pub const ARRAY_WORDS: usize = 8;

/// Every place here holds a specified value between statements, except for the sinks.
#[derive(Clone, Default)]
pub struct Scope {
    /// Private integers that end up in the function's result. The first is a `uint` and the second a `ulong`.
    pub numbers: Vec<Expr>,
    /// Integers that may only be read.
    pub inputs: Vec<Expr>,
    /// `uint`s that may only be read, and that the whole group agrees on. The first never changes.
    pub uniforms: Vec<Expr>,
    /// The one of the uniforms that may be assigned, where the flow is uniform.
    pub same: Option<Expr>,
    /// The one of the uniforms that is zero in every launch.
    pub zero: Option<Expr>,
    /// Places of vectors that only this work-item touches.
    pub vectors: Vec<Expr>,
    /// Arrays of `uint`, or pointers to them, that only this work-item touches. They are aligned to 16 bytes.
    pub arrays: Vec<Expr>,
    /// Places of `Pair`s and `Parts` that only this work-item touches.
    pub records: Vec<Expr>,
    /// Integers in local or global memory that only this work-item touches.
    pub owned: Vec<Expr>,
    /// Owned places, of which the first may be the same as either of the others.
    pub aliases: Option<[Expr; 3]>,
    /// `uint`s that may hold anything. Only unspecified expressions read them.
    pub sinks: Vec<Expr>,
    /// Global `uint`s that all work-items update, each with its one operation. Nothing reads them.
    pub counters: Vec<(Atomic, Expr)>,
    pub input: Option<Input>,
    /// This is there as long as all work-items of the group are sure to come to the next statement in uniform flow.
    pub group: Option<Group>,

    /// Whether the whole group takes the same path here, so that all branches must be on uniforms.
    pub is_uniform: bool,
    /// How many more levels of blocks may be nested.
    pub depth: usize,
    pub jumps: Jumps,
}

#[derive(Clone, Default)]
pub struct Jumps {
    pub is_in_loop: bool,
    pub may_return: bool,
    /// The labels that follow the enclosing blocks.
    pub exits: Vec<usize>,
}

/// The buffer that nothing writes.
#[derive(Clone)]
pub struct Input {
    /// It has four words for each work-item, and [`Input::SPARE_WORDS`] more.
    pub words: Expr,
    /// The linear global id, and the count of work-items.
    pub id: Expr,
    pub items: Expr,
}

impl Input {
    pub const SPARE_WORDS: usize = 1024;
}

#[derive(Clone)]
pub struct Group {
    /// The linear local id, and the count of work-items.
    pub me: Expr,
    pub size: Expr,
    pub rows: Vec<Row>,
    /// `uint`s that the group shares. A pattern that uses one sets it first, and ends with a barrier.
    pub cells: Vec<Expr>,
}

/// A `uint` for each work-item of the group. Only its owner touches one, except between the barriers of a pattern.
#[derive(Clone)]
pub struct Row {
    pub pointer: Expr,
    /// The index of the group's first word, unless it is zero.
    pub start: Option<Expr>,
    /// The space that a barrier must fence, which a generic pointer does not tell.
    pub space: Space,
}

impl Row {
    pub fn at(&self, item: impl Into<Expr>) -> Expr {
        match &self.start {
            Some(start) => self.pointer.at(start + item),
            None => self.pointer.at(item),
        }
    }
}
