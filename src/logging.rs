//! The log behind `FERRICL_LOG`. Without that setting the driver prints nothing, not even for a panic.

use crate::settings::SETTINGS;
use log::{LevelFilter, Log, Metadata, Record};
use std::io::Write;
use std::sync::OnceLock;

/// Rules such as `warn,compiler=debug`. The last one that matches a record's module decides.
struct Filter(Vec<(String, LevelFilter)>);

impl Filter {
    fn parse(text: &str) -> Self {
        let rule = |rule: &str| match (rule.split_once('='), rule.parse()) {
            (Some((module, level)), _) => (module.to_owned(), level.parse().unwrap_or(LevelFilter::Trace)),
            (None, Ok(level)) => (String::new(), level),
            (None, Err(_)) if rule == "1" => (String::new(), LevelFilter::Info),
            (None, Err(_)) => (rule.to_owned(), LevelFilter::Debug),
        };
        Self(text.split(',').map(str::trim).filter(|text| !text.is_empty()).map(rule).collect())
    }
}

impl Log for Filter {
    fn enabled(&self, record: &Metadata<'_>) -> bool {
        let rule = self.0.iter().rfind(|(module, _)| record.target().contains(module.as_str()));
        rule.is_some_and(|&(_, level)| record.level() <= level)
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            let line = format!("ferricl {}: {}\n", record.level().as_str().to_lowercase(), record.args());
            // There is nowhere left to report a closed standard error.
            let _ = std::io::stderr().write_all(line.as_bytes());
        }
    }

    fn flush(&self) {}
}

/// Starts the log. The logger and the panic hook belong to this library's own copy of `std`.
pub fn start() {
    static FILTER: OnceLock<Filter> = OnceLock::new();
    std::panic::set_hook(Box::new(|panic| log::error!("internal error: {panic}")));
    if let Some(rules) = &SETTINGS.log
        && log::set_logger(FILTER.get_or_init(|| Filter::parse(rules))).is_ok()
    {
        log::set_max_level(LevelFilter::Trace);
    }
}
