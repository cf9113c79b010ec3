//! A surface's marker. It is on the host, so a queue that waits for it occupies nothing on a GPU.

use crate::runtime::Event;
use crate::runtime::cl::*;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Marker(Mutex<State>);

#[derive(Default)]
struct State {
    value: u32,
    /// The process of the last window has ended without releasing it, so no signal will come.
    is_abandoned: bool,
    /// Each event completes when the marker reaches its value.
    waiters: BTreeMap<u32, Vec<Arc<Event>>>,
}

impl Marker {
    pub fn signal(&self, value: u32) {
        self.change(|state| state.value = value);
    }

    pub fn set_abandoned(&self, is_abandoned: bool) {
        self.change(|state| state.is_abandoned = is_abandoned);
    }

    /// Completes `event` as soon as the marker is at least `value`.
    pub fn complete_at(&self, value: u32, event: Arc<Event>) {
        self.change(|state| state.waiters.entry(value).or_default().push(event));
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.0.lock();
        change(&mut state);
        let value = state.value;
        let last = if state.is_abandoned { u32::MAX } else { value };
        let due: Vec<_> = state.waiters.extract_if(..=last, |_, _| true).collect();
        drop(state);
        for (awaited, events) in due {
            let status = if awaited <= value { CL_COMPLETE } else { CL_OUT_OF_RESOURCES };
            events.iter().for_each(|event| _ = event.end(status));
        }
    }
}
