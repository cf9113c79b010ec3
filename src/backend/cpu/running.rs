//! Keeps the names of the running kernels in a file that `ferricl run` has made, and reads if the program crashes. The
//! file is mapped, so this takes no system call, and the driver needs no signal handler.

use crate::files;
use crate::settings::SETTINGS;
use std::os::fd::AsRawFd;
use std::ptr::null_mut;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Acquire, Ordering::Relaxed, Ordering::Release};

/// A kernel's name, cut short or filled up with zeros.
#[derive(Clone, Copy)]
pub struct Name([u64; 15]);

/// The name stays when the kernel has ended.
#[repr(C)]
struct Slot {
    is_running: AtomicU64,
    name: [AtomicU64; 15],
}

type Slots = [Slot; 64];

static SLOTS: LazyLock<Option<&Slots>> = LazyLock::new(|| {
    let file = files::open_private(SETTINGS.running.as_ref().filter(|path| path.exists())?).ok()?;
    (file.metadata().ok()?.len() == size_of::<Slots>() as u64).then_some(())?;
    let rights = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the file is large enough, any bytes are valid slots, and the mapping is never undone.
    unsafe {
        let address = libc::mmap(null_mut(), size_of::<Slots>(), rights, libc::MAP_SHARED, file.as_raw_fd(), 0);
        (address != libc::MAP_FAILED).then(|| &*address.cast())
    }
});

impl Name {
    pub fn new(name: &str) -> Self {
        let mut words = [0; _];
        bytemuck::bytes_of_mut(&mut words).iter_mut().zip(name.bytes()).for_each(|(to, from)| *to = from);
        Self(words)
    }
}

/// Until it is dropped.
pub struct Running(&'static Slot);

impl Running {
    pub fn begin(name: &Name) -> Option<Self> {
        let slot = (*SLOTS)?.iter().find(|slot| slot.is_running.swap(1, Acquire) == 0)?;
        slot.name.iter().zip(name.0).for_each(|(to, from)| to.store(from, Relaxed));
        Some(Self(slot))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.is_running.store(0, Release);
    }
}
