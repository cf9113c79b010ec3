//! Where ROCm is installed.

use crate::settings::SETTINGS;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

/// The folders that may hold ROCm's `lib`, best first.
pub fn roots() -> Vec<PathBuf> {
    roots_in(&SETTINGS.rocm)
}

/// Newer releases live in `core-X.Y`, of which `core` links to one. Only a meta package adds the older layout to them.
fn roots_in(prefix: &Path) -> Vec<PathBuf> {
    let version = |folder: &Path| -> Option<Vec<u32>> {
        folder.file_name()?.to_str()?.strip_prefix("core-")?.split('.').map(|part| part.parse().ok()).collect()
    };
    let entries = prefix.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut releases: Vec<_> = entries.filter(|folder| version(folder).is_some()).collect();
    releases.sort_by_key(|folder| Reverse(version(folder)));
    [prefix.to_owned(), prefix.join("core")].into_iter().chain(releases).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_old_layout_comes_first_and_then_the_newest_release() {
        let prefix = tempfile::tempdir().unwrap();
        for folder in ["core-7.9", "core-7.10", "core-notes", "lib"] {
            std::fs::create_dir(prefix.path().join(folder)).unwrap();
        }
        assert_eq!(roots_in(prefix.path()), ["", "core", "core-7.10", "core-7.9"].map(|name| prefix.path().join(name)));
    }
}
