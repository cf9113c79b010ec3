//! Finds the ICD loader that a program would use, and asks that for its platforms. It is asked in a process of its own,
//! since it loads other drivers.

use crate::cl::*;
use crate::client::{check, query, text};
use crate::{install, loader};
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Python's packages that may each have a loader of their own.
const PACKAGES: [&str; 4] = ["pyopencl", "openmm", "tinygrad", "dpctl"];
const PATIENCE: Duration = Duration::from_secs(60);

/// A user of OpenCL.
pub struct Client {
    pub title: String,
    /// It ends up in [`serve`].
    probe: Command,
}

#[derive(Serialize, Deserialize)]
pub struct Sight {
    pub loader: PathBuf,
    pub platforms: Vec<Platform>,
}

#[derive(Serialize, Deserialize)]
pub struct Platform {
    pub name: String,
    /// The library, if it is one of FerriCL's, under whatever name.
    pub ferricl: Option<PathBuf>,
}

impl Client {
    /// Ordinary programs, and the Python of the active environment.
    pub fn usual() -> Result<Vec<Self>> {
        let python = install::environment().map(|prefix| prefix.join("bin/python")).filter(|python| python.exists());
        let mut all = vec![Self::of_loader("Programs that bring no loader".into(), loader::NAME.as_ref())?];
        all.extend(python.map(|python| Self::in_python(&python)).transpose()?.into_iter().flatten());
        Ok(all)
    }

    /// The program is not run, unless it is Python itself.
    pub fn within(program: &Path) -> Result<Vec<Self>> {
        let file = locate(program)?;
        if let Some(python) = python_for(&file)? {
            return Self::in_python(&python);
        }
        let needs = Command::new("ldd").arg(&file).output().context("cannot run ldd")?.stdout;
        let needs = String::from_utf8_lossy(&needs);
        let linked = needs
            .lines()
            .filter(|line| line.contains("libOpenCL"))
            .find_map(|line| line.split_once(" => ")?.1.rsplit_once(" ("));
        let title =
            format!("{}{}", file.display(), if linked.is_some() { "" } else { ", if it opens the usual loader" });
        Ok(vec![Self::of_loader(title, linked.map_or(loader::NAME, |(path, _)| path).as_ref())?])
    }

    fn of_loader(title: String, loader: &OsStr) -> Result<Self> {
        let mut probe = Command::new(std::env::current_exe()?);
        probe.arg("probe-loader").arg(loader);
        Ok(Self { title, probe })
    }

    fn in_python(python: &Path) -> Result<Vec<Self>> {
        let script = |arguments: &[&OsStr]| {
            let mut command = Command::new(python);
            command.args(["-B", "-c", include_str!("probe.py")]).args(arguments);
            command
        };
        let installed = output_of(script(&["installed".as_ref()]).args(PACKAGES));
        let installed = installed.with_context(|| format!("cannot ask {}", python.display()))?;
        let own = std::env::current_exe()?;
        let client =
            |title, package: &str| Self { title, probe: script(&["probe".as_ref(), package.as_ref(), own.as_ref()]) };
        let packages = installed.split_whitespace().map(|name| client(format!("{name} in {}", python.display()), name));
        let mut all: Vec<_> = packages.collect();
        all.extend(all.is_empty().then(|| client(python.display().to_string(), "ctypes")));
        Ok(all)
    }

    pub fn look(mut self) -> Result<Sight> {
        Ok(serde_json::from_str(&output_of(&mut self.probe)?)?)
    }
}

/// As a shell would, but a script in the current folder counts too.
fn locate(program: &Path) -> Result<PathBuf> {
    let path = std::env::var_os("PATH").filter(|_| program.components().count() == 1).unwrap_or_default();
    let mut places = std::env::split_paths(&path).chain([PathBuf::new()]).map(|folder| folder.join(program));
    let found =
        places.find(|place| place.is_file()).with_context(|| format!("there is no program {}", program.display()))?;
    Ok(std::path::absolute(found)?)
}

