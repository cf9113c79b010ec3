//! Where other processes find this one's surfaces: a socket in the abstract namespace, which leaves no file behind.
//!
//! Anyone can see its name and connect. A caller has to be of the same user, and to know a surface's whole address.

use super::address::{STATIONS, random};
use super::line::{GOODBYE, Grant, Peer, Request, VERSION};
use super::{REFUSED, Window};
use crate::runtime::{Result, watcher};
use rustix::io::Errno;
use rustix::net::{
    self, AddressFamily, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags, SocketAddrUnix, SocketFlags,
    SocketType,
};
use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Arc, LazyLock};

const BACKLOG: i32 = 64;

pub fn name(station: u32) -> io::Result<SocketAddrUnix> {
    Ok(SocketAddrUnix::new_abstract_name(format!("ferricl-bus-{station:08x}").as_bytes())?)
}

pub fn socket() -> io::Result<OwnedFd> {
    Ok(net::socket_with(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?)
}

/// This process's number. It listens from the first call on.
pub fn own() -> u32 {
    static OWN: LazyLock<u32> = LazyLock::new(|| {
        listen().inspect_err(|error| log::warn!("no other process will reach a surface: {error}")).unwrap_or(0)
    });
    *OWN
}

fn listen() -> io::Result<u32> {
    let listener = socket()?;
    rustix::io::ioctl_fionbio(&listener, true)?;
    loop {
        let station = random::<u32>()? % STATIONS;
        match net::bind(&listener, &name(station)?) {
            Err(Errno::ADDRINUSE) => continue,
            bound => bound.and_then(|()| net::listen(&listener, BACKLOG))?,
        }
        return await_callers(listener.into()).map(|()| station);
    }
}

fn await_callers(listener: Arc<OwnedFd>) -> io::Result<()> {
    watcher::when_readable(&[listener.clone().as_fd()], move || {
        let accepted = net::accept_with(&listener, SocketFlags::CLOEXEC | SocketFlags::NONBLOCK);
        if let Err(error) = accepted.map_err(io::Error::from).and_then(Peer::new).and_then(await_request) {
            log::info!("a process that asked for a surface is refused: {error}");
        }
        if let Err(error) = await_callers(listener) {
            log::warn!("no other process will reach a surface any more: {error}");
        }
    })
}

fn await_request(peer: Peer) -> io::Result<()> {
    let peer = Arc::new(peer);
    watcher::when_readable(&peer.clone().descriptors(), move || match grant(&peer) {
        Ok(window) => take_signals(peer, window),
        Err(refusal) => _ = peer.send(refusal.why.as_bytes()),
    })
}

fn grant(peer: &Peer) -> Result<Window> {
    let mut message = [0; size_of::<Request>()];
    let (length, _) = net::recv(&peer.socket, &mut message, RecvFlags::empty()).map_err(io::Error::from)?;
    let request: Request = bytemuck::cast(message);
    ensure!(
        length == message.len() && request.version == VERSION,
        REFUSED,
        "its process has another release of FerriCL"
    );
    let window = Window::open(request.address, request.size as usize)?;

    let surface = &window.0;
    let gpu = surface.storage.home().filter(|home| !home.is_cpu()).map_or([0; 16], |gpu| gpu.caps().uuid);
    let (grant, descriptor) = (Grant { gpu, size: surface.size as u64 }, surface.shareable.clone()?.descriptor()?);
    let (descriptors, mut room) = ([descriptor.as_fd()], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
    let mut extras = SendAncillaryBuffer::new(&mut room);
    extras.push(SendAncillaryMessage::ScmRights(&descriptors));
    let parts = [IoSlice::new(bytemuck::bytes_of(&grant))];
    net::sendmsg(&peer.socket, &parts, &mut extras, SendFlags::NOSIGNAL).map_err(io::Error::from)?;
    Ok(window)
}

/// Takes those that have come, and then waits for more.
fn take_signals(peer: Arc<Peer>, window: Window) {
    // What a process has sent before its end still counts.
    let (has_ended, surface, mut message) = (peer.has_ended(), window.0.clone(), [0; 8]);
    loop {
        match (net::recv(&peer.socket, &mut message, RecvFlags::empty()), u64::from_ne_bytes(message)) {
            (Ok((8, _)), GOODBYE) => {
                drop(window);
                // A forked child of ours may have the socket too.
                _ = net::shutdown(&peer.socket, net::Shutdown::Both);
                return;
            }
            (Ok((8, _)), value) => surface.marker.signal(value as u32),
            (Err(Errno::AGAIN), _) if !has_ended => {
                let own = peer.clone();
                if watcher::when_readable(&peer.descriptors(), move || take_signals(own, window)).is_ok() {
                    return;
                }
                return surface.marker.set_abandoned(true);
            }
            _ => {
                log::warn!("the process of a surface's window has ended without releasing it");
                return surface.marker.set_abandoned(true);
            }
        }
    }
}
