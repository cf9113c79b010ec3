//! An OpenCL error code, with the reason for the log.

use super::cl::*;
use crate::backend::Fault;
use crate::heap::Exhausted;
use std::collections::TryReserveError;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{why} (error {code})")]
pub struct Error {
    pub code: cl_int,
    pub why: String,
}

impl Error {
    /// The same reason, where the specification has another code for it.
    pub fn with_code(self, code: cl_int) -> Self {
        Self { code, ..self }
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Builds an [`Error`] from a code and a formatted reason.
#[macro_export]
macro_rules! error {
    ($code:expr, $($why:tt)+) => {
        $crate::runtime::Error { code: $code, why: format!($($why)+) }
    };
}

/// Returns an [`Error`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            return Err($crate::error!($($error)+));
        }
    };
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        error!(CL_OUT_OF_RESOURCES, "{fault}")
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Fault::from(error).into()
    }
}

impl From<Exhausted> for Error {
    fn from(exhausted: Exhausted) -> Self {
        error!(CL_OUT_OF_HOST_MEMORY, "{exhausted}")
    }
}

impl From<TryReserveError> for Error {
    fn from(error: TryReserveError) -> Self {
        Exhausted::from(error).into()
    }
}
