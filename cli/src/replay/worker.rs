//! Each driver runs in a process of its own, so that a kernel that crashes or hangs costs only its own row.
//!
//! The two ends talk over a socket that is the worker's standard input. A message is a line of JSON. The one for a
//! launch's outcome is followed by the blocks that it has changed.

use super::launch::{Outcome, Replayer};
use crate::client::{Device, Driver};
use anyhow::{Context, Result, anyhow, bail};
use cl_sys::{CL_DEVICE_NAME, CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU, cl_device_type};
use clap::ValueEnum;
use ferricl_capture::{Contents, Launch, Reader};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize)]
pub enum DeviceType {
    Cpu,
    Gpu,
}

#[derive(clap::Args)]
pub struct Assignment {
    pub capture: PathBuf,
    /// In milliseconds.
    pub repeat: u64,
    pub device: Option<DeviceType>,
    #[command(flatten)]
    pub kind: Kind,
}

#[derive(Default, clap::Args)]
pub struct Kind {
    /// The driver, unless it is this command's own.
    #[arg(long)]
    pub library: Option<PathBuf>,
    #[arg(long)]
    pub unoptimised: bool,
}

/// A worker's first message.
#[derive(Serialize, Deserialize)]
pub struct Greeting {
    pub platform: String,
    pub device: String,
    pub device_type: DeviceType,
}

pub struct Worker {
    pub greeting: Greeting,
    assignment: Assignment,
    time_limit: Duration,
    /// `None` after a failure, which may have left the driver unusable.
    process: Option<Process>,
}

impl Worker {
    pub fn start(assignment: Assignment, time_limit: Duration) -> Result<Self> {
        let (process, greeting) = Process::start(&assignment, time_limit)?;
        Ok(Self { greeting, assignment, time_limit, process: Some(process) })
    }

    pub fn is_unoptimised(&self) -> bool {
        self.assignment.kind.unoptimised
    }

    pub fn replay(&mut self, record: &Path, launch: &Launch) -> Result<Outcome> {
        let restart = || Process::start(&self.assignment, self.time_limit).map(|(process, _)| process);
        let mut process = self.process.take().map_or_else(restart, Ok)?;
        process.send(record)?;
        let (mut outcome, changed): (Outcome, Vec<Vec<usize>>) = process.receive()?;
        for indices in changed {
            let mut blocks = vec![None; launch.memory.len()];
            for index in indices {
                process.channel.read_exact(blocks[index].insert(vec![0; launch.memory[index].contents.bytes]))?;
            }
            outcome.results.push(blocks);
        }
        self.process = Some(process);
        Ok(outcome)
    }
}

/// Killed on drop.
struct Process {
    child: Child,
    channel: BufReader<UnixStream>,
    _vendors: tempfile::TempDir,
}

impl Process {
    fn start(assignment: &Assignment, time_limit: Duration) -> Result<(Self, Greeting)> {
        let ((ours, theirs), vendors) = (UnixStream::pair()?, tempfile::tempdir()?);
        ours.set_read_timeout(Some(time_limit))?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("replay-worker").args(assignment.kind.unoptimised.then_some("--unoptimised"));
        if let Some(library) = &assignment.kind.library {
            std::fs::write(vendors.path().join("peer.icd"), [library.as_os_str().as_bytes(), b"\n"].concat())?;
            command
                .arg("--library")
                .arg(library)
                .env("OCL_ICD_VENDORS", vendors.path())
                .env_remove("OCL_ICD_FILENAMES");
        }
        command.arg("--").arg(&assignment.capture).arg(assignment.repeat.to_string());
        command.args(assignment.device.and_then(|device| Some(device.to_possible_value()?.get_name().to_owned())));
        // Builds are timed, so no driver may serve them from its cache.
        command.envs([("FERRICL_CACHE", "off"), ("CUDA_CACHE_DISABLE", "1"), ("POCL_KERNEL_CACHE", "0")]);
        let errors = if std::env::var_os("FERRICL_LOG").is_some() { Stdio::inherit() } else { Stdio::null() };
        command.env_remove("FERRICL_CAPTURE").stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(errors);
        // SAFETY: the call takes no lock and allocates nothing. A kernel that never ends must not outlive the command.
        unsafe { command.pre_exec(|| Ok(_ = libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL))) };
        let child = command.spawn()?;
        // It holds the other end, whose closing tells of a crash.
        drop(command);
        let mut process = Self { child, channel: BufReader::new(ours), _vendors: vendors };
        let greeting = process.receive()?;
        Ok((process, greeting))
    }

    fn send(&mut self, record: &Path) -> Result<()> {
        // A write to a worker that has died would end this command too.
        if let Some(status) = self.child.try_wait()? {
            bail!("it crashed ({status})");
        }
        Ok(send(self.channel.get_mut(), &record.as_os_str())?)
    }

    fn receive<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut line = String::new();
        match self.channel.read_line(&mut line) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => bail!("it passed the time limit"),
            Ok(0) | Err(_) => bail!("it crashed ({})", self.child.wait()?),
            Ok(_) => serde_json::from_str::<Result<T, String>>(&line)?.map_err(|why| anyhow!(why)),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn send(channel: &mut UnixStream, message: &impl Serialize) -> io::Result<()> {
    channel.write_all(&[serde_json::to_vec(message)?, b"\n".into()].concat())
}

/// The worker's side.
pub fn serve(assignment: &Assignment) -> Result<()> {
    let mut channel = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    answer_requests(assignment, &mut channel)
        .or_else(|error| Ok(send(&mut channel, &Err::<(), _>(format!("{error:#}")))?))
}

fn answer_requests(assignment: &Assignment, channel: &mut UnixStream) -> Result<()> {
    let (device, greeting) = open_device(assignment)?;
    let repeat = Duration::from_millis(assignment.repeat);
    let mut replayer = Replayer::new(device, Reader(&assignment.capture), repeat, assignment.kind.unoptimised)?;
    send(channel, &Ok::<_, ()>(greeting))?;
    for request in BufReader::new(channel.try_clone()?).lines() {
        let record = Reader::record(Path::new(&serde_json::from_str::<std::ffi::OsString>(&request?)?))?;
        let Contents::Launch(launch) = &record.contents else { bail!("the record has no launch") };
        let outcome = replayer.replay(&record.kernel, launch)?;
        let indices = |blocks: &Vec<Option<_>>| (0..blocks.len()).filter(|&at| blocks[at].is_some()).collect();
        let changed: Vec<Vec<_>> = outcome.results.iter().map(indices).collect();
        send(channel, &Ok::<_, ()>((&outcome, changed)))?;
        outcome.results.iter().flatten().flatten().try_for_each(|block| channel.write_all(block))?;
    }
    Ok(())
}

fn open_device(assignment: &Assignment) -> Result<(Device, Greeting)> {
    if assignment.kind.library.is_some() {
        Driver::use_loader(&crate::loader::obedient().unwrap_or(crate::loader::NAME.into()))?;
    }
    let type_of = |device: Device| match device.info::<cl_device_type>(CL_DEVICE_TYPE).as_deref() {
        Ok([bits]) if bits & CL_DEVICE_TYPE_CPU != 0 => DeviceType::Cpu,
        _ => DeviceType::Gpu,
    };
    let is_wanted = |&device: &Device| assignment.device.is_none_or(|wanted| wanted == type_of(device));
    let device = Driver::get()?.devices()?.into_iter().find(is_wanted).context("it has no such device")?;
    let (platform, name) = (Driver::get()?.name()?, device.text(CL_DEVICE_NAME)?);
    Ok((device, Greeting { platform, device: name, device_type: type_of(device) }))
}
