//! The thread that has our GL context.

use super::api::Functions;
use super::copy::Staging;
use super::system::{Sibling, System};
use super::tokens::*;
use crate::runtime::Result;
use crate::runtime::cl::*;
use crate::runtime::event::Gate;
use crate::threads;
use parking_lot::Mutex;
use std::ffi::CStr;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// How often pending fences are looked at. Waiting for one would hold up the jobs.
const FENCE_INTERVAL: Duration = Duration::from_micros(200);

type Job = Box<dyn FnOnce(&mut Session) + Send>;

/// `None` once it has stopped.
pub struct Worker(Mutex<Option<(Sender<Job>, JoinHandle<()>)>>);

/// What the thread has.
pub struct Session {
    pub gl: Functions,
    pub system: Arc<dyn System>,
    pub context: Box<dyn Sibling>,
    pub is_es: bool,
    /// For the host, and for GL's GPU.
    pub staging: [Option<Staging>; 2],
    /// Each fence is ours, and opens its gate.
    fences: Vec<(usize, Gate)>,
}

impl Worker {
    /// `theirs` is the application's context.
    pub fn start(system: Arc<dyn System>, theirs: usize, gl: Functions) -> Result<Arc<Self>, String> {
        let ((jobs, arrivals), (tell, told)) = (mpsc::channel(), mpsc::channel());
        let body = move || match Session::begin(system, theirs, gl) {
            Ok(session) => {
                _ = tell.send(Ok(()));
                session.serve(&arrivals)
            }
            Err(why) => _ = tell.send(Err(why)),
        };
        let thread = threads::spawn("gl", body).map_err(|error| format!("no thread: {error}"))?;
        told.recv().map_err(|error| error.to_string())??;
        Ok(Arc::new(Self(Mutex::new(Some((jobs, thread))))))
    }

    /// Has the thread run `work` with our context current, and waits for it.
    pub fn run<T: Send + 'static>(&self, work: impl FnOnce(&mut Session) -> Result<T> + Send + 'static) -> Result<T> {
        let (tell, told) = mpsc::sync_channel(1);
        let job: Job = Box::new(move |session| _ = tell.send(session.entered(work)));
        let jobs = self.0.lock().as_ref().map(|(jobs, _)| jobs.clone());
        let outcome = jobs.and_then(|jobs| jobs.send(job).ok()).and_then(|()| told.recv().ok()).flatten();
        outcome.unwrap_or_else(|| Err(error!(CL_INVALID_GL_OBJECT, "the application has closed its GL display")))
    }

    /// Returns once our context is destroyed, unless the thread itself has dropped the last reference to the group.
    pub fn stop(&self) {
        let thread = self.0.lock().take().map(|(_, thread)| thread);
        if let Some(thread) = thread.filter(|own| own.thread().id() != thread::current().id()) {
            _ = thread.join();
        }
    }
}

impl Session {
    fn begin(system: Arc<dyn System>, theirs: usize, gl: Functions) -> Result<Self, String> {
        let context = system.clone().sibling_of(theirs)?;
        let mut session = Self { gl, system, context, is_es: false, staging: [None, None], fences: Vec::new() };
        let set_up = |session: &mut Self| {
            session.is_es = session.text(VERSION).starts_with("OpenGL ES");
            [PACK_ALIGNMENT, UNPACK_ALIGNMENT].into_iter().for_each(|name| gl!(gl, PixelStorei(name, 1)));
        };
        session.entered(set_up).ok_or("a context cannot be current without a surface")?;
        Ok(session)
    }

    fn serve(mut self, jobs: &Receiver<Job>) {
        loop {
            match jobs.recv_timeout(if self.fences.is_empty() { Duration::MAX } else { FENCE_INTERVAL }) {
                Ok(job) => job(&mut self),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if !self.fences.is_empty() && self.entered(Self::look_at_fences).is_none() {
                self.fences.clear();
            }
        }
        // Buffers and fences belong to the share group, which outlives our context.
        self.entered(|session| {
            std::mem::take(&mut session.staging).into_iter().flatten().for_each(|staging| staging.delete(session));
            session.fences.iter().for_each(|&(fence, _)| gl!(session.gl, DeleteSync(fence)));
        });
    }

    /// `None` if the context is lost.
    fn entered<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.context.enter().then(|| work(self)).inspect(|_| self.context.leave())
    }

    pub fn text(&self, name: u32) -> String {
        let text = gl!(self.gl, GetString(name));
        // SAFETY: GL gives a static string, or null.
        if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned() }
    }

    /// The first error since the last call, if there was any.
    pub fn take_error(&self) -> Option<u32> {
        // A lost context may give one for ever.
        let mut errors = (0..8).map(|_| gl!(self.gl, GetError())).take_while(|&error| error != NO_ERROR);
        errors.next().inspect(|_| errors.for_each(drop))
    }

    pub fn finish(&self) {
        gl!(self.gl, Finish());
    }

    /// The application may delete its fence at any time, so we wait for one of our own behind it.
    pub fn follow_fence(&mut self, theirs: usize, gate: Gate) -> Result<()> {
        ensure!(gl!(self.gl, IsSync(theirs)) != 0, CL_INVALID_GL_OBJECT, "{theirs:#x} is no fence of the share group");
        if gl!(self.gl, ClientWaitSync(theirs, 0, 0)) == ALREADY_SIGNALED {
            gate.open();
        } else {
            gl!(self.gl, WaitSync(theirs, 0, u64::MAX));
            self.fences.push((gl!(self.gl, FenceSync(SYNC_GPU_COMMANDS_COMPLETE, 0)), gate));
            gl!(self.gl, Flush());
        }
        Ok(())
    }

    /// They are passed in order.
    fn look_at_fences(&mut self) {
        while let Some(&(fence, _)) = self.fences.first()
            && let state = gl!(self.gl, ClientWaitSync(fence, 0, 0))
            && state != TIMEOUT_EXPIRED
        {
            gl!(self.gl, DeleteSync(fence));
            let (_, gate) = self.fences.remove(0);
            if state != WAIT_FAILED {
                gate.open();
            }
        }
    }
}
