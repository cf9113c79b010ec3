//! The cache's files. Any number of processes use them at once, and none ever waits for another.
//!
//! The folder may hold other things, and other users' entries. Those are neither read nor removed.

use crate::files;
use crate::settings::SETTINGS;
use blake3::Hash;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Starts the name of an entry that is being written, or whose writer was killed.
const DRAFT: &str = ".ferricl-draft";
/// A file with a byte for each block in use. Appending to it needs no lock, and saves reading the whole folder.
const TALLY: &str = ".ferricl-tally";
const BLOCK: u64 = 4096;

pub struct Folder {
    pub path: &'static Path,
    pub most_bytes: u64,
}

impl Folder {
    /// `None` if the cache is off.
    pub fn get() -> Option<Self> {
        Some(Self { path: SETTINGS.cache.as_ref()?, most_bytes: SETTINGS.cache_bytes })
    }

    pub(super) fn read(&self, name: &Hash) -> Option<Vec<u8>> {
        let (mut file, mut bytes) = (open(File::options().read(true), &self.file(name)).ok()?, Vec::new());
        file.read_to_end(&mut bytes).ok()?;
        let checksum = bytes.split_off(bytes.len().checked_sub(blake3::OUT_LEN)?);
        if blake3::keyed_hash(name.as_bytes(), &bytes) != *checksum {
            return None;
        }
        // Eviction goes by this time, so a spoilt entry that got it would push out a sound one.
        _ = file.set_modified(SystemTime::now());
        Some(bytes)
    }

    pub(super) fn write(&self, name: &Hash, bytes: &[u8]) {
        self.write_parts(name, [bytes, blake3::keyed_hash(name.as_bytes(), bytes).as_bytes()]);
    }

    /// Makes an entry that is the text and no more, for other programs to read. Returns its path.
    pub(in crate::compiler) fn keep_text(&self, text: &[u8]) -> Option<Vec<u8>> {
        let name = blake3::hash(text);
        self.write_parts(&name, [text, &[]]);
        Some(std::path::absolute(self.file(&name)).ok()?.into_os_string().into_encoded_bytes())
    }

    fn write_parts(&self, name: &Hash, parts: [&[u8]; 2]) {
        if let Err(error) = files::growing(|| self.try_write(name, parts)) {
            log::info!("cannot write to the cache at {}: {error}", self.path.display());
        }
    }

    /// Readers see all of an entry or none of it.
    fn try_write(&self, name: &Hash, [bytes, checksum]: [&[u8]; 2]) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(self.path)?;
        self.make_room((bytes.len() + checksum.len()) as u64)?;
        let mut draft = tempfile::Builder::new().prefix(DRAFT).tempfile_in(self.path)?;
        draft.write_all(bytes)?;
        draft.write_all(checksum)?;
        Ok(draft.persist(self.file(name)).map(drop)?)
    }

    /// When the cache is full, the entries that were used longest ago go, until a quarter of it is free.
    fn make_room(&self, bytes: u64) -> io::Result<()> {
        let (needed, most) = (bytes.div_ceil(BLOCK), self.most_bytes / BLOCK);
        if needed > most {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let mut tally = open(File::options().append(true).create(true), &self.tally())?;
        tally.write_all(&vec![0; needed as usize])?;
        // A new tally knows nothing of the entries that are there.
        if (needed + 1..=most).contains(&tally.metadata()?.len()) {
            return Ok(());
        }
        let (mut entries, mut kept, mut is_full) = (self.entries()?, needed, false);
        entries.sort_by_key(|(_, found)| std::cmp::Reverse(found.modified().ok()));
        for (path, found) in entries {
            let blocks = found.len().div_ceil(BLOCK);
            is_full |= kept + blocks > most / 4 * 3;
            if is_full { _ = fs::remove_file(path) } else { kept += blocks }
        }
        tally.set_len(kept)
    }

    /// Drafts count too.
    pub fn entries(&self) -> io::Result<Vec<(PathBuf, Metadata)>> {
        let listing = match fs::read_dir(self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing?,
        };
        let is_ours = |name: &str| Hash::from_hex(name).is_ok() || name.starts_with(DRAFT);
        let ours = listing.flatten().filter(|entry| entry.file_name().to_str().is_some_and(is_ours));
        Ok(ours.filter_map(|entry| Some((entry.path(), entry.metadata().ok().filter(is_private)?))).collect())
    }

    pub fn clear(&self) -> io::Result<()> {
        let mut files = self.entries()?.into_iter().map(|(path, _)| path).chain([self.tally()]);
        files.try_for_each(|path| match fs::remove_file(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        })
    }

    fn tally(&self) -> PathBuf {
        self.path.join(format!("{TALLY}-{}", user()))
    }

    fn file(&self, name: &Hash) -> PathBuf {
        self.path.join(name.to_hex().as_str())
    }
}

fn user() -> u32 {
    // SAFETY: the call has no preconditions.
    unsafe { libc::geteuid() }
}

/// An entry is code that this process will run.
fn is_private(found: &Metadata) -> bool {
    found.is_file() && found.uid() == user() && found.mode() & 0o022 == 0
}

fn open(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    let file = options.mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)?;
    if is_private(&file.metadata()?) { Ok(file) } else { Err(ErrorKind::PermissionDenied.into()) }
}
