//! Calls back into the application.

use parking_lot::Mutex;
use std::sync::LazyLock;
use std::sync::mpsc::{self, SendError, Sender};

type Call = Box<dyn FnOnce() + Send>;

/// Runs `call` on the driver's callback thread, where it may take the application's locks and call the API
/// without holding up any queue.
pub fn post(call: Call) {
    static CALLS: LazyLock<Sender<Call>> = LazyLock::new(|| {
        let (sender, calls) = mpsc::channel::<Call>();
        if let Err(error) = crate::threads::spawn("notify", move || calls.into_iter().for_each(|call| call())) {
            log::warn!("no thread for callbacks: {error}");
        }
        sender
    });
    if let Err(SendError(call)) = CALLS.send(call) {
        call();
    }
}

/// An object's destructor callbacks. They run when this is dropped, the latest first.
#[derive(Default)]
pub struct Destructors(Mutex<Vec<Call>>);

impl Destructors {
    pub fn add(&self, call: impl FnOnce() + Send + 'static) {
        self.0.lock().push(Box::new(call));
    }
}

impl Drop for Destructors {
    fn drop(&mut self) {
        self.0.get_mut().drain(..).rev().for_each(|call| call());
    }
}
