//! Reads a capture, and refuses what is damaged.

use crate::{BLOBS, Blob, Contents, Image, Launch, Passed, RECORD_SUFFIX, Record, VERSION, ending_for};
use serde::Deserialize;
use std::collections::BTreeSet;
use std::fs;
use std::io::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};

/// A record has a few bytes for each argument and for each allocation that the kernel reaches.
const MOST_RECORD_BYTES: u64 = 256 << 20;

pub struct Reader<'a>(pub &'a Path);

impl Reader<'_> {
    /// Each record with its path, sorted by that.
    pub fn records(&self) -> Result<Vec<(PathBuf, Record)>> {
        let listing = fs::read_dir(self.0).map_err(|error| about(self.0, error))?;
        let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.to_string_lossy().ends_with(RECORD_SUFFIX));
        paths.sort();
        paths.into_iter().map(|path| Self::record(&path).map(|record| (path, record))).collect()
    }

    pub fn record(path: &Path) -> Result<Record> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let read = || {
            let text = read_file(path, MOST_RECORD_BYTES)?;
            if let Ok(Versioned { version }) = serde_json::from_slice(&text)
                && version != VERSION
            {
                return Err(Error::other(format!("it has format version {version}, and this release reads {VERSION}")));
            }
            check(path.to_string_lossy().ends_with(&ending_for(&text)), "it does not have the checksum in its name")?;
            let record: Record = serde_json::from_slice(&text)?;
            if let Contents::Launch(launch) = &record.contents {
                launch.check()?;
            }
            Ok(record)
        };
        read().map_err(|error| about(path, error))
    }

    pub fn blob(&self, blob: &Blob) -> Result<Vec<u8>> {
        let hash = blake3::Hash::from_hex(&blob.blake3).map_err(|_| Error::other("a blob's name is no hash"))?;
        let path = self.0.join(BLOBS).join(hash.to_string());
        let read = || {
            let contents = read_file(&path, blob.bytes as u64)?;
            check(contents.len() == blob.bytes, "it is truncated")?;
            check(blake3::hash(&contents) == hash, "its checksum is wrong").map(|()| contents)
        };
        read().map_err(|error| about(&path, error))
    }

    /// Reads each blob of these launches once.
    pub fn check_blobs<'l>(&self, launches: impl Iterator<Item = &'l Launch>) -> Result<()> {
        let blobs_of =
            |launch: &'l Launch| launch.memory.iter().map(|block| &block.contents).chain(launch.program.blobs());
        launches.flat_map(blobs_of).collect::<BTreeSet<_>>().into_iter().try_for_each(|blob| self.blob(blob).map(drop))
    }
}

impl Launch {
    fn check(&self) -> Result<()> {
        let dimensions = self.global.len();
        let agree =
            self.offset.len() == dimensions && self.local.as_ref().is_none_or(|local| local.len() == dimensions);
        check(agree && (1..=3).contains(&dimensions), "its range is malformed")?;
        for block in &self.memory {
            let ends = block.address.is_none_or(|address| address.checked_add(block.contents.bytes as u64).is_some());
            let fits = block.image.is_none_or(|image| image.bytes().is_some_and(|bytes| bytes <= block.contents.bytes));
            check(ends && fits, "a block of its memory is malformed")?;
        }
        self.arguments.iter().try_for_each(|argument| {
            let Passed::Memory { block, offset, bytes } = argument.passed else { return Ok(()) };
            let room = self.memory.get(block).and_then(|block| block.contents.bytes.checked_sub(offset));
            check(room.is_some_and(|room| bytes <= room), "an argument lies outside its memory")
        })
    }
}

impl Image {
    fn bytes(&self) -> Option<usize> {
        let slice = self.row_pitch.checked_mul(self.height.max(1))?.max(self.slice_pitch);
        slice.checked_mul(self.depth.max(self.layers).max(1))
    }
}

fn read_file(path: &Path, most_bytes: u64) -> Result<Vec<u8>> {
    let found = path.metadata()?;
    check(found.is_file(), "it is not a regular file")?;
    check(found.len() <= most_bytes, "it is too long")?;
    fs::read(path)
}

fn check(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(ErrorKind::InvalidData, otherwise)) }
}

fn about(path: &Path, error: Error) -> Error {
    Error::new(error.kind(), format!("{path:?}: {error}"))
}
