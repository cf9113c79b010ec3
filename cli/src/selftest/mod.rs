//! `ferricl selftest`.

mod core;

use crate::client::{Context, Driver, Queue};
use anyhow::{Result, bail, ensure};
use cl_sys::CL_DEVICE_NAME;
use std::fmt::Debug;

/// What a check runs on.
struct Bench {
    context: Context,
    queue: Queue,
}

type Check = (&'static str, fn(&Bench) -> Result<()>);

fn same<T: PartialEq + Debug>(got: Vec<T>, expected: impl IntoIterator<Item = T>) -> Result<()> {
    let expected: Vec<_> = expected.into_iter().collect();
    ensure!(got.len() == expected.len(), "{} values, expected {}", got.len(), expected.len());
    match got.iter().zip(&expected).position(|(got, expected)| got != expected) {
        Some(index) => bail!("value {index} is {:?}, expected {:?}", got[index], expected[index]),
        None => Ok(()),
    }
}

pub fn run() -> Result<bool> {
    let (mut passed, mut failed) = (0, 0);
    for device in Driver::get()?.devices()? {
        println!("{}", device.text(CL_DEVICE_NAME)?);
        for (name, check) in core::CHECKS {
            let bench = Context::new(device).and_then(|context| Ok(Bench { queue: context.queue()?, context }));
            match bench.and_then(|bench| check(&bench)) {
                Ok(()) => {
                    println!("  ok      {name}");
                    passed += 1;
                }
                Err(error) => {
                    println!("  FAILED  {name}: {error:#}");
                    failed += 1;
                }
            }
        }
    }
    println!("{passed} passed, {failed} failed");
    Ok(failed == 0)
}
