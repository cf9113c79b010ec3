//! Streams and events.

use crate::{Table, device};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

const NOT_READY: i32 = 600;
/// Long enough that a caller who fails to wait reads stale data.
const LATENCY: Duration = Duration::from_micros(300);

/// When an operation ended.
pub type Done = Arc<OnceLock<Instant>>;
type Operation = Box<dyn FnOnce() + Send>;

pub struct Stream {
    pub device: i32,
    /// The way to the stream's thread, and the last operation sent there.
    queue: Mutex<(Sender<(Operation, Done)>, Done)>,
}

struct Event {
    device: i32,
    is_timed: bool,
    recorded: Mutex<Option<Done>>,
}

static STREAMS: Table<Stream> = Table::new();
static EVENTS: Table<Event> = Table::new();

impl Stream {
    pub fn push(&self, operation: impl FnOnce() + Send + 'static) -> Done {
        let mut queue = self.queue.lock();
        queue.1 = Done::default();
        queue.0.send((Box::new(operation), queue.1.clone())).unwrap();
        queue.1.clone()
    }

    fn last(&self) -> Done {
        self.queue.lock().1.clone()
    }
}

impl Event {
    fn last(&self) -> Done {
        self.recorded.lock().clone().unwrap_or_else(|| crate::broken("the event was never recorded"))
    }
}

/// While this is set, a kernel holds up the hardware queue that the streams of normal priority share.
static IS_PAUSED: AtomicBool = AtomicBool::new(false);
static RECORDS: AtomicUsize = AtomicUsize::new(0);

#[unsafe(no_mangle)]
extern "C" fn stand_in_pause(is_paused: bool) {
    IS_PAUSED.store(is_paused, SeqCst);
}

/// How often an event has been recorded.
#[unsafe(no_mangle)]
extern "C" fn stand_in_records() -> usize {
    RECORDS.load(SeqCst)
}

/// The driver asks in a loop, and a test fails each call in turn, so they have to be few.
fn not_ready() -> i32 {
    std::thread::sleep(LATENCY);
    NOT_READY
}

/// A stream of the current device. The null stream, which would hold up all others, is not one.
pub fn own(handle: usize) -> Arc<Stream> {
    let stream = STREAMS.get(handle);
    rule!(stream.device == device::current(), "the stream's device is not current");
    stream
}

/// Waits for every stream of the chosen devices.
pub fn drain(is_chosen: impl Fn(i32) -> bool) {
    rule!(!IS_PAUSED.load(SeqCst), "this would wait for a paused device");
    let streams: Vec<_> = STREAMS.0.lock().values().cloned().collect();
    for stream in streams.iter().filter(|stream| is_chosen(stream.device)) {
        stream.last().wait();
    }
}

pub fn destroy_all() {
    drain(|_| true);
    STREAMS.0.lock().clear();
    EVENTS.0.lock().clear();
}

exports! {
    #[Allocates] fn hipStreamCreateWithPriority(handle: &mut usize, flags: u32, priority: i32) {
        rule!(flags == 1, "a blocking stream waits for the application's null stream");
        crate::exit::start_late_part();
        let (sender, operations) = channel::<(Operation, Done)>();
        std::thread::spawn(move || {
            for (operation, done) in operations {
                std::thread::sleep(LATENCY);
                while priority == 0 && IS_PAUSED.load(SeqCst) {
                    std::thread::sleep(LATENCY);
                }
                operation();
                done.get_or_init(Instant::now);
            }
        });
        let queue = Mutex::new((sender, Arc::new(Instant::now().into())));
        *handle = STREAMS.add(Stream { device: device::current(), queue });
    }
    #[Plain] fn hipStreamIsCapturing(stream: usize, status: &mut i32) {
        own(stream);
        *status = crate::thread_state::is_capturing().into();
    }
    #[Plain] fn hipStreamQuery(stream: usize) {
        if own(stream).last().get().is_none() {
            return not_ready();
        }
    }
    #[Allocates] fn hipStreamWaitEvent(stream: usize, event: usize, flags: u32) {
        rule!(flags == 0, "hipStreamWaitEvent takes no flags");
        let awaited = EVENTS.get(event).last();
        own(stream).push(move || _ = awaited.wait());
    }

    #[Allocates] fn hipEventCreateWithFlags(handle: &mut usize, flags: u32) {
        *handle = EVENTS.add(Event { device: device::current(), is_timed: flags & 2 == 0, recorded: Mutex::default() });
    }
    #[Plain] fn hipEventDestroy(event: usize) { EVENTS.remove(event); }
    #[Allocates] fn hipEventRecord(event: usize, stream: usize) {
        let (event, stream) = (EVENTS.get(event), own(stream));
        rule!(event.device == stream.device, "an event records only on a stream of its own device");
        RECORDS.fetch_add(1, SeqCst);
        *event.recorded.lock() = Some(stream.push(|| ()));
    }
    #[Plain] fn hipEventQuery(event: usize) {
        if EVENTS.get(event).last().get().is_none() {
            return not_ready();
        }
    }
    #[Plain] fn hipEventElapsedTime(milliseconds: &mut f32, start: usize, end: usize) {
        let (start, end) = (EVENTS.get(start), EVENTS.get(end));
        rule!(start.is_timed && end.is_timed && start.device == end.device, "the events cannot be compared");
        let time = |event: &Event| event.last().get().copied();
        let (start, end) = time(&start).zip(time(&end)).unwrap_or_else(|| crate::broken("an event has not passed"));
        *milliseconds = 1e3 * ((end - start).as_secs_f32() - (start - end).as_secs_f32());
    }
}
