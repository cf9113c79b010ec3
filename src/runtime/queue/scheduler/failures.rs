//! Tells the application of commands that fail after their call has returned.
//!
//! Few programs ask an event for its status, and many take no event. So the context's callback is told, and the
//! queue's next blocking call fails, lest stale bytes pass for a result.

use super::Scheduler;
use crate::runtime::cl::*;
use crate::runtime::handle::Object;
use crate::runtime::{Error, Event, Result};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Weak};

const SHORTAGES: [cl_int; 3] = [CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY, CL_MEM_OBJECT_ALLOCATION_FAILURE];

/// The failures that no blocking call has returned yet.
#[derive(Default)]
pub struct Failures {
    /// Of the device, or for want of memory.
    shortage: Option<Error>,
    /// Any other, until the application sees it in the command's event. The key is the event's address, or 0.
    unseen: FxHashMap<usize, (Weak<Event>, Error)>,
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
    pub(super) fn note_failure(&self, error: &Error, event: Option<&Arc<Event>>, has_effect: bool) {
        log::warn!("a command failed: {error}");
        let failures = &mut self.state.lock().failures;
        let is_news = if SHORTAGES.contains(&error.code) {
            failures.shortage.replace(error.clone()).is_none_or(|earlier| earlier.why != error.why)
        } else if has_effect && error.code != CL_CONTEXT_TERMINATED_KHR {
            let (event, is_first) = (event.map(Arc::downgrade), failures.unseen.is_empty());
            let key = event.as_ref().map_or(0, |event| event.as_ptr().addr());
            failures.unseen.insert(key, (event.unwrap_or_default(), error.clone()));
            is_first
        } else {
            false
        };
        if is_news {
            self.reporter.report(format!("a command failed: {error}"));
        }
    }

    /// The application has seen that the command of this event failed.
    pub fn note_seen(&self, event: &Event) {
        self.state.lock().failures.unseen.remove(&std::ptr::from_ref(event).addr());
    }

    /// Fails once for all the failures so far.
    pub fn take_failure(&self, wait: Wait) -> Result<()> {
        let mut state = self.state.lock();
        if state.failures.shortage.is_none() && state.failures.unseen.is_empty() {
            return Ok(());
        }
        // An event may not be dropped under the lock.
        let Failures { shortage, unseen } = std::mem::take(&mut state.failures);
        drop(state);
        let is_held = |event: &Weak<Event>| event.upgrade().is_some_and(|event| event.handle().references() > 0);
        let untold = unseen.values().find(|(event, _)| wait == Wait::ForBytes || !is_held(event));
        if let Some(error) = shortage.as_ref().or(untold.map(|(_, error)| error)) {
            return Err(error!(error.code, "an earlier command failed: {}", error.why));
        }
        self.state.lock().failures.unseen.extend(unseen);
        Ok(())
    }
}
