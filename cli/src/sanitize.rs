//! `ferricl run --sanitize`.

use crate::checks::Checks;
use crate::json_log::JsonLog;
use anyhow::{Result, anyhow};
use std::path::Path;
use std::process::Command;

pub const SETTING: &str = "FERRICL_SANITIZE";

pub struct Sanitizer(JsonLog);

impl Sanitizer {
    /// `None` unless it is asked for, by the command or by the environment.
    pub fn begin(program: &mut Command, checks: Option<&str>, report: Option<&Path>) -> Result<Option<Self>> {
        let inherited = std::env::var(SETTING).ok().filter(|list| !list.is_empty());
        let Some(list) = checks.or(inherited.as_deref()).or(report.map(|_| "default")) else { return Ok(None) };
        program.env(SETTING, list);
        let checks = Checks::parse(list).map_err(|why| anyhow!(why))?;
        checks.map(|_| JsonLog::begin(program, "FERRICL_SANITIZE_REPORT", report).map(Self)).transpose()
    }

    /// How many places it has found a mistake at.
    pub fn errors(self) -> usize {
        self.0.values().filter(|report| report["is_error"] == true).count()
    }
}
