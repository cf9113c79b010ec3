//! Programs: their source or binaries, and the state of their build for each device.

mod build;
mod load;

use super::capture::Subject;
use super::cl::*;
use super::handle::{Handle, object};
use super::{Context, Device, Result};
use crate::backend::{self, Function};
use crate::compiler::{Binary, Input, Kind, Spirv, Text, abi};
use crate::heap;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock, Weak};

pub struct Program {
    handle: Handle,
    pub context: Arc<Context>,
    pub devices: Vec<Arc<Device>>,
    origin: Origin,
    state: Mutex<State>,
}

object!(Program, "program", CL_INVALID_PROGRAM, context);

/// The most that reading a module or a binary allocates for each of its bytes.
const GROWTH_WHEN_READ: usize = 12;

enum Origin {
    Source(Text),
    Spirv(Mutex<Spirv>),
    Assembly(Vec<u8>),
    Binaries,
    Linked,
}

struct State {
    /// By device.
    builds: Vec<Build>,
    kernels: Weak<Attachment>,
}

/// Shared by a program's kernel objects. While any exists, the program cannot be built again.
pub(super) struct Attachment;

#[derive(Clone)]
pub struct Build {
    pub status: cl_build_status,
    pub options: Arc<[u8]>,
    pub log: Arc<str>,
    pub binary: Option<Arc<Binary>>,
    pub(super) executable: Option<Arc<Executable>>,
}

/// A program, loaded on one device.
pub(super) struct Executable {
    pub kernels: Vec<Arc<Entry>>,
    /// Those that the host may access.
    pub variables: Vec<(abi::Variable, Box<dyn backend::Memory>)>,
}

pub(super) struct Entry {
    pub info: abi::Kernel,
    pub function: Function,
    /// What a capture knows it by, if it is wanted there.
    pub subject: OnceLock<Option<Arc<Subject>>>,
}

impl Build {
    fn none(binary: Option<Arc<Binary>>) -> Self {
        Self { status: CL_BUILD_NONE, options: Arc::default(), log: Arc::default(), binary, executable: None }
    }

    pub fn binary_type(&self) -> cl_program_binary_type {
        (match self.binary.as_ref().map(|binary| binary.kind) {
            None => CL_PROGRAM_BINARY_TYPE_NONE,
            Some(Kind::Object) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            Some(Kind::Library) => CL_PROGRAM_BINARY_TYPE_LIBRARY,
            Some(Kind::Executable) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        }) as cl_program_binary_type
    }
}

impl Program {
    fn new(context: Arc<Context>, devices: Vec<Arc<Device>>, origin: Origin, builds: Vec<Build>) -> Arc<Self> {
        let state = State { builds, kernels: Weak::new() }.into();
        Arc::new(Self { handle: Handle::default(), context, devices, origin, state })
    }

    pub fn with_source(context: Arc<Context>, source: Vec<u8>) -> Arc<Self> {
        Self::with_text(context, Origin::Source(source.into()))
    }

    /// There is no program yet to hold a log, so the context's callback hears what is wrong with a module.
    pub fn with_il(context: Arc<Context>, bytes: &[u8]) -> Result<Arc<Self>> {
        heap::check_room(GROWTH_WHEN_READ.saturating_mul(bytes.len()))?;
        let module = Spirv::new(bytes).map_err(|why| error!(CL_INVALID_VALUE, "the IL is not valid SPIR-V: {why}"));
        let module = module.inspect_err(|error| context.reporter.report(error.why.clone()))?;
        Ok(Self::with_text(context, Origin::Spirv(module.into())))
    }

