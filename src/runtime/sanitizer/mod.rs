//! The host's half of the sanitizer. It tells each launch what its pointers may reach, waits for the kernel, and reports
//! what that has found. [`sites`](crate::compiler::sites) has what the two share.

mod findings;
mod host;
mod observer;
mod plan;
mod quarantine;
mod report;
mod workspace;
mod written;

pub(super) use plan::Plan;
pub(super) use quarantine::{Quarantine, gap_after_allocation};
pub use report::start;
pub(super) use workspace::Workspace;
pub(super) use written::{Written, note_writes};

use crate::settings::{Checks, SETTINGS};

#[inline]
fn checks() -> Option<Checks> {
    SETTINGS.compiler.checks
}
