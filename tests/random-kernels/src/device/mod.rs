//! Runs programs on a device, in worker processes, so that a crash, a hang or a lost GPU costs only one result.
//!
//! A worker knows nothing of trees or of expected results. It gets a [`Job`], and answers with what the device did.

mod client;
mod execute;
mod worker;

pub use worker::{Workers, serve};

use crate::tree::Schedule;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The features that are not part of the language, by the names that they have beside those that are.
pub const SVM: &str = "SVM";
pub const SPIRV: &str = "SPIR-V";
pub const NON_UNIFORM_GROUPS: &str = "non-uniform work-groups";

#[derive(Clone, Serialize, Deserialize)]
pub struct DeviceInfo {
    pub name: String,
    pub is_gpu: bool,
    /// Its extensions, and the optional features that it has.
    pub features: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Code {
    Source(String),
    Spirv(Vec<u8>),
}

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub code: Code,
    pub options: String,
    pub kernel: String,
    /// The allocation whose address the build must define as `ADDRESS`.
    pub address_literal: Option<usize>,
    pub uses_sub_groups: bool,
    pub schedule: Schedule,
}

/// What one launch did.
#[derive(Serialize, Deserialize)]
pub struct Observation {
    /// This is 1 if the kernel cannot tell.
    pub sub_group_size: usize,
    /// The contents of each allocation afterwards.
    pub memory: Vec<Vec<u8>>,
}
