//! One row of a target's table.

use super::Job;
use crate::compiler::llvm::{Editor, Module};

/// A failure is a build log.
type Outcome = Result<(), String>;

#[derive(Clone, Copy)]
pub struct Pass {
    /// Rows of one name do the same.
    pub name: &'static str,
    pub is_optional: bool,
    pub(super) is_verified: bool,
    condition: Option<fn(&Editor<'_>, &Job) -> bool>,
    action: Action,
}

#[derive(Clone, Copy)]
enum Action {
    Edit(fn(&Editor<'_>)),
    EditWithJob(fn(&Editor<'_>, &mut Job) -> Outcome),
    Whole(fn(&mut Module<'_>, &mut Job) -> Outcome),
    Llvm(&'static str),
}

impl Pass {
    const fn new(name: &'static str, action: Action) -> Self {
        Self { name, is_optional: false, is_verified: false, condition: None, action }
    }

    /// A pass that needs nothing but the IR, and cannot fail.
    pub const fn edit(name: &'static str, edit: fn(&Editor<'_>)) -> Self {
        Self::new(name, Action::Edit(edit))
    }

    pub const fn with_job(name: &'static str, edit: fn(&Editor<'_>, &mut Job) -> Outcome) -> Self {
        Self::new(name, Action::EditWithJob(edit))
    }

    /// A pass that links into the module or rebuilds it.
    pub const fn whole(name: &'static str, run: fn(&mut Module<'_>, &mut Job) -> Outcome) -> Self {
        Self::new(name, Action::Whole(run))
    }

    /// LLVM's own passes, written as for `opt -passes`.
    pub const fn llvm(name: &'static str, pipeline: &'static str) -> Self {
        Self::new(name, Action::Llvm(pipeline))
    }

    /// The code is right without it, whichever other optional passes run. So `FERRICL_PASSES` may leave it out.
    pub const fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// The verifier always runs after it, since it builds so much that a fault might crash LLVM in a user's process.
    pub const fn verified(self) -> Self {
        Self { is_verified: true, ..self }
    }

    pub const fn when(self, condition: fn(&Editor<'_>, &Job) -> bool) -> Self {
        Self { condition: Some(condition), ..self }
    }

    /// An optional pass that `-cl-opt-disable` turns off.
    pub const fn optimising(self) -> Self {
        self.optional().when(|_, job| job.is_optimised())
    }

    pub(super) fn applies(&self, module: &mut Module<'_>, job: &Job) -> bool {
        self.condition.is_none_or(|condition| module.edit(|module| condition(module, job)))
    }

    pub(super) fn run(&self, module: &mut Module<'_>, job: &mut Job) -> Outcome {
        match self.action {
            Action::Edit(edit) => module.edit(edit),
            Action::EditWithJob(edit) => module.edit(|module| edit(module, job))?,
            Action::Whole(run) => run(module, job)?,
            Action::Llvm(pipeline) => job.machine.run(module, pipeline)?,
        }
        Ok(())
    }
}
