//! `ferricl compile` and `ferricl check`.

use crate::client::{Context, Device, Driver, Handle, call, is_spirv, query};
use anyhow::{Context as _, Result, ensure};
use cl_sys::*;
use std::ffi::CString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Request {
    /// A GPU's processor, such as gfx1100 or sm_90, or `cpu` for this machine's. No GPU is needed
    #[arg(long, default_value = "cpu")]
    target: String,
    #[arg(long, value_enum, default_value_t = Form::Binary)]
    emit: Form,
    /// Where to write the result; `-` is standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The options of clBuildProgram, as one argument
    #[arg(long, default_value = "", allow_hyphen_values = true)]
    options: String,
    /// OpenCL C source, or a SPIR-V module
    file: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    /// FerriCL's program binary
    Binary,
    /// A GPU's bare code object or PTX; for the CPU, an internal form that cannot be loaded
    Code,
    /// Assembly text
    Asm,
    /// Optimised LLVM IR
    Ir,
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn device_for(target: &str) -> Result<Device> {
    if target == "cpu" {
        let is_cpu =
            |device: &Device| device.info::<u64>(CL_DEVICE_TYPE).is_ok_and(|kind| kind == [CL_DEVICE_TYPE_CPU]);
        return Driver::get()?.devices()?.into_iter().find(is_cpu).context("FERRICL_BACKENDS leaves out the CPU");
    }
    let name = CString::new(target)?;
    let device = call!(clGetOfflineDeviceFERRICL(name.as_ptr()) -> Handle);
    ensure!(
        !device.is_null(),
        "the compiler does not know {target}; name a processor such as gfx1100 or sm_90, or cpu"
    );
    Ok(Device(device))
}

pub fn compile(request: &Request) -> Result<()> {
    let (source, context) = (read(&request.file)?, Context::new(device_for(&request.target)?)?);
    let folder = request.file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let options = format!("-I \"{}\" {}", folder.display().to_string().replace('"', "\\\""), request.options);
    // Clang looks beside the including file first, and takes a program's source to lie in the working folder.
    let path = request.file.to_str().filter(|path| !path.contains(['"', '\n']));
    let source = match path.filter(|_| folder != Path::new(".") && request.file.is_file() && !is_spirv(&source)) {
        Some(path) => format!("#include \"{path}\"\n").into_bytes(),
        None => source,
    };
    let named = |log: String| log.replace("<source>", &request.file.display().to_string());
    let program = context.build(&source, &options).map_err(|error| anyhow::anyhow!(named(error.to_string())))?;
    eprint!("{}", named(context.log(&program)?));

    let form = |name: &std::ffi::CStr| {
        query(|room, value, size| call!(clGetProgramFormFERRICL(program.raw, name.as_ptr(), room, value, size)))
    };
    let bytes = match request.emit {
        Form::Binary => context.binary(&program),
        Form::Code => form(c"code"),
        Form::Asm => form(c"asm"),
        Form::Ir => form(c"ir"),
    }?;
    let written = if request.output == Path::new("-") {
        std::io::stdout().write_all(&bytes)
    } else {
        fs::write(&request.output, bytes)
    };
    written.with_context(|| format!("cannot write {}", request.output.display()))
}

/// Returns whether the file suits any of the devices: those of `targets`, or else this machine's.
pub fn check(file: &Path, targets: &[String]) -> Result<bool> {
    let binary = read(file)?;
    let devices = if targets.is_empty() {
        Driver::get()?.devices()
    } else {
        targets.iter().map(|target| device_for(target)).collect()
    };
    devices?.into_iter().try_fold(false, |suits_any, device| {
        let why = match is_spirv(&binary) {
            true => Context::new(device)?.build(&binary, "").err().map_or(String::new(), |error| error.to_string()),
            false => device.objection_to(&binary)?,
        };
        println!("{}: {}{why}", device.text(CL_DEVICE_NAME)?, if why.is_empty() { "suits" } else { "does not suit: " });
        Ok(suits_any || why.is_empty())
    })
}
