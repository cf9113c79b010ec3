//! Events.

use crate::args::objects;
use crate::prelude::*;

pub extern "C" fn clCreateUserEvent(context: Raw<Context>, status: Out<cl_int>) -> Raw<Event> {
    create(status, || Ok(Event::user(context.get()?)))
}

pub extern "C" fn clSetUserEventStatus(event: Raw<Event>, status: cl_int) -> cl_int {
    guard(|| event.get()?.set_user_status(status))
}

pub extern "C" fn clRetainEvent(event: Raw<Event>) -> cl_int {
    guard(|| event.retain())
}

pub extern "C" fn clReleaseEvent(event: Raw<Event>) -> cl_int {
    guard(|| event.release())
}

pub extern "C" fn clWaitForEvents(count: cl_uint, events: In<Raw<Event>>) -> cl_int {
    guard(|| Event::wait_for_all(&objects(events.non_empty(count, "event_list")?)?))
}

pub extern "C" fn clSetEventCallback(
    event: Raw<Event>,
    wanted: cl_int,
    callback: Option<extern "C" fn(Raw<Event>, cl_int, UserData)>,
    data: UserData,
) -> cl_int {
    guard(|| {
        let (event, callback) = (event.get()?, crate::args::required(callback)?);
        event.on_status(wanted, Box::new(move |event, status| callback(Raw::of(event), status, data)))
    })
}

pub extern "C" fn clGetEventInfo(
    event: Raw<Event>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (event, out) = (event.get()?, Reply::new(room, value, size));
        match name {
            CL_EVENT_COMMAND_QUEUE => out.handle(event.queue.as_ref()),
            CL_EVENT_CONTEXT => out.handle(&event.context),
            CL_EVENT_COMMAND_TYPE => out.put::<cl_command_type>(event.command_type),
            CL_EVENT_COMMAND_EXECUTION_STATUS => out.put::<cl_int>(event.status()),
            CL_EVENT_REFERENCE_COUNT => out.references(&*event),
            _ => out.unknown(name),
        }
    })
}

pub extern "C" fn clGetEventProfilingInfo(
    event: Raw<Event>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (event, out) = (event.get()?, Reply::new(room, value, size));
        let index = match name {
            CL_PROFILING_COMMAND_QUEUED => 0,
            CL_PROFILING_COMMAND_SUBMIT => 1,
            CL_PROFILING_COMMAND_START => 2,
            CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => 3,
            _ => return out.unknown(name),
        };
        out.put::<cl_ulong>(event.times()?[index])
    })
}
