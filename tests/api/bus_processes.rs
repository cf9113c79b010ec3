//! Bus-addressable memory between processes.

use crate::bus::{surface, window};
use crate::extensions::*;
use crate::support::{Arg::*, *};
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};

fn task_of([surface, marker]: [u64; 2], more: u64) -> String {
    format!("{surface} {marker} {more}")
}

/// The address and the further number that the parent has passed.
fn given() -> Option<([u64; 2], u64)> {
    let numbers: Vec<u64> = child_task()?.split(' ').map(|word| word.parse().unwrap()).collect();
    Some(([numbers[0], numbers[1]], numbers[2]))
}

/// Starts a child, and returns with the rest of the line on which it has said "ready".
fn started(task: &str) -> (Child, String) {
    let mut child = child(task).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    let said = lines.find_map(|line| Some(line.split_once("ready ")?.1.to_owned())).unwrap();
    (child, said)
}

/// Until the parent has ended or killed us.
fn linger(saying: &str) {
    println!("ready {saying}");
    _ = std::io::stdin().read(&mut [0]);
}

fn kill(mut child: Child) {
    child.kill().and_then(|()| child.wait()).unwrap();
}

/// `draw` writes a frame with that number at that word.
fn pass_frames(draw: impl Fn(Env, Handle, u32, usize)) {
    if let Some((address, device)) = given() {
        let env = each_device().nth(device as usize).unwrap();
        let window = window(env, 0, address).unwrap();
        for frame in 1..=4 {
            draw(env, window, frame, 512 * (frame as usize - 1));
            after!([], clEnqueueWriteSignalAMD(env.queue, window, frame, 0));
        }
        env.finish();
        return ok!(clReleaseMemObject(window));
    }
    for (owner, writer) in each_device().flat_map(|owner| (0..devices().len()).map(move |writer| (owner, writer))) {
        let ((buffer, address), mut frames) = (surface(owner), [[0u32; 512]; 4]);
        for (index, frame) in frames.iter_mut().enumerate() {
            after!([], clEnqueueWaitSignalAMD(owner.queue, buffer, index as u32 + 1));
            after!([], clEnqueueReadBuffer(owner.queue, buffer, CL_FALSE, 2048 * index, 2048, into(frame)));
        }
        in_child(&task_of(address, writer as u64), &[]);
        owner.finish();
        assert_eq!(frames, [1, 2, 3, 4].map(|frame| [frame; 512]));
        ok!(clReleaseMemObject(window(owner, 0, address).unwrap()) | clReleaseMemObject(buffer));
    }
}

#[test]
fn a_kernels_frames_reach_another_process_between_every_pair_of_devices() {
    let source = "kernel void k(global uint *p, int frame, int at) { p[at + get_global_id(0)] = frame; }";
    pass_frames(|env, window, frame, at| {
        _ = env.run(env.kernel(source), &[Mem(window), Int(frame as i32), Int(at as i32)], &[512], &[])
    });
}

#[test]
fn so_do_those_of_a_fill() {
    pass_frames(|env, window, frame, at| {
        _ = after!([], clEnqueueFillBuffer(env.queue, window, from(&frame), 4, 4 * at, 2048))
    });
}

#[test]
fn the_owners_waits_fail_once_the_writer_has_died_and_another_may_take_its_place() {
    let env = Env::new();
    if let Some((address, value)) = given() {
        let window = window(env, 0, address).unwrap();
        wait(after!([], clEnqueueWriteSignalAMD(env.queue, window, value as u32, 0)));
        return linger("");
    }
    let (buffer, address) = surface(env);
    let read = || enqueue!(clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, 0, 4, into(&mut 0u32)));
    let [met, unmet] = [1, 2].map(|value| after!([], clEnqueueWaitSignalAMD(env.queue, buffer, value)));
    let (writer, _) = started(&task_of(address, 1));
    wait(met);
    assert_eq!((status(unmet), window(env, 0, address)), (CL_QUEUED, Err(CL_MEM_OBJECT_ALLOCATION_FAILURE)));
    kill(writer);
    assert!(read() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && status(unmet) < 0);
    assert_eq!(enqueue!(clEnqueueWaitSignalAMD(env.queue, buffer, 2)), CL_SUCCESS);
    fails!(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clFinish(env.queue));

    let (writer, _) = started(&task_of(address, 2));
    assert_eq!([enqueue!(clEnqueueWaitSignalAMD(env.queue, buffer, 2)), read()], [CL_SUCCESS; 2]);
    kill(writer);
}

