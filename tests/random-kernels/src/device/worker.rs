//! Worker processes, and the messages that pass to and from them.
//!
//! A worker's standard input is a socket that carries messages both ways, which leaves the driver free to print.

use super::{DeviceInfo, Job, Observation, execute};
use anyhow::{Result, anyhow, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::time::Duration;
use wait_timeout::ChildExt;

/// An answer, or the text of an error.
type Reply<T> = Result<T, String>;

fn send(mut socket: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    socket.write_all(&bytes.len().to_ne_bytes())?;
    socket.write_all(&bytes)
}

fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<T> {
    let mut length = [0; size_of::<usize>()];
    socket.read_exact(&mut length)?;
    let mut bytes = vec![0; usize::from_ne_bytes(length)];
    socket.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}

/// The main function of a worker, which ends when its parent closes the socket.
pub fn serve(device: &str) -> Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let opened = execute::open(device).map_err(|error| format!("{error:#}"));
    send(&socket, &opened.as_ref().map(|(_, info)| info))?;
    let Ok((queue, _)) = opened else { return Ok(()) };
    while let Ok(job) = receive(&socket) {
        send(&socket, &execute::execute(&queue, &job).map_err(|error| format!("{error:#}")))?;
    }
    Ok(())
}

struct Worker {
    process: Child,
    socket: UnixStream,
}

impl Worker {
    fn reply<T: DeserializeOwned>(&mut self) -> Result<T> {
        match receive::<Reply<T>>(&self.socket) {
            Ok(reply) => reply.map_err(|text| anyhow!(text)),
            Err(error) if error.kind() == ErrorKind::WouldBlock => bail!("the time limit passed"),
            Err(error) => match self.process.wait_timeout(Duration::from_secs(10))? {
                Some(status) => bail!("the process died of {status}"),
                None => Err(error.into()),
            },
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // It has nothing to save, and may be stuck in a kernel.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// A worker for each setting that has been used, since the driver reads its settings once in a process.
///
/// A setting is a list of `NAME=VALUE` for the environment, with spaces between.
pub struct Workers {
    device: String,
    time_limit: Duration,
    idle: HashMap<String, Worker>,
}

impl Workers {
    pub fn new(device: &str, time_limit: Duration) -> Self {
        Self { device: device.into(), time_limit, idle: HashMap::new() }
    }

    fn start(&self, setting: &str) -> Result<(Worker, DeviceInfo)> {
        let (socket, far_end) = UnixStream::pair()?;
        socket.set_read_timeout(Some(self.time_limit))?;
        let process = Command::new(std::env::current_exe()?)
            .args(["worker", "--", &self.device])
            .envs(setting.split_whitespace().filter_map(|pair| pair.split_once('=')))
            .stdin(OwnedFd::from(far_end))
            .spawn()?;
        let mut worker = Worker { process, socket };
        let info = worker.reply()?;
        Ok((worker, info))
    }

    pub fn describe_device(&self) -> Result<DeviceInfo> {
        Ok(self.start("")?.1)
    }

    /// After an error the worker is replaced, since its device may be lost.
    pub fn run(&mut self, setting: &str, job: &Job) -> Result<Vec<Observation>> {
        let mut worker = match self.idle.remove(setting) {
            Some(worker) => worker,
            None => self.start(setting)?.0,
        };
        send(&worker.socket, job)?;
        let observations = worker.reply()?;
        self.idle.insert(setting.into(), worker);
        Ok(observations)
    }

    /// Replaces a worker whose memory a wrong kernel may have damaged, so that no later seed takes the blame.
    pub fn retire(&mut self, setting: &str) {
        self.idle.remove(setting);
    }
}
