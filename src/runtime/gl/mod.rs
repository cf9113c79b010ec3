//! Sharing with OpenGL and OpenGL ES, over EGL or GLX.
//!
//! We work on the application's objects through a GL context of our own in its share group, on a [thread](worker) of
//! our own. So its GL state stays as it is, and its context need not be current. A buffer on the OpenCL context's only
//! GPU is used [in place](link). All else is [copied](copy) at each acquire and release.

#[macro_use]
mod api;
mod copy;
mod describe;
mod egl;
mod formats;
mod glx;
mod link;
mod system;
mod tokens;
mod worker;

pub(super) use copy::Direction;
pub use describe::{Description, Name};
pub(super) use link::{InPlace, Link};

use super::cl::*;
use super::event::Gate;
use super::transfer::End;
use super::{Context, Device, Event, Result};
use api::Functions;
use std::sync::Arc;
use system::System;
use worker::Worker;

/// Those of a context's properties that are about GL. Each is 0 by default.
#[derive(Default)]
pub(super) struct Properties {
    context: usize,
    egl_display: usize,
    glx_display: usize,
    /// Of Windows or macOS.
    other_system: usize,
}

impl Properties {
    /// Returns whether it is one of them.
    pub fn take(&mut self, name: cl_uint, value: u64) -> bool {
        *match name {
            CL_GL_CONTEXT_KHR => &mut self.context,
            CL_EGL_DISPLAY_KHR => &mut self.egl_display,
            CL_GLX_DISPLAY_KHR => &mut self.glx_display,
            CL_WGL_HDC_KHR | CL_CGL_SHAREGROUP_KHR => &mut self.other_system,
            _ => return false,
        } |= value as usize;
        true
    }

    pub fn is_given(&self) -> bool {
        self.context | self.egl_display | self.glx_display | self.other_system != 0
    }
}

/// The application's GL context and those that share its objects.
pub struct ShareGroup {
    system: Arc<dyn System>,
    context: usize,
    functions: Functions,
    worker: Arc<Worker>,
    /// The GPU that it draws on, if that is one of ours and can lend us its buffers.
    pub(super) gpu: Option<Arc<Device>>,
}

impl ShareGroup {
    pub(super) fn join(properties: &Properties) -> Result<Arc<Self>> {
        let &Properties { context, egl_display, glx_display, other_system } = properties;
        ensure!(other_system == 0, CL_INVALID_OPERATION, "only EGL and GLX are supported");
        ensure!(egl_display == 0 || glx_display == 0, CL_INVALID_OPERATION, "there is both an EGL and a GLX display");
        let invalid =
            |why| error!(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "the GL context cannot be shared with: {why}");
        let system: Arc<dyn System> = match (context, egl_display, glx_display) {
            (0, ..) | (_, 0, 0) => Err("it or its display is not given".into()),
            (_, 0, display) => glx::Glx::open(display).map(|glx| Arc::new(glx) as _),
            (_, display, _) => egl::Egl::open(display).map(|egl| Arc::new(egl) as _),
        }
        .map_err(invalid)?;
        let functions = Functions::load(&*system).map_err(invalid)?;
        let worker = Worker::start(system.clone(), context, functions).map_err(invalid)?;
        system.stop_with_display(&worker);
        let gpu = worker.run(|session| Ok(session.find_gpu()))?;
        Ok(Arc::new(Self { system, context, functions, worker, gpu }))
    }

    /// Whether the calling thread has a GL context, whose commands have to be ordered with ours.
    pub(super) fn has_current(&self) -> bool {
        self.system.current_context() != 0
    }

    /// Whether that is the one that the application has named.
    pub(super) fn is_current(&self) -> bool {
        self.system.current_context() == self.context
    }

    /// Waits for the commands of the calling thread's GL context. Only then are other contexts sure to see their effects.
    pub(super) fn finish_current(&self) {
        if self.has_current() {
            gl!(self.functions, Finish());
        }
    }

    /// Runs `work` with one of the group's contexts current.
    pub(super) fn in_any_context<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if self.is_current() { work() } else { self.worker.run(|_| work()) }
    }

    pub(super) fn describe(&self, name: Name) -> Result<Description> {
        self.finish_current();
        self.worker.run(move |session| session.describe_complete(name))
    }

    /// Checks that objects have been neither deleted nor defined anew.
    pub(super) fn check_unchanged(&self, descriptions: Vec<Description>) -> Result<()> {
        self.worker.run(move |session| descriptions.iter().try_for_each(|known| session.check_unchanged(known)))
    }

    /// A quicker check for a buffer. The application's context is current.
    pub(super) fn check_exists(&self, description: &Description) -> Result<()> {
        let number = description.name.number();
        ensure!(
            gl!(self.functions, IsBuffer(number)) != 0,
            CL_INVALID_GL_OBJECT,
            "GL buffer {number} has been deleted"
        );
        Ok(())
    }

    /// # Safety
    /// Each end has the bytes of its object.
    pub(super) unsafe fn copy(&self, direction: Direction, pairs: Vec<(Description, End)>) -> Result<()> {
        let gpu = self.gpu.clone();
        self.worker.run(move |session| {
            // SAFETY: the caller vouches for the ends, and waits.
            let copy = |(object, end): &(_, End)| unsafe { session.copy(direction, object, end, gpu.as_ref()) };
            let outcome = pairs.iter().try_for_each(copy);
            session.finish();
            outcome
        })
    }
}

impl Drop for ShareGroup {
    fn drop(&mut self) {
        self.worker.stop();
    }
}

/// A buffer, a texture's level or a renderbuffer.
pub struct Object {
    pub description: Description,
    /// Its own memory, if the device works on that.
    pub(super) in_place: Option<Arc<InPlace>>,
}

impl Object {
    /// `device` is the context's only one.
    pub(super) fn new(group: Arc<ShareGroup>, description: Description, device: Option<&Arc<Device>>) -> Self {
        let gpu = device.filter(|&device| group.gpu.as_ref() == Some(device));
        let in_place = match (gpu, description.name) {
            (Some(gpu), Name::Buffer(number)) => InPlace::open(group.clone(), gpu, number, description.bytes)
                .inspect_err(|error| log::info!("GL buffer {number} will be copied: {error}"))
                .ok(),
            _ => None,
        };
        Self { description, in_place: in_place.map(Arc::new) }
    }
}

impl Event {
    /// cl_khr_gl_event.
    pub fn of_gl_fence(context: Arc<Context>, fence: usize) -> Result<Arc<Self>> {
        let group = context.gl()?.clone();
        if group.has_current() {
            // A fence that was never flushed would never be passed.
            gl!(group.functions, Flush());
        }
        let gate = Gate::of(Self::linked(context));
        let event = gate.event();
        group.worker.run(move |session| session.follow_fence(fence, gate)).map(|()| event)
    }
}
