//! What all enqueuing calls share, and the commands that only order others.

use crate::prelude::*;
use driver::runtime::Submission;

/// So many take no memory to speak of.
const FEW_EVENTS: cl_uint = 1024;

/// The three parameters that end every enqueuing call.
#[derive(Clone, Copy)]
pub struct Waits(pub cl_uint, pub In<Raw<Event>>, pub Out<Raw<Event>>);

impl Waits {
    fn submission(self, blocking: cl_bool) -> Result<Submission> {
        if self.0 > FEW_EVENTS && !self.1.is_null() {
            heap::check_room((self.0 as usize).next_power_of_two() * size_of::<Arc<Event>>())?;
        }
        let waits = self.1.list(self.0, "event_wait_list").and_then(|list| list.iter().map(|raw| raw.get()).collect());
        let waits = waits.map_err(|error| error.with_code(CL_INVALID_EVENT_WAIT_LIST))?;
        Ok(Submission { waits, blocking: blocking != 0, wants_event: !self.2.is_null() })
    }

    /// Enqueues the command that `make` gives for the queue.
    pub fn enqueue(
        self,
        queue: Raw<Queue>,
        blocking: cl_bool,
        make: impl FnOnce(&Arc<Queue>) -> Result<Command>,
    ) -> Result<()> {
        self.submit(queue, blocking, |queue, how| queue.enqueue(make(queue)?, how))
    }

    /// The same for commands that enqueue themselves.
    pub fn submit(
        self,
        queue: Raw<Queue>,
        blocking: cl_bool,
        enqueue: impl FnOnce(&Arc<Queue>, Submission) -> Result<Option<Arc<Event>>>,
    ) -> Result<()> {
        let event = enqueue(&queue.get()?, self.submission(blocking)?)?;
        event.inspect(|event| self.2.set(Raw::give(event)));
        Ok(())
    }

    /// The same for maps, which give an address.
    pub fn map(
        self,
        queue: Raw<Queue>,
        blocking: cl_bool,
        map: impl FnOnce(&Arc<Queue>, Submission) -> Result<(u64, Option<Arc<Event>>)>,
    ) -> Result<usize> {
        let (address, event) = map(&queue.get()?, self.submission(blocking)?)?;
        event.inspect(|event| self.2.set(Raw::give(event)));
        Ok(address as usize)
    }
}

pub extern "C" fn clEnqueueMarkerWithWaitList(
    queue: Raw<Queue>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| Waits(n, waits, event).enqueue(queue, CL_FALSE, |_| Ok(Command::marker(n == 0))))
}

pub extern "C" fn clEnqueueBarrierWithWaitList(
    queue: Raw<Queue>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| Waits(n, waits, event).enqueue(queue, CL_FALSE, |_| Ok(Command::barrier(n == 0))))
}

pub extern "C" fn clEnqueueMarker(queue: Raw<Queue>, event: Out<Raw<Event>>) -> cl_int {
    guard(|| {
        let queue = queue.get()?;
        ensure!(!event.is_null(), CL_INVALID_VALUE, "event is null");
        let marker = queue.enqueue(Command::marker(true), Submission { wants_event: true, ..Submission::default() })?;
        marker.inspect(|marker| event.set(Raw::give(marker)));
        Ok(())
    })
}

pub extern "C" fn clEnqueueBarrier(queue: Raw<Queue>) -> cl_int {
    guard(|| queue.get()?.enqueue(Command::barrier(true), Submission::default()).map(drop))
}

pub extern "C" fn clEnqueueWaitForEvents(queue: Raw<Queue>, count: cl_uint, events: In<Raw<Event>>) -> cl_int {
    guard(|| {
        let (queue, waits) = (queue.get()?, crate::args::objects(events.non_empty(count, "event_list")?)?.into());
        queue.enqueue(Command::barrier(false), Submission { waits, ..Submission::default() }).map(drop)
    })
}