/// The Python that the file is, or that would run it.
fn python_for(file: &Path) -> Result<Option<PathBuf>> {
    let is_python = |path: &Path| path.file_name().is_some_and(|name| name.as_bytes().starts_with(b"python"));
    let mut line = Vec::new();
    let opened = File::open(file).with_context(|| format!("cannot read {}", file.display()))?;
    BufReader::new(opened.take(4096)).read_until(b'\n', &mut line)?;
    let words = line.strip_prefix(b"#!").unwrap_or_default().split(u8::is_ascii_whitespace);
    let interpreter = words.map(|word| Path::new(OsStr::from_bytes(word))).find(|word| is_python(word));
    let by_name = if file.extension() == Some("py".as_ref()) {
        Some("python3".as_ref())
    } else {
        is_python(file).then_some(file)
    };
    interpreter.or(by_name).map(locate).transpose()
}

/// The last line that a command prints; a driver may print others. If it fails, that of its standard error.
fn output_of(command: &mut Command) -> Result<String> {
    let [mut out, mut errors] = [tempfile::tempfile()?, tempfile::tempfile()?];
    let mut child = command.stdin(Stdio::null()).stdout(out.try_clone()?).stderr(errors.try_clone()?).spawn()?;
    let start = Instant::now();
    while child.try_wait()?.is_none() {
        if start.elapsed() > PATIENCE {
            _ = child.kill();
            bail!("the loader or one of its drivers has not answered in {PATIENCE:?}");
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    let (status, mut bytes) = (child.wait()?, Vec::new());
    let file = if status.success() { &mut out } else { &mut errors };
    file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
    let line = text(bytes).lines().last().unwrap_or_default().trim_start_matches("ferricl: ").to_owned();
    ensure!(status.code().is_some(), "the loader or one of its drivers has crashed ({status})");
    ensure!(status.success(), line);
    Ok(line)
}

/// Prints what a loader offers, as a [`Sight`].
pub fn serve(name: &Path) -> Result<()> {
    type List = extern "C" fn(cl_uint, *mut usize, *mut cl_uint) -> cl_int;
    type Ask = extern "C" fn(usize, cl_uint, usize, *mut u8, *mut usize) -> cl_int;
    type Find = extern "C" fn(usize, *const c_char) -> *const c_void;
    let advice = match loader::obedient() {
        Some(_) => "`ferricl run --` supplies one",
        None => "install ocl-icd-libopencl1 (Debian) or ocl-icd (Red Hat, conda)",
    };
    // SAFETY: a loader does nothing until it is called. It stays loaded, and the signatures are the specification's.
    let (library, list, ask, find) = unsafe {
        let library = libloading::Library::new(name);
        let library = match name.exists() {
            true => library.with_context(|| format!("cannot load {}", name.display()))?,
            false => library.ok().with_context(|| format!("there is no ICD loader; {advice}"))?,
        };
        let library = &*Box::leak(Box::new(library));
        let find = library.get::<Find>("clGetExtensionFunctionAddressForPlatform")?;
        (library, library.get::<List>("clGetPlatformIDs")?, library.get::<Ask>("clGetPlatformInfo")?, find)
    };
    let (mut handles, mut count) = ([0; 64], 0);
    list(64, handles.as_mut_ptr(), &mut count);
    let platforms = handles.iter().take(count as usize).map(|&handle| {
        let name =
            query(|room, value, size| check("clGetPlatformInfo", ask(handle, CL_PLATFORM_NAME, room, value, size)));
        Platform {
            name: name.map(text).unwrap_or_default(),
            ferricl: loader::file_at(find(handle, c"clGetDiagnosisFERRICL".as_ptr())),
        }
    });
    let sight = Sight { loader: loader::file_of(library).unwrap_or(name.into()), platforms: platforms.collect() };
    println!("\n{}", serde_json::to_string(&sight)?);
    Ok(())
}