#[test]
fn the_writers_commands_fail_once_the_owner_has_died() {
    let env = Env::new();
    if child_task().is_some() {
        return linger(&task_of(surface(env).1, 0));
    }
    let (owner, said) = started("");
    let address = [0, 1].map(|part| said.split(' ').nth(part).unwrap().parse().unwrap());
    let (opened, gate) = (window(env, 0, address).unwrap(), env.gate());
    after!([gate], clEnqueueFillBuffer(env.queue, opened, from(&1u32), 4, 0, 4096));
    let signal = after!([], clEnqueueWriteSignalAMD(env.queue, opened, 1, 0));
    kill(owner);
    open(gate);
    eventually(|| status(signal) == CL_OUT_OF_RESOURCES);
    assert_eq!(enqueue!(clEnqueueFillBuffer(env.queue, opened, from(&1u32), 4, 0, 4)), CL_OUT_OF_RESOURCES);
    assert_eq!(enqueue!(clEnqueueWriteSignalAMD(env.queue, opened, 2, 0)), CL_OUT_OF_RESOURCES);
    ok!(clReleaseMemObject(opened));
    assert_eq!(window(env, 0, address), Err(CL_MEM_OBJECT_ALLOCATION_FAILURE));
}

#[test]
fn a_guess_or_a_window_that_is_too_large_is_refused_and_leaks_nothing() {
    let env = Env::new();
    let Some((address @ [start, marker], _)) = given() else { return drop(in_child(&task_of(surface(env).1, 0), &[])) };
    ok!(clReleaseMemObject(window(env, 0, address).unwrap()));
    let (before, refused) = (count_own("fd"), Err(CL_MEM_OBJECT_ALLOCATION_FAILURE));
    for guess in [[start ^ 4096, marker], [start, marker ^ 4096], [start, start + 8192], [start ^ 1 << 40, marker]] {
        assert_eq!(window(env, 0, guess), refused);
    }
    assert_eq!(try_make!(clCreateBuffer(env.context, CL_MEM_EXTERNAL_PHYSICAL_AMD, 1 << 20, from(&address))), refused);
    (0..20).for_each(|_| ok!(clReleaseMemObject(window(env, 0, address).unwrap())));
    eventually(|| count_own("fd") <= before);
}

#[test]
fn another_user_is_refused_though_it_knows_the_address() {
    use std::os::fd::{AsRawFd, FromRawFd};
    const NOBODY: u32 = 65534;
    if raw!(libc::geteuid()) != 0 {
        skip!("only root can become another user");
    }
    let env = cpu!();
    let Some((address, _)) = given() else { return drop(in_child(&task_of(surface(env).1, 0), &[])) };
    // The driver's side would hang up first, so this speaks to the owner by itself.
    let answer_length = || {
        let mut socket = raw!(std::fs::File::from_raw_fd(libc::socket(libc::AF_UNIX, libc::SOCK_SEQPACKET, 0)));
        let name = format!("\0ferricl-bus-{:08x}", address[0] >> 32 & 0x3fff_ffff);
        let place = [&(libc::AF_UNIX as u16).to_ne_bytes(), name.as_bytes()].concat();
        assert_eq!(raw!(libc::connect(socket.as_raw_fd(), place.as_ptr().cast(), place.len() as u32)), 0);
        raw!(libc::send(socket.as_raw_fd(), from(&[1, address[0], address[1], 4096]), 32, libc::MSG_NOSIGNAL));
        socket.read(&mut [0; 512]).unwrap_or(0)
    };
    assert_eq!(raw!(libc::seteuid(NOBODY)), 0);
    assert_eq!((window(env, 0, address), answer_length()), (Err(CL_MEM_OBJECT_ALLOCATION_FAILURE), 0));
    assert_eq!((raw!(libc::seteuid(0)), answer_length()), (0, 24));
}

#[test]
fn a_surface_is_had_as_a_dma_buf_of_its_size() {
    let env = Env::new();
    let ((buffer, _), mut descriptor) = (surface(env), -1);
    fails!(CL_INVALID_MEM_OBJECT, clExportDmaBufFERRICL(env.buffer(&[0]), &mut descriptor));
    fails!(CL_INVALID_VALUE, clExportDmaBufFERRICL(buffer, null_mut()));
    if env.is_cpu() && std::fs::File::open("/dev/udmabuf").is_err() {
        fails!(CL_INVALID_OPERATION, clExportDmaBufFERRICL(buffer, &mut descriptor));
        skip!("there is no /dev/udmabuf");
    }
    ok!(clExportDmaBufFERRICL(buffer, &mut descriptor));
    let facts = std::fs::read_to_string(format!("/proc/self/fdinfo/{descriptor}")).unwrap();
    assert!(facts.contains("exp_name") && raw!(libc::lseek(descriptor, 0, libc::SEEK_END)) >= 8192, "{facts}");
    assert_eq!(raw!(libc::close(descriptor)), 0);
}
