//! Building, compiling and linking. All three have ended when they return.

use super::load::{load, report_needs};
use super::{Build, Origin, Program};
use crate::compiler::{self, Binary, Built, Flags, Input, Kind, Options, Target, Text, Unit};
use crate::heap::{self, Exhausted};
use crate::runtime::capture::{self, Recipe};
use crate::runtime::cl::*;
use crate::runtime::{Context, Device, Result};
use crate::trace::Span;
use std::sync::Arc;

/// What the compiler made for one device, or its log.
type Outcome = std::result::Result<Built, String>;

impl Program {
    /// `devices` may be empty for all of the program's.
    pub fn build(&self, devices: &[Arc<Device>], text: &[u8]) -> Result<()> {
        ensure!(!matches!(self.origin, Origin::Linked), CL_INVALID_OPERATION, "a linked program cannot be built");
        let options = read_options(text, Options::for_compiler)?;
        self.each_device(
            devices,
            text,
            [CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE],
            options,
            |device, old, options| match (&self.origin, old) {
                _ if let Some(input) = self.input() => {
                    compile(self.unit(device, input, options, &[]), Kind::Executable, text)
                }
                (Origin::Assembly(text), _) => heap::check_room(super::GROWTH_WHEN_READ * text.len())
                    .map_err(compiler::out_of_memory)
                    .and_then(|()| compiler::assemble(&device.caps().target, text)),
                (_, Some(binary)) => finish_binary(&target_for(&self.context, device), binary),
                (_, None) => Err("error: there is no binary for this device\n".into()),
            },
        )
    }

    fn unit(&self, device: &Device, input: Input, options: &Options, headers: &[(Vec<u8>, Text)]) -> Unit {
        let (target, language) = (target_for(&self.context, device), device.language());
        Unit { target, language, options: options.clone(), input, headers: headers.to_vec() }
    }

    pub fn compile(&self, devices: &[Arc<Device>], text: &[u8], headers: &[(Vec<u8>, Arc<Self>)]) -> Result<()> {
        let no_source = || error!(CL_INVALID_OPERATION, "a program or a header has no source");
        let input = self.input().ok_or_else(no_source)?;
        let headers = if matches!(input, Input::Spirv(_)) { &[] } else { headers };
        let headers = headers.iter().map(|(name, header)| Some((name.clone(), header.source()?.clone())));
        let headers: Vec<_> = headers.collect::<Option<_>>().ok_or_else(no_source)?;
        let (codes, options) =
            ([CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE], read_options(text, Options::for_compiler)?);
        self.each_device(devices, text, codes, options, |device, _, options| {
            compile(self.unit(device, input.clone(), options, &headers), Kind::Object, text)
        })
    }

    /// The outer error means that linking could not begin. After the inner one, the program holds the log.
    pub fn link(
        context: Arc<Context>,
        devices: Vec<Arc<Device>>,
        text: &[u8],
        inputs: &[Arc<Self>],
    ) -> Result<(Arc<Self>, Result<()>)> {
        devices.iter().try_for_each(|device| context.check_device(device))?;
        let devices = if devices.is_empty() { context.devices.clone() } else { devices };
        let options =
            read_options(text, Options::for_linker)?.map_err(|why| error!(CL_INVALID_LINKER_OPTIONS, "{why}"))?;
        let kind = if options.create_library { Kind::Library } else { Kind::Executable };

        let parts_for = |device: &Arc<Device>| -> Vec<_> {
            let builds = inputs.iter().filter_map(|input| input.build_for(device).ok());
            let binaries = builds.filter(|build| build.status != CL_BUILD_IN_PROGRESS).filter_map(|build| build.binary);
            binaries.filter(|binary| binary.kind != Kind::Executable).collect()
        };
        // A device for which nothing is compiled is passed over.
        let linkable: Vec<_> = devices.iter().filter(|device| !parts_for(device).is_empty()).cloned().collect();
        let is_whole = !linkable.is_empty() && linkable.iter().all(|device| parts_for(device).len() == inputs.len());
        ensure!(is_whole, CL_INVALID_OPERATION, "not every input is a compiled object or a library for the device");

        let builds = vec![Build::none(None); devices.len()];
        let program = Self::new(context, devices, Origin::Linked, builds);
        let codes = [CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE];
        let linked = program.each_device(&linkable, text, codes, Ok(options), |device, _, options| {
            let (target, parts) = (target_for(&program.context, device), parts_for(device));
            let built = compiler::link(&target, parts.clone(), kind, options.flags)?;
            Ok(with_recipe(built, || Recipe::of_link(&parts, text)))
        });
        Ok((program, linked))
    }

