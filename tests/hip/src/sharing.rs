//! Memory that a descriptor stands for. A file in memory takes the place of a dma-buf.

use crate::memory::{self, Owner};
use crate::{Table, device};
use std::fs::File;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, IntoRawFd};

const GRANULARITY: usize = 1 << 16;
const NOT_SUPPORTED: i32 = 801;

/// Physical memory, or external memory.
struct Pages {
    file: File,
    device: i32,
}

static PAGES: Table<Pages> = Table::new();

/// How many handles of either kind are live.
#[unsafe(no_mangle)]
extern "C" fn stand_in_shared_handles() -> usize {
    PAGES.0.lock().len()
}

fn can_map() -> bool {
    std::env::var("STAND_IN_NO_MAPPING").is_err()
}

pub fn new_file(bytes: usize) -> File {
    // SAFETY: the descriptor is a new one.
    let file = unsafe { File::from_raw_fd(libc::memfd_create(c"stand-in".as_ptr(), libc::MFD_CLOEXEC)) };
    file.set_len(bytes as u64).map(|()| file).unwrap()
}

pub fn map_file(file: &File, at: usize, bytes: usize) -> usize {
    let flags = libc::MAP_SHARED | if at == 0 { 0 } else { libc::MAP_FIXED };
    // SAFETY: whoever gives an address gives up its pages.
    unsafe { libc::mmap(at as _, bytes, libc::PROT_READ | libc::PROT_WRITE, flags, file.as_raw_fd(), 0) as usize }
}

/// HIP leaves the descriptor open.
fn import(descriptor: i32) -> Option<usize> {
    // SAFETY: the driver passes one that is open.
    let file = File::from(unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned().unwrap());
    file.metadata().unwrap().is_file().then(|| PAGES.add(Pages { file, device: device::current() }))
}

fn map(address: usize, bytes: usize, handle: usize) {
    let pages = PAGES.get(handle);
    rule!(bytes as u64 <= pages.file.metadata().unwrap().len(), "the mapping is larger than its memory");
    memory::adopt(pages.device, address, bytes, map_file(&pages.file, 0, bytes));
}

exports! {
    #[Plain] fn hipMemGetAllocationGranularity(unit: &mut usize, _kind: usize, _option: i32) { *unit = GRANULARITY; }
    #[Allocates] fn hipMemCreate(handle: &mut usize, bytes: usize, kind: &[i32; 4], flags: u64) {
        rule!(*kind == [1, 1, 1, device::current()] && flags == 0, "the memory is not the device's, or has no descriptor");
        rule!(bytes.is_multiple_of(GRANULARITY), "the size is not a multiple of the granularity");
        if bytes > device::memory_bytes() {
            return 2;
        }
        *handle = PAGES.add(Pages { file: new_file(bytes), device: device::current() });
    }
    #[Plain] fn hipMemExportToShareableHandle(descriptor: &mut i32, handle: usize, kind: i32, flags: u64) {
        rule!(kind == 1 && flags == 0, "the handle is not a descriptor");
        if device::version() < [6, 2] {
            return NOT_SUPPORTED;
        }
        *descriptor = PAGES.get(handle).file.try_clone().unwrap().into_raw_fd();
    }
    #[Plain] fn hipMemImportFromShareableHandle(handle: &mut usize, given: usize, _kind: i32) {
        // SAFETY: the earlier releases take a pointer.
        let descriptor = if device::version() < [7, 1] { unsafe { (given as *const i32).read_unaligned() } } else { given as i32 };
        *handle = import(descriptor).unwrap();
    }
    #[Plain] fn hipMemRelease(handle: usize) { PAGES.remove(handle); }
    #[Allocates] fn hipMemAddressReserve(address: &mut usize, bytes: usize, _alignment: usize, _wish: usize, _flags: u64) {
        *address = memory::map(0, bytes, libc::PROT_NONE);
    }
    #[Plain] fn hipMemAddressFree(address: usize, _bytes: usize) { rule!(address != 0, "no range was reserved"); }
    #[Allocates] fn hipMemMap(address: usize, bytes: usize, offset: usize, handle: usize, _flags: u64) {
        rule!(offset == 0 && bytes.is_multiple_of(GRANULARITY), "the mapping is not of whole memory");
        if can_map() { map(address, bytes, handle); }
    }
    #[Plain] fn hipMemUnmap(address: usize, _bytes: usize) {
        rule!(can_map(), "HIP crashes if it unmaps what it has failed to map");
        memory::free(address, Owner::Device(device::current()));
    }
    #[Allocates] fn hipMemSetAccess(_address: usize, _bytes: usize, first: &[i32; 3], count: usize) {
        rule!(first[0] == 1 && first[2] == 3, "the access is not a device's, for reading and writing");
        rule!(count == 1 + usize::from(device::are_peers(0, 1)), "a device that may use the mapping has no access to it");
        if !can_map() { return 1; }
    }

    #[Allocates] fn hipImportExternalMemory(handle: &mut usize, source: &[u64; 5]) {
        rule!(source[0] as u32 == 1 && source[3] > 0, "the handle is not a descriptor with a size");
        let Some(imported) = import(source[1] as i32) else { return 2 };
        *handle = imported;
    }
    #[Allocates] fn hipExternalMemoryGetMappedBuffer(address: &mut usize, handle: usize, range: &[usize; 2]) {
        rule!(range[0] == 0, "the range has an offset");
        *address = memory::map(0, range[1], libc::PROT_NONE);
        map(*address, range[1], handle);
    }
    #[Plain] fn hipDestroyExternalMemory(handle: usize) { PAGES.remove(handle); }
}