    /// `value` reads the bytes, or gives `None` for a null pointer.
    pub fn specialise<'a>(&self, id: u32, size: usize, value: impl FnOnce() -> Option<&'a [u8]>) -> Result<()> {
        let Origin::Spirv(module) = &self.origin else {
            return Err(error!(CL_INVALID_PROGRAM, "the program is not made of SPIR-V"));
        };
        let mut module = module.lock();
        let own =
            module.size_of_constant(id).ok_or_else(|| error!(CL_INVALID_SPEC_ID, "no constant has the id {id}"))?;
        ensure!(size == own, CL_INVALID_VALUE, "constant {id} has {own} bytes, not {size}");
        module.specialise(id, value().ok_or_else(|| error!(CL_INVALID_VALUE, "spec_value is null"))?);
        Ok(())
    }

    /// cl_amd_assembly_program.
    pub fn with_assembly(context: Arc<Context>, text: Vec<u8>) -> Result<Arc<Self>> {
        ensure!(!text.is_empty(), CL_INVALID_VALUE, "the assembly text is empty");
        Ok(Self::with_text(context, Origin::Assembly(text)))
    }

    fn with_text(context: Arc<Context>, origin: Origin) -> Arc<Self> {
        let devices = context.devices.clone();
        let builds = vec![Build::none(None); devices.len()];
        Self::new(context, devices, origin, builds)
    }

    /// Reads a binary and checks that it suits `device`, without loading it.
    pub fn read_binary(device: &Device, bytes: &[u8]) -> Result<Binary> {
        ensure!(!bytes.is_empty(), CL_INVALID_VALUE, "a binary is null or empty");
        heap::check_room(GROWTH_WHEN_READ.saturating_mul(Binary::size_within(bytes)))?;
        let suited = |binary: Binary| device.caps().target.accepts(binary.family, &binary.processor).map(|()| binary);
        Binary::decode(bytes).and_then(suited).map_err(|why| error!(CL_INVALID_BINARY, "{why}"))
    }

    pub fn with_binaries(context: Arc<Context>, devices: Vec<Arc<Device>>, binaries: Vec<Binary>) -> Arc<Self> {
        let builds = binaries.into_iter().map(|binary| Build::none(Some(Arc::new(binary)))).collect();
        Self::new(context, devices, Origin::Binaries, builds)
    }

    pub fn source(&self) -> Option<&Text> {
        if let Origin::Source(source) = &self.origin { Some(source) } else { None }
    }

    /// What there is to compile, with the present values of the specialisation constants.
    pub fn input(&self) -> Option<Input> {
        match &self.origin {
            Origin::Source(source) => Some(Input::Source(source.clone())),
            Origin::Spirv(module) => Some(Input::Spirv(module.lock().clone())),
            _ => None,
        }
    }

    fn index_of(&self, device: &Arc<Device>) -> Result<usize> {
        let index = device.lineage().find_map(|wanted| self.devices.iter().position(|own| own == wanted));
        index.ok_or_else(|| error!(CL_INVALID_DEVICE, "the device is not one of the program's"))
    }

    pub fn build_for(&self, device: &Arc<Device>) -> Result<Build> {
        Ok(self.state.lock().builds[self.index_of(device)?].clone())
    }

    /// The binary for each device; empty where there is none.
    pub fn binaries(&self) -> Result<Vec<Vec<u8>>> {
        let binaries: Vec<_> = self.state.lock().builds.iter().map(|build| build.binary.clone()).collect();
        Ok(binaries
            .iter()
            .map(|binary| binary.as_deref().map_or(Ok(Vec::new()), Binary::encode))
            .collect::<Result<_, _>>()?)
    }

    /// Whether the program, in C++, has variables that are constructed when it is built.
    pub fn has_constructors(&self) -> bool {
        let state = self.state.lock();
        let mut code = state.builds.iter().filter_map(|build| build.binary.as_ref()?.code.as_ref());
        code.any(|code| code.kernels.iter().any(|kernel| kernel.name == abi::Kernel::CONSTRUCTOR))
    }

    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let (executables, _) = self.attach()?;
        Ok(executables[0].1.kernels.iter().map(|entry| entry.info.name.clone()).collect())
    }

    /// The executables, of which there is at least one, and a token that keeps them from being replaced.
    #[expect(clippy::type_complexity)]
    pub(super) fn attach(&self) -> Result<(Vec<(Arc<Device>, Arc<Executable>)>, Arc<Attachment>)> {
        let mut state = self.state.lock();
        let built = self.devices.iter().zip(&state.builds);
        let built: Vec<_> =
            built.filter_map(|(device, build)| Some((device.clone(), build.executable.clone()?))).collect();
        ensure!(!built.is_empty(), CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built successfully");
        let attachment = state.kernels.upgrade().unwrap_or_else(|| Arc::new(Attachment));
        state.kernels = Arc::downgrade(&attachment);
        Ok((built, attachment))
    }
}
