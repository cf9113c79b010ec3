//! The disk cache of compiled programs.
//!
//! An entry's name hashes everything that is known before compiling. The entry lists each path that clang then
//! looked at, with what was there, and is valid while all of those are unchanged; the program binary follows.
//! A variant of a kernel has an entry of its own, which depends on nothing but its name.
//! The cache is an optimisation: any failure counts as a miss.

use super::builtins::rocm;
use super::frontend::OWN_FOLDER;
use super::{Binary, Built, ID, Kind, Unit};
use crate::settings::SETTINGS;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

#[derive(PartialEq, Serialize, Deserialize)]
enum Found {
    Nothing,
    Folder,
    File([u8; 32]),
    /// Something that may read differently next time.
    Unrepeatable,
}

fn tells_the_time(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    ["__DATE__", "__TIME__", "__TIMESTAMP__"].iter().any(|name| text.contains(name))
}

fn look_at(path: &[u8]) -> Found {
    let path = Path::new(OsStr::from_bytes(path));
    match fs::metadata(path) {
        Err(_) => Found::Nothing,
        Ok(found) if found.is_dir() => Found::Folder,
        Ok(found) => match found.is_file().then(|| fs::read(path)) {
            Some(Ok(text)) if !tells_the_time(&text) => Found::File(blake3::hash(&text).into()),
            _ => Found::Unrepeatable,
        },
    }
}

/// What a compilation saw of the disk.
#[derive(Default, Serialize, Deserialize)]
pub struct Inputs(BTreeMap<Vec<u8>, Found>);

impl Inputs {
    pub fn record(&mut self, path: &[u8]) {
        if SETTINGS.cache.is_some() && !path.starts_with(OWN_FOLDER.as_bytes()) {
            self.0.entry(path.to_vec()).or_insert_with(|| look_at(path));
        }
    }

    fn unchanged(&self) -> bool {
        self.0.iter().all(|(path, found)| *found != Found::Unrepeatable && *found == look_at(path))
    }
}

/// The file for one compilation, unless that cannot be cached.
pub struct Entry(Option<PathBuf>);

impl Entry {
    pub fn of(unit: &Unit, kind: Kind) -> Self {
        Self::named(&(unit, kind, rocm::stamp()))
    }

    pub fn named(key: &impl Serialize) -> Self {
        Self(SETTINGS.cache.as_ref().and_then(|folder| {
            let key = postcard::to_stdvec(&(ID, key)).ok().filter(|key| !tells_the_time(key))?;
            Some(folder.join(blake3::hash(&key).to_hex().as_str()))
        }))
    }

    pub fn load(&self) -> Option<Built> {
        let bytes = fs::read(self.0.as_ref()?).ok()?;
        let ((inputs, log), binary): ((Inputs, String), _) = postcard::take_from_bytes(&bytes).ok()?;
        let binary = Binary::decode(binary).ok().filter(|_| inputs.unchanged())?;
        log::debug!("build served from the cache");
        Some(Built { binary, log })
    }

    /// A file that changed during the compilation may have been read in either state, so nothing is stored then.
    pub fn store(&self, built: &Built, inputs: Inputs) {
        if self.0.is_some()
            && inputs.unchanged()
            && let Ok(head) = postcard::to_stdvec(&(inputs, &built.log))
        {
            self.write(&[&head, &built.binary.encode()]);
        }
    }

    pub fn load_value<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = fs::read(self.0.as_ref()?).ok()?;
        let (hash, value) = bytes.split_first_chunk::<{ blake3::OUT_LEN }>()?;
        postcard::from_bytes(value).ok().filter(|_| blake3::hash(value) == *hash)
    }

    pub fn store_value(&self, value: &impl Serialize) {
        if let Some(Ok(bytes)) = self.0.as_ref().map(|_| postcard::to_stdvec(value)) {
            self.write(&[blake3::hash(&bytes).as_bytes(), &bytes]);
        }
    }

    fn write(&self, parts: &[&[u8]]) {
        if let Some(path) = &self.0
            && let Err(error) = write(path, parts)
        {
            log::info!("cannot write to the cache at {}: {error}", path.display());
        }
    }
}

/// Readers see all of an entry or none of it.
fn write(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    parts.iter().try_for_each(|part| file.write_all(part))?;
    file.persist(path)?;
    Ok(())
}
