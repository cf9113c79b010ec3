//! The words of `FERRICL_SANITIZE`. The `ferricl` command reads them with this file too.

use serde::{Deserialize, Serialize};

/// What the sanitizer checks besides bounds, which all other checks rely on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checks {
    pub flags: bool,
    pub barriers: bool,
    pub local_races: bool,
    pub host: bool,
    pub global_races: bool,
    pub unwritten: bool,
}

impl Checks {
    pub const DEFAULT: Self =
        Self { flags: true, barriers: true, local_races: true, host: true, global_races: false, unwritten: false };

    /// `None` if the list turns the sanitizer off. A minus sign takes a word's checks out again.
    pub fn parse(list: &str) -> Result<Option<Self>, String> {
        if ["0", "off"].contains(&list) {
            return Ok(None);
        }
        let mut checks = Self::default();
        for word in list.split(',').map(str::trim) {
            let Self { flags, barriers, local_races, host, global_races, unwritten } = &mut checks;
            let named = match word.strip_prefix('-').filter(|&name| name != "bounds").unwrap_or(word) {
                "bounds" | "flags" => vec![flags],
                "barriers" => vec![barriers],
                "local-races" => vec![local_races],
                "host" => vec![host],
                "global-races" => vec![global_races],
                "unwritten" => vec![unwritten],
                "1" | "default" => vec![flags, barriers, local_races, host],
                "all" => vec![flags, barriers, local_races, host, global_races, unwritten],
                _ => {
                    let known = "bounds, flags, barriers, local-races, host, global-races, unwritten, default and all";
                    return Err(format!("there is no check {word:?}, only {known}"));
                }
            };
            named.into_iter().for_each(|check| *check = !word.starts_with('-'));
        }
        Ok(Some(checks))
    }
}
