//! The mistakes of the host's own program.

use super::report::{Report, Subject};
use crate::runtime::{CommandBuffer, Context, Event, Kernel, Memory, Program, Queue, Sampler, Semaphore, handle};
use std::any::Any;

/// For a buffer that is a launch's argument.
pub fn check_unmapped(buffer: &Memory, kernel: &str, argument: &str) {
    let in_parent = |parent: &Memory| parent.mappings.are_written(buffer.origin..buffer.origin + buffer.size);
    if buffer.mappings.are_written(0..buffer.size) || buffer.parent.as_deref().is_some_and(in_parent) {
        let message = format!("argument '{argument}' is mapped for writing; unmap it before the launch");
        let object = Some(Subject { name: argument.into(), size: Some(buffer.size as u64) });
        let report = Report { kernel: Some(kernel.into()), object, ..Report::new("mapped-buffer", message) };
        report.send(argument.into(), &buffer.context.reporter);
    }
}

pub fn unreleased_objects() -> Option<Report> {
    type Kind = (&'static str, fn(&dyn Any) -> bool);
    fn kind<T: handle::Object>() -> Kind {
        (T::NAME, |object| object.is::<T>())
    }
    let kinds = [kind::<Context>(), kind::<Queue>(), kind::<Memory>(), kind::<Program>(), kind::<Kernel>()];
    let others = [kind::<Event>(), kind::<Sampler>(), kind::<CommandBuffer>(), kind::<Semaphore>()];
    // The process is ending, and nothing is to be destroyed now.
    let held: &[_] = handle::held().collect::<Vec<_>>().leak();
    let counts =
        kinds.into_iter().chain(others).map(|(name, is_it)| (name, held.iter().filter(|&each| is_it(&**each)).count()));
    let allocations = held.iter().filter_map(|each| each.downcast_ref::<Context>()).flat_map(Context::allocations);
    let counts = counts.chain([("SVM or USM allocation", allocations.filter(|each| each.backing().is_some()).count())]);
    let phrase = |(name, count): (&str, usize)| format!("{count} {name}{}", if count == 1 { "" } else { "s" });
    let list: Vec<_> = counts.filter(|&(_, count)| count > 0).map(phrase).collect();
    (!list.is_empty()).then(|| Report::note("unreleased", format!("never released: {}", list.join(", "))))
}
