//! Tells the application of commands that fail after their call has returned.
//!
//! Few programs ask an event for its status, and many take no event. So the context's callback is told, and the
//! queue's next blocking call fails, lest stale bytes pass for a result.

use super::Scheduler;
use crate::runtime::cl::*;
use crate::runtime::event::Cause;
use crate::runtime::handle::Object;
use crate::runtime::{Error, Event, Result};
use std::sync::{Arc, Weak};

const SHORTAGES: [cl_int; 3] = [CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY, CL_MEM_OBJECT_ALLOCATION_FAILURE];

/// The failures that no blocking call has returned yet.
#[derive(Default)]
pub struct Failures {
    /// Of the device, or for want of memory.
    shortage: Option<Error>,
    others: Vec<Failure>,
}

/// The failure of some commands in a row. It no longer counts once the application has seen its cause in any event.
struct Failure {
    error: Error,
    cause: Cause,
    /// That of the last of them.
    event: Weak<Event>,
}

/// The kinds of call that wait.
#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    /// A blocking transfer or map, whose bytes the application is about to use.
    ForBytes,
    /// `clFinish` or `clWaitForEvents`, after which an application that holds a command's event may ask that.
    ForCommands,
}

impl Scheduler {
    /// Call this before the event ends. A command that only orders others leaves nothing undone.
    pub(super) fn note_failure(
        &self,
        error: &Error,
        event: Option<&Arc<Event>>,
        waits: &[Arc<Event>],
        has_effect: bool,
    ) {
        log::warn!("a command failed: {error}");
        let cause = waits.iter().find_map(|event| event.cause()).unwrap_or_default();
        event.inspect(|event| event.set_cause(cause.clone()));
        let (event, mut state) = (event.map(Arc::downgrade).unwrap_or_default(), self.state.lock());
        let Failures { shortage, others } = &mut state.failures;
        let is_news = if SHORTAGES.contains(&error.code) {
            shortage.replace(error.clone()).is_none_or(|earlier| earlier.why != error.why)
        } else if has_effect && error.code != CL_CONTEXT_TERMINATED_KHR {
            let earlier = others.pop_if(|last| last.cause == cause);
            others.push(Failure { error: error.clone(), cause, event });
            earlier.is_none()
        } else {
            false
        };
        drop(state);
        if is_news {
            self.reporter.report(format!("a command failed: {error}"));
        }
    }

    /// Fails once for all the failures so far.
    pub fn take_failure(&self, wait: Wait) -> Result<()> {
        // An event may not be dropped under the lock.
        let Failures { shortage, mut others } = std::mem::take(&mut self.state.lock().failures);
        others.retain(|failure| !failure.cause.is_seen());
        let is_held = |event: &Weak<Event>| event.upgrade().is_some_and(|event| event.handle().references() > 0);
        let untold = others.iter().find(|failure| wait == Wait::ForBytes || !is_held(&failure.event));
        if let Some(error) = shortage.as_ref().or(untold.map(|failure| &failure.error)) {
            return Err(error!(error.code, "an earlier command failed: {}", error.why));
        } else if !others.is_empty() {
            self.state.lock().failures.others.splice(..0, others);
        }
        Ok(())
    }
}