    /// Runs one step for each device and records how it went. `codes` are the errors for bad options and failure.
    fn each_device(
        &self,
        devices: &[Arc<Device>],
        text: &[u8],
        [bad_options, failure]: [cl_int; 2],
        options: std::result::Result<Options, String>,
        step: impl Fn(&Arc<Device>, Option<Arc<Binary>>, &Options) -> Outcome,
    ) -> Result<()> {
        self.context.check_alive()?;
        let devices = if devices.is_empty() { &self.devices } else { devices };
        let mut result = Ok(());
        for (index, given) in self.begin(devices)? {
            let device = &self.devices[index];
            let _span = Span::of_build(|| format!("a program for {}", device.caps().board));
            let outcome = match &options {
                Ok(options) => step(device, given.clone(), options),
                Err(why) => Err(format!("error: {why}\n")),
            };
            let options_text = text.into();
            let build = match outcome.and_then(|built| Ok((load(&self.context, device, &built)?, built))) {
                Ok((executable, Built { binary, mut log })) => {
                    let is_verbose = options.as_ref().is_ok_and(|options| options.is_verbose);
                    if is_verbose && device.caps().is_present && device.has_extension("cl_nv_compiler_options") {
                        log.extend(executable.iter().map(|executable| report_needs(executable, device)));
                    }
                    let (binary, executable) = (Some(binary.into()), executable.map(Arc::new));
                    Build { status: CL_BUILD_SUCCESS, options: options_text, log: log.into(), binary, executable }
                }
                Err(log) => {
                    let code = match options {
                        _ if log.ends_with(&compiler::out_of_memory(Exhausted)) => CL_OUT_OF_HOST_MEMORY,
                        Ok(_) => failure,
                        Err(_) => bad_options,
                    };
                    result = Err(error!(code, "{}", log.trim_end()));
                    Build { status: CL_BUILD_ERROR, options: options_text, log: log.into(), ..Build::none(given) }
                }
            };
            self.state.lock().builds[index] = build;
        }
        result
    }

    /// Marks the builds as in progress. Returns their indices, each with the binary that the application gave.
    fn begin(&self, devices: &[Arc<Device>]) -> Result<Vec<(usize, Option<Arc<Binary>>)>> {
        let mut indices: Vec<_> = devices.iter().map(|device| self.index_of(device)).collect::<Result<_>>()?;
        // A build for a device is one for its sub-devices too.
        let is_part = |index: &usize| self.devices[*index].lineage().any(|whole| devices.contains(whole));
        indices.extend((0..self.devices.len()).filter(is_part));
        indices.sort_unstable();
        indices.dedup();
        let mut state = self.state.lock();
        ensure!(state.kernels.strong_count() == 0, CL_INVALID_OPERATION, "the program still has kernel objects");
        let is_idle = indices.iter().all(|&index| state.builds[index].status != CL_BUILD_IN_PROGRESS);
        ensure!(is_idle, CL_INVALID_OPERATION, "the program is being built");
        let begin = |index: usize| {
            let given = state.builds[index].binary.take().filter(|_| matches!(self.origin, Origin::Binaries));
            state.builds[index] = Build { status: CL_BUILD_IN_PROGRESS, ..Build::none(given.clone()) };
            (index, given)
        };
        Ok(indices.into_iter().map(begin).collect())
    }
}

fn compile(unit: Unit, kind: Kind, options: &[u8]) -> Outcome {
    Ok(with_recipe(compiler::compile(unit.clone(), kind)?, || Recipe::of_unit(&unit, options)))
}

/// Tells the capture, if there is one, what the binary is made from.
fn with_recipe(built: Built, recipe: impl FnOnce() -> Recipe) -> Built {
    if capture::is_on() {
        recipe().note_as_origin_of(&built.binary);
    }
    built
}

/// Each word of the options is a vector of its own, and is copied several times on its way to clang.
fn read_options<T>(text: &[u8], read: fn(&[u8]) -> T) -> Result<T> {
    heap::check_room(text.len().saturating_mul(64))?;
    Ok(read(text))
}

/// Only a context that can be terminated pays for kernels that can be stopped.
fn target_for(context: &Context, device: &Device) -> Target {
    let mut target = device.caps().target.clone();
    target.stoppable = context.stop_flag.is_some();
    target
}

/// A binary from another release, or for another processor of the family, is compiled afresh from its bitcode.
fn finish_binary(target: &Target, binary: Arc<Binary>) -> Outcome {
    match binary.code_for(target) {
        Some(code) => {
            let bytes = binary.bitcode.len() + code.bytes.len() + code.halfway.len();
            heap::check_room(bytes).map_err(compiler::out_of_memory)?;
            Ok(Built { binary: Arc::unwrap_or_clone(binary), log: String::new() })
        }
        None => compiler::link(target, vec![binary], Kind::Executable, Flags::default()),
    }
}
