//! Adds to a capture. Any number of processes may do so at once.

use crate::{BLOBS, Blob, Contents, RECORD_SUFFIX, Record, ending_for};
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

/// A file with the number of bytes in use. Whoever writes holds its lock.
const TALLY: &str = "tally";
/// What a file takes on a disk is a multiple of this.
const BLOCK: u64 = 4096;
/// One part in so many of the limit is kept for the records that say what was left out.
const SHARE_FOR_REASONS: u64 = 16;

pub struct Writer {
    folder: PathBuf,
    most_bytes: u64,
}

impl Writer {
    /// Makes the folder, unless it exists.
    pub fn open(folder: &Path, most_bytes: u64) -> io::Result<Self> {
        let writer = Self { folder: std::path::absolute(folder)?, most_bytes };
        for folder in [&writer.folder, &writer.folder.join(BLOBS)] {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            let found = folder.metadata()?;
            // SAFETY: the call has no preconditions.
            if found.uid() != unsafe { libc::geteuid() } || found.mode() & 0o002 != 0 {
                return Err(io::Error::other("the folder is another user's, or anyone may write in it"));
            }
        }
        // The user may have deleted files since the last count.
        let tally = writer.lock_tally()?;
        let records = fs::read_dir(&writer.folder)?.flatten();
        let records = records.filter(|entry| entry.file_name().to_string_lossy().ends_with(RECORD_SUFFIX));
        let files = records.chain(fs::read_dir(writer.folder.join(BLOBS))?.flatten());
        let used: u64 = files.filter_map(|entry| Some(entry.metadata().ok()?.len().next_multiple_of(BLOCK))).sum();
        tally.write_all_at(&used.to_le_bytes(), 0).map(|()| writer)
    }

    /// Stores a record with the blobs that it names, or else fails with [`ErrorKind::QuotaExceeded`] and stores none.
    pub fn add(&self, record: &Record, blobs: &[(&Blob, &[u8])]) -> io::Result<()> {
        let text = serde_json::to_vec(record)?;
        let plain = |character: char| if character.is_ascii_alphanumeric() { character } else { '_' };
        let name: String = record.kernel.chars().take(64).map(plain).collect();
        let path = self.folder.join(format!("{name}.{}{}", record.number, ending_for(&text)));
        let mut files: Vec<_> =
            blobs.iter().map(|&(blob, contents)| (self.folder.join(BLOBS).join(&blob.blake3), contents)).collect();
        files.sort_by(|(one, _), (other, _)| one.cmp(other));
        files.dedup_by(|(one, _), (other, _)| one == other);
        // The record comes last, so that it never lacks a blob.
        files.push((path, &text));

        let (tally, mut used) = (self.lock_tally()?, [0; 8]);
        tally.read_exact_at(&mut used, 0)?;
        files.retain(|(path, _)| !path.exists());
        let needed: u64 = files.iter().map(|(_, contents)| (contents.len() as u64).next_multiple_of(BLOCK)).sum();
        let total = u64::from_le_bytes(used).saturating_add(needed);
        let most =
            if matches!(record.contents, Contents::Launch(_)) { self.room_for_launches() } else { self.most_bytes };
        if total > most {
            return Err(ErrorKind::QuotaExceeded.into());
        }
        tally.write_all_at(&total.to_le_bytes(), 0)?;
        files.iter().try_for_each(|(path, contents)| {
            let mut draft = tempfile::NamedTempFile::new_in(self.folder.join(BLOBS))?;
            draft.write_all(contents)?;
            Ok(draft.persist(path).map(drop)?)
        })
    }

    /// What all the launches may take together.
    pub fn room_for_launches(&self) -> u64 {
        self.most_bytes - self.most_bytes / SHARE_FOR_REASONS
    }

    fn lock_tally(&self) -> io::Result<File> {
        let mut options = File::options();
        options.read(true).write(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW);
        let tally = options.open(self.folder.join(BLOBS).join(TALLY))?;
        // On a file system that has no locks, several processes together may pass the limit.
        _ = tally.lock();
        Ok(tally)
    }
}
