//! The connection between a window and the process that owns its surface, and the window's side of it.
//!
//! The window's process sends a [`Request`]. The owner answers with a [`Grant`] and the memory's descriptor, or with the
//! reason for a refusal. From then on each message is a word: a value for the marker, or [`GOODBYE`].

use super::{BusAddress, REFUSED, station};
use crate::backend::{Exported, file_memory};
use crate::runtime::cl::*;
use crate::runtime::memory::storage::Storage;
use crate::runtime::{Context, Result, platform, watcher};
use bytemuck::{Pod, Zeroable};
use rustix::io::retry_on_intr;
use rustix::net::sockopt::{self, Timeout};
use rustix::net::{self, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendFlags};
use rustix::process::{self, PidfdFlags};
use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

/// Changes with the messages.
pub const VERSION: u64 = 1;
pub const GOODBYE: u64 = u64::MAX;

/// An owner that takes longer to answer or to listen has been stopped.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Request {
    pub version: u64,
    pub address: BusAddress,
    pub size: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Grant {
    /// The UUID of the GPU whose memory the surface is; zero for the host's.
    pub gpu: [u8; 16],
    pub size: u64,
}

/// Either end.
pub struct Peer {
    pub socket: OwnedFd,
    /// Its forked children may keep the socket open after it has ended. `None` where the kernel will not say.
    process: Option<OwnedFd>,
}

impl Peer {
    /// Fails unless the other end is a process of this user.
    pub fn new(socket: OwnedFd) -> io::Result<Self> {
        // The kernel gives the id 0 for a process of another namespace, which rustix's structure cannot hold.
        let (mut found, mut size) = (libc::ucred { pid: 0, uid: 0, gid: 0 }, size_of::<libc::ucred>() as u32);
        let raw = std::os::fd::AsRawFd::as_raw_fd(&socket);
        // SAFETY: the structure has that size.
        if unsafe { libc::getsockopt(raw, libc::SOL_SOCKET, libc::SO_PEERCRED, (&raw mut found).cast(), &mut size) }
            != 0
        {
            return Err(io::Error::last_os_error());
        } else if found.uid != process::geteuid().as_raw() {
            return Err(io::Error::other("the process is another user's"));
        }
        let process =
            process::Pid::from_raw(found.pid).and_then(|id| process::pidfd_open(id, PidfdFlags::empty()).ok());
        Ok(Self { socket, process })
    }

    /// One of these turns readable when the other end sends, hangs up or ends.
    pub fn descriptors(&self) -> Vec<BorrowedFd<'_>> {
        [&self.socket].into_iter().chain(&self.process).map(AsFd::as_fd).collect()
    }

    pub fn has_ended(&self) -> bool {
        self.process.as_ref().is_some_and(|process| watcher::is_readable(&[process.as_fd()]))
    }

    pub fn send(&self, message: &[u8]) -> io::Result<()> {
        retry_on_intr(|| net::send(&self.socket, message, SendFlags::NOSIGNAL))?;
        Ok(())
    }
}

pub struct Line(Peer);

impl Line {
    pub(in crate::runtime::memory) fn open(
        context: &Context,
        address: BusAddress,
        size: usize,
    ) -> Result<(Self, Storage)> {
        let (station, request) = (address.station()?, Request { version: VERSION, address, size: size as u64 });
        let (line, grant, descriptor) = Self::call(station, request)
            .map_err(|error| error!(REFUSED, "the bus addresses lead to no surface: {error}"))?;
        let (kind, whole) = (Exported::Shareable, grant.size as usize);
        let storage = if grant.gpu == [0; 16] {
            let memory = file_memory::import(descriptor.as_fd(), kind, size)?;
            // SAFETY: the storage owns the mapping.
            unsafe { Storage::imported(context, memory.address(), size, Box::new(memory)) }?
        } else {
            let home = platform::all_devices().find(|device| device.caps().uuid == grant.gpu);
            let home = home.ok_or_else(|| error!(REFUSED, "the surface is on a GPU that this process does not see"))?;
            Storage::homed_in(home, home.backend.import(descriptor.as_fd(), kind, whole)?, size, false)
        };
        Ok((line, storage))
    }

    fn call(station: u32, request: Request) -> io::Result<(Self, Grant, OwnedFd)> {
        let socket = station::socket()?;
        [Timeout::Send, Timeout::Recv]
            .into_iter()
            .try_for_each(|way| sockopt::set_socket_timeout(&socket, way, Some(PATIENCE)))?;
        let name = station::name(station)?;
        retry_on_intr(|| net::connect(&socket, &name))?;
        let peer = Peer::new(socket)?;
        peer.send(bytemuck::bytes_of(&request))?;

        let (mut answer, mut room) = ([0; 512], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
        let mut extras = RecvAncillaryBuffer::new(&mut room);
        let receive =
            || net::recvmsg(&peer.socket, &mut [IoSliceMut::new(&mut answer)], &mut extras, RecvFlags::CMSG_CLOEXEC);
        let length = retry_on_intr(receive)?.bytes;
        let descriptor = extras.drain().find_map(|extra| match extra {
            RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
            _ => None,
        });
        match (descriptor, bytemuck::try_pod_read_unaligned(&answer[..length])) {
            (Some(descriptor), Ok(grant)) => Ok((Self(peer), grant, descriptor)),
            _ if length == 0 => Err(io::Error::other("the process has hung up")),
            _ => Err(io::Error::other(String::from_utf8_lossy(&answer[..length]))),
        }
    }

    /// The owner sends nothing after its grant.
    pub fn check_open(&self) -> Result<()> {
        ensure!(!watcher::is_readable(&self.0.descriptors()), CL_OUT_OF_RESOURCES, "the surface's process has ended");
        Ok(())
    }

    pub fn signal(&self, value: u32) -> Result<()> {
        self.check_open()?;
        let sent = self.0.send(&u64::from(value).to_ne_bytes());
        sent.map_err(|error| error!(CL_OUT_OF_RESOURCES, "the surface's process takes no signal: {error}"))
    }
}

impl Drop for Line {
    /// Once the owner has hung up, the surface may have another window.
    fn drop(&mut self) {
        if self.check_open().is_ok() && self.0.send(&GOODBYE.to_ne_bytes()).is_ok() {
            _ = retry_on_intr(|| net::recv(&self.0.socket, &mut [0; 1], RecvFlags::empty()));
        }
    }
}
