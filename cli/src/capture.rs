//! `ferricl run --capture`. The driver does the recording.

use anyhow::{Context, Result};
use ferricl_capture::{Contents, Reader, Record, Writer};
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

/// Refuses a folder that the driver would refuse in silence.
pub fn begin(folder: &Path, program: &mut Command) -> Result<()> {
    Writer::open(folder, 0).with_context(|| format!("cannot capture in {}", folder.display()))?;
    program.env("FERRICL_CAPTURE", std::path::absolute(folder)?);
    Ok(())
}

pub fn summary(folder: &Path) -> String {
    let records: Vec<_> = match Reader(folder).records() {
        Ok(records) => records.into_iter().map(|(_, record)| record).collect(),
        Err(error) => return format!("\nThe capture is damaged: {}\n", printable(&error.to_string())),
    };
    let launches = records.iter().filter_map(|record| match &record.contents {
        Contents::Launch(launch) => Some((&record.kernel, &launch.program)),
        Contents::LeftOut(_) => None,
    });
    let (count, kernels) = (launches.clone().count(), launches.collect::<BTreeSet<_>>().len());
    format!("\n{} holds {count} launches of {kernels} kernels.\n{}", folder.display(), remarks(records.iter()))
}

/// A line for each kernel that is missing or incomplete.
pub fn remarks<'a>(records: impl Iterator<Item = &'a Record>) -> String {
    const FROM_BINARY: &str = "only FerriCL can replay it, since it came as a binary; empty the program's own cache";
    let remark = |record: &Record| match &record.contents {
        Contents::LeftOut(why) => Some(format!("{} is left out: {why}", record.kernel)),
        Contents::Launch(launch) => {
            launch.program.is_from_binary().then(|| format!("{}: {FROM_BINARY}", record.kernel))
        }
    };
    records.filter_map(remark).collect::<BTreeSet<_>>().iter().map(|line| printable(line) + "\n").collect()
}

/// A text from a capture or from another driver, which must not control the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', " ")
}
