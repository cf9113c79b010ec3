//! The constructors of [`Command`]. They make the specification's checks, so that no later step has to.

mod buffer;
mod bus;
mod external;
mod file;
mod gl;
mod launch;
mod map;
mod pointer;
mod rectangle;
mod streams;
mod variable;

pub use buffer::{Side, Span};
pub use rectangle::Rectangle;

use super::Command;
use super::cl::*;
use super::queue::Order;

impl Command {
    /// With `after_all`, it waits for every earlier command of its queue.
    pub fn marker(after_all: bool) -> Self {
        Self::ordering(CL_COMMAND_MARKER, Order { after_all, before_all: false })
    }

    pub fn barrier(after_all: bool) -> Self {
        Self::ordering(CL_COMMAND_BARRIER, Order { after_all, before_all: true })
    }

    fn ordering(kind: cl_command_type, order: Order) -> Self {
        let mut command = Self::empty(kind);
        command.order = order;
        command
    }
}
