//! Waits for descriptors that other processes and drivers make readable. One thread waits for all.

use crate::threads;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use rustix::buffer::spare_capacity;
use rustix::event::epoll::{self, CreateFlags, EventData, EventFlags};
use rustix::event::{PollFd, PollFlags, Timespec};
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

static WATCHER: Mutex<Option<Watcher>> = Mutex::new(None);

struct Watcher {
    epoll: Arc<OwnedFd>,
    watches: FxHashMap<u64, Watch>,
    next_key: u64,
}

struct Watch {
    /// Duplicates, since several watches may be for one descriptor.
    descriptors: Vec<OwnedFd>,
    then: Box<dyn FnOnce() + Send>,
}

/// Whether any of the descriptors can be read now, or has been hung up on.
pub fn is_readable(descriptors: &[BorrowedFd<'_>]) -> bool {
    let mut asked: Vec<_> = descriptors.iter().map(|descriptor| PollFd::new(descriptor, PollFlags::IN)).collect();
    rustix::io::retry_on_intr(|| rustix::event::poll(&mut asked, Some(&Timespec::default())))
        .is_ok_and(|ready| ready > 0)
}

/// Calls `then` once, as soon as that holds. It must not block.
pub fn when_readable(descriptors: &[BorrowedFd<'_>], then: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let descriptors = descriptors.iter().map(BorrowedFd::try_clone_to_owned).collect::<io::Result<_>>()?;
    // Declared before the lock is taken, so that it is not dropped under it.
    let watch = Watch { descriptors, then: Box::new(then) };
    let mut slot = WATCHER.lock();
    let watcher = match &mut *slot {
        Some(watcher) => watcher,
        empty => empty.insert(Watcher::start()?),
    };
    watcher.next_key += 1;
    let key = watcher.next_key;
    let add = |descriptor| epoll::add(&watcher.epoll, descriptor, EventData::new_u64(key), EventFlags::IN);
    watch.descriptors.iter().try_for_each(add).inspect_err(|_| watcher.forget(&watch))?;
    watcher.watches.insert(key, watch);
    Ok(())
}

impl Watcher {
    fn start() -> io::Result<Self> {
        let epoll = Arc::new(epoll::create(CreateFlags::CLOEXEC)?);
        let own = epoll.clone();
        threads::spawn("watch", move || serve(&own))?;
        Ok(Self { epoll, watches: FxHashMap::default(), next_key: 0 })
    }

    /// Closing a duplicate would not end its registration.
    fn forget(&self, watch: &Watch) {
        watch.descriptors.iter().for_each(|descriptor| _ = epoll::delete(&self.epoll, descriptor));
    }

    fn take(&mut self, key: u64) -> Option<Watch> {
        self.watches.remove(&key).inspect(|watch| self.forget(watch))
    }
}

fn serve(epoll: &OwnedFd) {
    let mut events = Vec::with_capacity(64);
    while rustix::io::retry_on_intr(|| epoll::wait(epoll, spare_capacity(&mut events), None)).is_ok() {
        for event in events.drain(..) {
            let due = WATCHER.lock().as_mut().and_then(|watcher| watcher.take(event.data.u64()));
            if let Some(Watch { descriptors, then }) = due {
                drop(descriptors);
                _ = catch_unwind(AssertUnwindSafe(then));
            }
        }
    }
    log::error!("no descriptor is waited for any more: the application has closed one of ours");
}
