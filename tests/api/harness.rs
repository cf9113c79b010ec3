//! Runs the tests as Rust's own harness would, but counts one that cannot run here as ignored, and prints why.

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use std::panic::resume_unwind;
use std::process::ExitCode;
use std::thread;

pub struct Test {
    pub path: &'static str,
    pub body: fn(),
}

inventory::collect!(Test);

struct Skipped(String);

/// Ends the test that this thread runs.
pub fn skip(reason: String) -> ! {
    resume_unwind(Box::new(Skipped(reason)))
}

/// The thread has the test's name, by which the test can run itself again in another process.
fn run(name: &str, body: fn()) -> Result<Completion, Failed> {
    match thread::Builder::new().name(name.into()).spawn(body)?.join() {
        Ok(()) => Ok(Completion::Completed),
        Err(payload) => match payload.downcast::<Skipped>() {
            Ok(skipped) => Ok(Completion::ignored_with(skipped.0)),
            Err(payload) => Err(payload.downcast::<String>().map_or(Failed::without_message(), Failed::from)),
        },
    }
}

pub fn main() -> ExitCode {
    let trial = |test: &'static Test| {
        let (_crate, name) = test.path.split_once("::").unwrap();
        Trial::ignorable_test(name, || run(name, test.body))
    };
    let mut trials: Vec<_> = inventory::iter::<Test>.into_iter().map(trial).collect();
    trials.sort_by(|one, other| one.name().cmp(other.name()));
    // libtest-mimic takes one filter, where Rust's harness takes any number.
    let (mut filters, mut words, mut previous) = (Vec::new(), Vec::new(), None);
    for word in std::env::args() {
        let takes_value = |option: &String| ["--skip", "--test-threads", "--format", "--color"].contains(&&**option);
        let is_filter = !word.starts_with('-') && previous.is_some_and(|previous| !takes_value(&previous));
        previous = Some(word.clone());
        if is_filter { filters.push(word) } else { words.push(word) }
    }
    let arguments = Arguments::from_iter(words);
    let matches = |name: &str, filter: &String| if arguments.exact { name == filter } else { name.contains(filter) };
    trials.retain(|trial| filters.is_empty() || filters.iter().any(|filter| matches(trial.name(), filter)));
    libtest_mimic::run(&arguments, trials).exit_code()
}
