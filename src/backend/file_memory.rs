//! Host memory that a descriptor stands for, and that other processes and drivers can therefore have too.

use super::{Address, Exported, Fault, HostMemory, Memory, Shareable, Within};
use crate::files;
use rustix::fs::{MemfdFlags, SealFlags, SeekFrom};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;

/// A shared mapping, which keeps its file open.
pub struct FileMapping {
    address: Address,
    size: usize,
}

impl FileMapping {
    pub fn new(file: BorrowedFd<'_>, size: usize, is_writable: bool) -> io::Result<Self> {
        let protection = libc::PROT_READ | if is_writable { libc::PROT_WRITE } else { 0 };
        // SAFETY: a new mapping at an address of the system's choice aliases nothing of ours.
        match unsafe { libc::mmap(std::ptr::null_mut(), size, protection, libc::MAP_SHARED, file.as_raw_fd(), 0) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            address => Ok(Self { address: address as Address, size }),
        }
    }
}

impl Memory for FileMapping {
    fn address(&self) -> Address {
        self.address
    }
}

impl Drop for FileMapping {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and no command uses it any more.
        unsafe { libc::munmap(self.address as *mut libc::c_void, self.size) };
    }
}

pub fn size_of_file(file: BorrowedFd<'_>) -> io::Result<usize> {
    // Older kernels tell a dma-buf's size only by seeking.
    Ok(match rustix::fs::fstat(file)?.st_size {
        0 => rustix::fs::seek(file, SeekFrom::End(0))? as usize,
        size => size as usize,
    })
}

/// As [`Device::import`](super::Device::import).
pub fn import(file: BorrowedFd<'_>, kind: Exported, bytes: usize) -> Result<Box<dyn Memory>, Fault> {
    let start = if kind == Exported::Opaque { start_in_opaque(file)? } else { 0 };
    let mapping = FileMapping::new(file, start + bytes, true)?;
    match size_of_file(file)?.saturating_sub(start) {
        whole if whole < bytes => Err(Fault::Failed(format!("it has {whole} bytes, not {bytes}"))),
        _ => Ok(Box::new(Within { address: mapping.address + start as Address, _owner: mapping })),
    }
}

/// Mesa's software Vulkan driver starts its file with the file's size and the contents' offset, and repeats that offset
/// just before the contents. Any other file is all contents.
fn start_in_opaque(file: BorrowedFd<'_>) -> io::Result<usize> {
    let (size, file) = (size_of_file(file)? as u64, File::from(file.try_clone_to_owned()?));
    let word_at = |offset| {
        let mut word = [0; 8];
        file.read_exact_at(&mut word, offset).ok().map(|()| u64::from_ne_bytes(word))
    };
    let is_start = |&start: &u64| (32..size).contains(&start) && word_at(start - 8) == Some(start);
    Ok(word_at(8).filter(|_| word_at(0) == Some(size)).filter(is_start).unwrap_or(0) as usize)
}

/// Whole pages of a file in memory. It cannot shrink, so no process can take pages from under another.
pub struct SharedPages {
    file: OwnedFd,
    mapping: FileMapping,
}

impl SharedPages {
    pub fn new(bytes: usize) -> io::Result<Self> {
        let size = bytes.next_multiple_of(HostMemory::PAGE);
        let file = rustix::fs::memfd_create("ferricl-surface", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
        files::growing(|| Ok(rustix::fs::ftruncate(&file, size as u64)?))?;
        rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::SEAL)?;
        Ok(Self { mapping: FileMapping::new(file.as_fd(), size, true)?, file })
    }
}

impl Memory for SharedPages {
    fn address(&self) -> Address {
        self.mapping.address
    }
}

impl Shareable for SharedPages {
    fn descriptor(&self) -> Result<OwnedFd, Fault> {
        Ok(self.file.try_clone()?)
    }

    fn dma_buf(&self) -> Result<OwnedFd, Fault> {
        const UDMABUF_CREATE: libc::Ioctl = 0x4018_7542;
        const CLOSE_ON_EXEC: u32 = 1;
        #[repr(C)]
        struct Request {
            file: i32,
            flags: u32,
            range: [u64; 2],
        }
        let maker = File::options().read(true).write(true).open("/dev/udmabuf");
        let maker = maker.map_err(|error| Fault::Failed(format!("/dev/udmabuf: {error}")))?;
        let request =
            Request { file: self.file.as_raw_fd(), flags: CLOSE_ON_EXEC, range: [0, self.mapping.size as u64] };
        // SAFETY: the request has the kernel's layout, and a descriptor that the call returns has no other owner.
        unsafe {
            match libc::ioctl(maker.as_raw_fd(), UDMABUF_CREATE, &request) {
                -1 => Err(io::Error::last_os_error().into()),
                descriptor => Ok(OwnedFd::from_raw_fd(descriptor)),
            }
        }
    }
}

/// Tells a dma-buf's exporter that the host begins or ends reading and writing it. Fails for any other descriptor.
pub fn set_host_access(dma_buf: BorrowedFd<'_>, has_access: bool) -> io::Result<()> {
    const DMA_BUF_IOCTL_SYNC: libc::Ioctl = 0x4008_6200;
    const READ_AND_WRITE: u64 = 3;
    const END: u64 = 4;
    let flags = READ_AND_WRITE | if has_access { 0 } else { END };
    // SAFETY: the call only reads the flags.
    while unsafe { libc::ioctl(dma_buf.as_raw_fd(), DMA_BUF_IOCTL_SYNC, &flags) } == -1 {
        let error = io::Error::last_os_error();
        if !matches!(error.kind(), io::ErrorKind::Interrupted | io::ErrorKind::WouldBlock) {
            return Err(error);
        }
    }
    Ok(())
}
