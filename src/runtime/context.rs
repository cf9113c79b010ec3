//! Contexts.

use super::cl::*;
use super::gl::{self, ShareGroup};
use super::handle::{self, Handle, object};
use super::pointers::Pointers;
use super::queue::Scheduler;
use super::{Destructors, Device, Event, Platform, Result, callbacks, property_pairs};
use crate::backend::gpu::Gpu;
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Weak};

/// Tells the application of an error that no call of its own can return.
pub type Notify = Arc<dyn Fn(&str) + Send + Sync>;

/// The way to a context's [`Notify`], if it has one and for as long as it lives.
#[derive(Clone, Default)]
pub(super) struct Reporter(Weak<Notify>);

impl Reporter {
    pub fn report(&self, problem: String) {
        if let Some(notify) = self.0.upgrade() {
            callbacks::post(Box::new(move || notify(&format!("FerriCL: {problem}"))));
        }
    }
}

pub struct Context {
    /// As given, with the terminator.
    pub properties: Vec<u64>,
    pub devices: Vec<Arc<Device>>,
    _notify: Option<Arc<Notify>>,
    pub(super) reporter: Reporter,
    pub(super) pointers: Pointers,
    /// Set by `clTerminateContextKHR`, in a context that allows it. Running kernels poll it.
    pub(super) stop_flag: Option<Arc<AtomicBool>>,
    /// Its GPUs as they were when it was made. A reset of any ends the context's use.
    pub(super) gpu_states: Vec<&'static Gpu>,
    gl: Option<Arc<ShareGroup>>,
    schedulers: WeakList<Scheduler>,
    /// Only if the context can be terminated.
    user_events: WeakList<Event>,
    pub destructors: Destructors,
    handle: Handle,
}

object!(Context, "context", CL_INVALID_CONTEXT);

#[derive(Default)]
struct Properties {
    platform: Option<Arc<Platform>>,
    offline_devices: bool,
    terminable: bool,
    has_user_sync: bool,
    gl: gl::Properties,
}

impl Properties {
    fn parse(list: &[u64]) -> Result<Self> {
        let mut parsed = Self::default();
        for &[name, value] in property_pairs(list, CL_INVALID_PROPERTY)? {
            match u32::try_from(name) {
                Ok(CL_CONTEXT_PLATFORM) => parsed.platform = Some(handle::find(value as usize)?),
                Ok(CL_CONTEXT_INTEROP_USER_SYNC) if value <= 1 => parsed.has_user_sync = true,
                Ok(name) if parsed.gl.take(name, value) => {}
                Ok(CL_CONTEXT_TERMINATE_KHR) if value <= 1 => parsed.terminable = value == 1,
                Ok(CL_CONTEXT_OFFLINE_DEVICES_AMD) => {
                    ensure!(value == 1, CL_INVALID_VALUE, "CL_CONTEXT_OFFLINE_DEVICES_AMD is {value}, not 1");
                    parsed.offline_devices = true;
                }
                _ => {
                    return Err(error!(
                        CL_INVALID_PROPERTY,
                        "context property {name:#x} = {value:#x} is not supported"
                    ));
                }
            }
        }
        let is_clear = !(parsed.has_user_sync && parsed.gl.is_given());
        ensure!(is_clear, CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC does not go with OpenGL");
        Ok(parsed)
    }
}

impl Context {
    pub fn new(properties: Vec<u64>, given: Vec<Arc<Device>>, notify: Option<Notify>) -> Result<Arc<Self>> {
        let Properties { platform, terminable, gl, .. } = Properties::parse(&properties)?;
        let has_all = |platform: &Arc<Platform>| given.iter().all(|device| platform.has(device));
        let is_whole = platform.as_ref().map_or_else(|| Platform::all().iter().any(has_all), has_all);
        ensure!(is_whole, CL_INVALID_DEVICE, "a device is of another platform");
        let can_stop = given.iter().all(|device| device.has_extension("cl_khr_terminate_context"));
        ensure!(can_stop || !terminable, CL_INVALID_PROPERTY, "only the CPU can stop a running kernel");
        let mut devices = Vec::new();
        for device in given {
            if !devices.contains(&device) {
                devices.push(device);
            }
        }
        let can_share = !gl.is_given() || devices.iter().all(|device| device.has_extension("cl_khr_gl_sharing"));
        ensure!(can_share, CL_INVALID_OPERATION, "an offline device shares nothing with OpenGL");
        let gl = gl.is_given().then(|| ShareGroup::join(&gl)).transpose()?;
        let (pointers, schedulers, user_events, destructors, handle) = Default::default();
        let (stop_flag, notify) = (terminable.then(Arc::default), notify.map(Arc::new));
        Ok(Arc::new(Self {
            properties,
            gpu_states: devices.iter().filter_map(|device| device.backend.as_gpu()).collect(),
            devices,
            reporter: notify.as_ref().map(Arc::downgrade).map(Reporter).unwrap_or_default(),
            _notify: notify,
            pointers,
            stop_flag,
            gl,
            schedulers,
            user_events,
            destructors,
            handle,
        }))
    }

