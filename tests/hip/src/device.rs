//! The two devices, and which one is current.

use std::cell::Cell;
use std::env::var;
use std::ffi::c_char;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

pub const LOCAL_BYTES: u32 = 1 << 16;

thread_local!(static CURRENT: Cell<i32> = const { Cell::new(0) });

/// Peer access is one-way.
static REACHES_OTHER: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];

pub fn current() -> i32 {
    CURRENT.get()
}

pub fn reaches(device: i32, owner: i32) -> bool {
    device == owner || REACHES_OTHER[device as usize].load(SeqCst)
}

pub fn memory_bytes() -> usize {
    var("STAND_IN_MEMORY").map_or(1024, |text| text.parse().unwrap()) << 20
}

pub fn has_large_bar() -> bool {
    var("STAND_IN_LARGE_BAR").is_ok()
}

pub fn has_managed_memory() -> bool {
    var("STAND_IN_MANAGED").is_ok()
}

static VERSION: LazyLock<i32> =
    LazyLock::new(|| var("STAND_IN_VERSION").map_or(70_051_831, |text| text.parse().unwrap()));

/// Major and minor.
pub fn version() -> [i32; 2] {
    [*VERSION / 10_000_000, *VERSION / 100_000 % 100]
}

/// As `hipDeviceReset` on each device.
#[unsafe(no_mangle)]
extern "C" fn stand_in_reset() {
    crate::stream::destroy_all();
    crate::memory::free_all();
}

pub fn target() -> String {
    var("STAND_IN_TARGET").unwrap_or("gfx942:sramecc+:xnack-".into())
}

pub fn are_peers(a: i32, b: i32) -> bool {
    a != b && var("STAND_IN_NO_PEERS").is_err()
}

fn put(text: &str, room: &mut [u8]) {
    room[..=text.len()].copy_from_slice(format!("{text}\0").as_bytes());
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorName(_status: i32) -> *const c_char {
    c"an injected failure".as_ptr()
}

exports! {
    #[Plain] fn hipRuntimeGetVersion(version: &mut i32) { *version = *VERSION; }
    #[Plain] fn hipInit(flags: u32) { rule!(flags == 0, "hipInit takes no flags"); }
    #[Plain] fn hipGetDeviceCount(count: &mut i32) { *count = 2; }
    #[Plain] fn hipGetDevice(device: &mut i32) { *device = current(); }
    #[Plain] fn hipSetDevice(device: i32) {
        rule!((0..2).contains(&device), "there is no device {device}");
        CURRENT.set(device);
    }
    #[Plain] fn hipDeviceGetName(name: &mut [u8; 9], _room: i32, _device: i32) { put("Stand-in", name); }
    #[Plain] fn hipDeviceGetUuid(uuid: &mut [u8; 16], device: i32) { *uuid = [device as u8 + 1; 16]; }
    #[Plain] fn hipDeviceTotalMem(bytes: &mut usize, _device: i32) { *bytes = memory_bytes(); }
    #[Plain] fn hipGetDevicePropertiesR0600(properties: &mut [u8; 1472], _device: i32) {
        put(&target(), &mut properties[1160..]);
    }
    #[Plain] fn hipDeviceGetAttribute(value: &mut u32, attribute: i32, device: i32) {
        *value = match attribute {
            0 | 65 | 68 | 69 => 0,
            9 | 15 => has_managed_memory().into(),
            16 => (version() >= [6, 2] && target().starts_with("gfx1103")).into(),
            10011 => has_large_bar().into(),
            5 | 19 => 1 << 21,
            26..=28 | 56 | 59 => 1024,
            63 | 87 => 64,
            67 => 1 + device as u32,
            74 | 10002 => LOCAL_BYTES,
            _ => crate::broken(&format!("attribute {attribute} is unknown")),
        };
    }
    #[Plain] fn hipDeviceCanAccessPeer(can: &mut i32, device: i32, peer: i32) { *can = are_peers(device, peer).into(); }
    #[Allocates] fn hipDeviceEnablePeerAccess(peer: i32, flags: u32) {
        rule!(flags == 0 && are_peers(current(), peer), "{peer} is no peer of the current device");
        if REACHES_OTHER[current() as usize].swap(true, SeqCst) {
            return 704;
        }
    }
}
