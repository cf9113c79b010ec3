//! The words of `FERRICL_SANITIZE`. The `ferricl` command reads them with this file too.

use serde::{Deserialize, Serialize};

/// What the sanitizer checks besides bounds, which all other checks rely on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checks {
    pub barriers: bool,
    pub local_races: bool,
    pub host: bool,
    pub global_races: bool,
    pub unwritten: bool,
}

impl Checks {
    pub const DEFAULT: Self =
        Self { barriers: true, local_races: true, host: true, global_races: false, unwritten: false };

    /// `None` if the list turns the sanitizer off.
    pub fn parse(list: &str) -> Result<Option<Self>, String> {
        if ["0", "off"].contains(&list) {
            return Ok(None);
        }
        let mut checks = Self::default();
        for word in list.split(',').map(str::trim) {
            match word {
                "bounds" => {}
                "barriers" => checks.barriers = true,
                "local-races" => checks.local_races = true,
                "host" => checks.host = true,
                "global-races" => checks.global_races = true,
                "unwritten" => checks.unwritten = true,
                "1" | "default" => (checks.barriers, checks.local_races, checks.host) = (true, true, true),
                "all" => checks = Self { global_races: true, unwritten: true, ..Self::DEFAULT },
                _ => {
                    let known = "bounds, barriers, local-races, host, global-races, unwritten, default and all";
                    return Err(format!("there is no check {word:?}, only {known}"));
                }
            }
        }
        Ok(Some(checks))
    }
}
