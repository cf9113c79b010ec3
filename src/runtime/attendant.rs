//! Launches that the host has to attend: it sets something up, waits for the kernel, and reads what that has left.

use super::context::Reporter;
use super::printf::Printer;
use super::sanitizer::{Plan, Workspace};
use super::{Device, Result};
use crate::backend::Launch;
use std::sync::Arc;

#[derive(Clone)]
pub struct Attended {
    pub launch: Launch,
    pub prints: bool,
    pub checks: Option<Arc<Plan>>,
}

/// What a queue keeps for such launches.
#[derive(Default)]
pub struct Attendant {
    printer: Printer,
    workspace: Workspace,
}

impl Attendant {
    /// `run` carries the launch out to its end.
    pub fn around<T>(
        &self,
        device: &Device,
        reporter: &Reporter,
        Attended { launch, prints, checks }: Attended,
        run: impl FnOnce(Launch) -> Result<T>,
    ) -> Result<T> {
        let run = |launch| if prints { self.printer.around(device, reporter, launch, run) } else { run(launch) };
        match checks {
            Some(plan) => self.workspace.around(device, reporter, &plan, launch, run),
            None => run(launch),
        }
    }
}
