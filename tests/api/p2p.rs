//! cl_amd_copy_buffer_p2p.

use crate::extensions::*;
use crate::support::{Arg::*, *};

#[test]
fn copies_between_every_pair_of_devices_from_either_side_in_order() {
    // More than two staging chunks.
    let count = 2_300_000;
    for [from, to] in pairs() {
        for queue in [from.queue, to.queue] {
            let (source, target, gate) = (from.buffer(&ramp(count)), to.buffer(&vec![0u32; count]), to.gate());
            let written = from.run(from.kernel(STEP), &[Mem(source), Int(1)], &[64], &[]);
            let copy = after!([written, gate], clEnqueueCopyBufferP2PAMD(queue, source, target, 4, 8, 4 * (count - 3)));
            assert_eq!((status(copy), command_type(copy)), (CL_QUEUED, CL_COMMAND_COPY_BUFFER));
            open(gate);
            wait(copy);
            let copied = (1..count as u32 - 2).map(|i| if i < 64 { 3 * i + 1 } else { i });
            assert!(to.read::<u32>(target).into_iter().eq([0, 0].into_iter().chain(copied).chain([0])));
            [source, target].into_iter().for_each(|buffer| ok!(clReleaseMemObject(buffer)));
        }
    }
}

#[test]
fn errors() {
    let (env, other) = (Env::new(), Env::new());
    let (ours, theirs) = (env.buffer(&[0u8; 64]), other.buffer(&[0u8; 64]));
    let copy = |from, to, at, size| enqueue!(clEnqueueCopyBufferP2PAMD(env.queue, from, to, 0, at, size));
    assert_eq!(copy(env.queue, theirs, 0, 4), CL_INVALID_MEM_OBJECT);
    assert_eq!(copy(theirs, other.buffer(&[0u8; 64]), 0, 4), CL_INVALID_CONTEXT);
    assert_eq!(
        [copy(ours, theirs, 0, 0), copy(ours, theirs, 61, 4), copy(ours, theirs, usize::MAX, 2)],
        [CL_INVALID_VALUE; 3]
    );
    assert_eq!(copy(ours, ours, 2, 4), CL_MEM_COPY_OVERLAP);
}

#[test]
fn peers_are_other_gpus_of_the_same_vendor() {
    for device in devices() {
        let peers: Vec<usize> = ask!(clGetDeviceInfo(device, CL_DEVICE_P2P_DEVICES_AMD));
        assert_eq!(one!(u32, clGetDeviceInfo(device, CL_DEVICE_NUM_P2P_DEVICES_AMD)) as usize, peers.len());
        let vendor = |device| one!(u32, clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID));
        assert!(peers.iter().all(|&peer| peer != device as usize && vendor(peer as Handle) == vendor(device)));
    }
}