    pub fn of_type(properties: Vec<u64>, kind: cl_device_type, notify: Option<Notify>) -> Result<Arc<Self>> {
        let Properties { platform, offline_devices, .. } = Properties::parse(&properties)?;
        let with_such = || Platform::all().iter().find(|platform| platform.devices_of_type(kind, false).is_ok());
        let platform = platform.as_ref().or_else(with_such).unwrap_or(Platform::first());
        Self::new(properties, platform.devices_of_type(kind, offline_devices)?, notify)
    }

    pub fn gl(&self) -> Result<&Arc<ShareGroup>> {
        self.gl.as_ref().ok_or_else(|| error!(CL_INVALID_CONTEXT, "the context was not made from one of OpenGL's"))
    }

    /// The devices that may share with the GL context of these properties. Its own GPU comes first.
    pub fn devices_for_gl(properties: &[u64]) -> Result<Vec<Arc<Device>>> {
        let Properties { platform, gl, .. } = Properties::parse(properties).map_err(|error| match error.code {
            CL_INVALID_PROPERTY => error.with_code(CL_INVALID_VALUE),
            _ => error,
        })?;
        let own = ShareGroup::join(&gl)?.gpu.clone();
        let mut devices = platform.as_ref().unwrap_or(Platform::first()).devices_of_type(CL_DEVICE_TYPE_ALL, false)?;
        devices.sort_by_key(|device| Some(device) != own.as_ref());
        Ok(devices)
    }

    /// The devices that can run commands.
    pub(super) fn present_devices(&self) -> impl Iterator<Item = &Arc<Device>> {
        self.devices.iter().filter(|device| device.caps().is_present)
    }

    pub(super) fn gpus(&self) -> impl Iterator<Item = &Arc<Device>> {
        self.present_devices().filter(|device| !device.is_cpu())
    }

    /// The device, if just one can run commands.
    pub(super) fn only_device(&self) -> Option<&Arc<Device>> {
        self.present_devices().next().filter(|_| self.present_devices().count() == 1)
    }

    /// A sub-device of one of the context's devices counts too.
    pub fn check_device(&self, device: &Arc<Device>) -> Result<()> {
        ensure!(
            device.lineage().any(|one| self.devices.contains(one)),
            CL_INVALID_DEVICE,
            "the device is not in the context"
        );
        Ok(())
    }

    /// Checks that `other`, the context of the object `what`, is this one.
    pub fn check_same(&self, other: &Self, what: &str) -> Result<()> {
        ensure!(std::ptr::eq(self, other), CL_INVALID_CONTEXT, "the {what} belongs to another context");
        Ok(())
    }

    pub fn check_alive(&self) -> Result<()> {
        self.check_not_terminated().and_then(|()| self.check_not_reset())
    }

    /// The same before a command. That on a context's only GPU finds a reset by itself, so the vendor is not asked twice.
    pub(super) fn check_takes_commands(&self) -> Result<()> {
        match self.gpu_states[..] {
            [gpu] if self.devices.len() == 1 => Ok(gpu.check_known_loss()?),
            _ => self.check_alive(),
        }
    }

    pub(super) fn check_not_terminated(&self) -> Result<()> {
        check_running(self.stop_flag.as_deref())
    }

    pub(super) fn check_not_reset(&self) -> Result<()> {
        Ok(self.gpu_states.iter().try_for_each(|gpu| gpu.check_loss())?)
    }

    pub(super) fn add_scheduler(&self, scheduler: &Arc<Scheduler>) {
        self.schedulers.add(scheduler);
    }

    pub(super) fn add_user_event(&self, event: &Arc<Event>) {
        if self.stop_flag.is_some() {
            self.user_events.add(event);
        }
    }

    /// Retires whatever has ended in any queue.
    pub(super) fn poll(&self) {
        self.schedulers.living().iter().for_each(|scheduler| scheduler.poll());
    }

    /// Stops the running kernels, and fails every pending event.
    pub fn terminate(&self) -> Result<()> {
        let flag = self.stop_flag.as_ref();
        let flag =
            flag.ok_or_else(|| error!(CL_INVALID_OPERATION, "the context was made without CL_CONTEXT_TERMINATE_KHR"))?;
        self.poll();
        ensure!(!flag.swap(true, SeqCst), CL_CONTEXT_TERMINATED_KHR, "the context is already terminated");
        self.user_events.living().iter().for_each(|event| _ = event.end(CL_CONTEXT_TERMINATED_KHR));
        self.schedulers.living().iter().for_each(|scheduler| scheduler.abandon());
        self.reporter.report("the context was terminated".into());
        Ok(())
    }
}

pub(super) struct WeakList<T>(Mutex<Vec<Weak<T>>>);

impl<T> Default for WeakList<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> WeakList<T> {
    pub fn add(&self, item: &Arc<T>) {
        let mut list = self.0.lock();
        if list.len() == list.capacity() {
            list.retain(|item| item.strong_count() > 0);
            let living = list.len();
            list.reserve(living);
        }
        list.push(Arc::downgrade(item));
    }

    pub fn living(&self) -> Vec<Arc<T>> {
        self.0.lock().iter().filter_map(Weak::upgrade).collect()
    }
}

pub(super) fn check_running(stop_flag: Option<&AtomicBool>) -> Result<()> {
    ensure!(!stop_flag.is_some_and(|flag| flag.load(SeqCst)), CL_CONTEXT_TERMINATED_KHR, "the context is terminated");
    Ok(())
}
