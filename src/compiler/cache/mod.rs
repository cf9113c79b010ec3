//! The disk cache of compiled programs.
//!
//! An entry's name hashes everything that is known before compiling. The entry lists each path that clang then
//! looked at, with what was there, and is valid while all of those are unchanged; the program binary follows.
//! A variant of a kernel has an entry of its own, which depends on nothing but its name.
//! The cache is an optimisation: any failure counts as a miss.

mod folder;

pub use folder::Folder;

use super::front::OWN_FOLDER;
use super::{Binary, Built, ID, Kind, Unit};
use crate::heap;
use crate::settings::SETTINGS;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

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

/// The place of one compilation, unless that cannot be cached.
pub struct Entry(Option<(Folder, blake3::Hash)>);

impl Entry {
    pub fn of(unit: &Unit, kind: Kind) -> Self {
        Self::named(&(unit, kind, unit.target.family.libraries_on_disk()))
    }

    pub fn named(key: &impl Serialize) -> Self {
        // A dump has to see the passes run.
        Self(Folder::get().filter(|_| SETTINGS.dump.is_none()).and_then(|folder| {
            let key = postcard::to_stdvec(&(ID, key)).ok().filter(|key| !tells_the_time(key))?;
            Some((folder, blake3::hash(&key)))
        }))
    }

    pub fn load(&self) -> Option<Built> {
        let bytes = self.read()?;
        let ((inputs, log), binary): ((Inputs, String), _) = postcard::take_from_bytes(&bytes).ok()?;
        let binary = Binary::decode(binary).ok().filter(|_| inputs.unchanged())?;
        log::debug!("build served from the cache");
        Some(Built { binary, log })
    }

    /// A file that changed during the compilation may have been read in either state, so nothing is stored then.
    pub fn store(&self, built: &Built, inputs: Inputs) {
        if let Some((folder, name)) = &self.0
            && inputs.unchanged()
            && let Ok(head) = postcard::to_stdvec(&(inputs, &built.log))
            && let Ok(binary) = built.binary.encode()
            && heap::check_room(head.len() + binary.len()).is_ok()
        {
            folder.write(name, &[head, binary].concat());
        }
    }

    pub fn load_value<T: DeserializeOwned>(&self) -> Option<T> {
        postcard::from_bytes(&self.read()?).ok()
    }

    pub fn store_value(&self, value: &impl Serialize) {
        if let Some((folder, name)) = &self.0
            && let Ok(bytes) = postcard::to_stdvec(value)
        {
            folder.write(name, &bytes);
        }
    }

    fn read(&self) -> Option<Vec<u8>> {
        let has_room_to_decode = |bytes: &Vec<u8>| heap::check_room(2 * bytes.len()).is_ok();
        self.0.as_ref().and_then(|(folder, name)| folder.read(name)).filter(has_room_to_decode)
    }
}
