//! Buffers, and the order of GL's commands and ours.

use super::support::*;
use crate::command_buffers::Recording;
use crate::extensions::*;
use crate::support::{Arg::*, *};

const COUNT: usize = 1 << 18;

/// Neither side ever waits for the other explicitly.
pub fn take_turns(env: Env) {
    let (name, mut expected) = (buffer(&ramp(COUNT)), ramp(COUNT));
    let (shared, kernel) = (make!(clCreateFromGLBuffer(env.context, CL_MEM_READ_WRITE, name)), env.kernel(STEP));
    for round in 0..4 {
        expected[round] = 1000;
        gl!(glBufferSubData(ARRAY_BUFFER, 4 * round, 4, &raw const expected[round]));
        borrowing(env, &[shared], || ok!(clReleaseEvent(env.run(kernel, &[Mem(shared), Int(5)], &[COUNT], &[]))));
        expected.iter_mut().for_each(|value| *value = *value * 3 + 5);
        assert!(contents(name, COUNT) == expected);
    }
    ok!(clReleaseMemObject(shared) | clReleaseKernel(kernel));
}

#[test]
fn each_side_sees_what_the_other_has_written() {
    Gl::desktop().each_way().into_iter().for_each(take_turns);
}

#[test]
fn the_applications_state_is_as_it_left_it() {
    let gl = Gl::desktop();
    for env in gl.each_way() {
        let (shown, name) = (texture(TEXTURE_2D, NEAREST), buffer(&ramp(64)));
        define(TEXTURE_2D, 0, COLOUR, [3, 3, 1], &ramp(9));
        let (other, bound) = (texture(TEXTURE_2D, NEAREST), buffer(&ramp(4)));
        // GL_PACK_ROW_LENGTH, and then a mistake that the application has yet to ask about.
        gl!(glPixelStorei(0x0D02, 77));
        gl!(glBindBuffer(PIXEL_PACK_BUFFER, bound));
        gl!(glEnable(0xFFFF));
        let objects = [
            make!(clCreateFromGLBuffer(env.context, 0, name)),
            make!(clCreateFromGLTexture(env.context, 0, TEXTURE_2D, 0, shown)),
        ];
        borrowing(env, &objects, || {
            assert_eq!(crate::images::pixels::<u32>(env, objects[1], [3, 3, 1]), ramp(9));
            after!(
                [],
                clEnqueueCopyBufferToImage(env.queue, objects[0], objects[1], 8, [0; 3].as_ptr(), [3, 3, 1].as_ptr())
            );
        });
        // The bindings of the array buffer, the 2D texture and the pack buffer.
        assert_eq!([0x8894, 0x8069, 0x88ED, 0x0D02].map(integer), [bound, other, bound, 77]);
        assert_eq!([gl!(glGetError()) as u32, gl!(glGetError()) as u32], [0x0500, NO_ERROR]);
        assert_eq!(gl!(eglGetCurrentContext()), gl.context);
        gl!(glPixelStorei(0x0D02, 0));
        gl!(glBindBuffer(PIXEL_PACK_BUFFER, 0));
    }
}

#[test]
fn sub_buffers_maps_and_command_buffers_reach_the_buffer() {
    for env in Gl::desktop().each_way() {
        let name = buffer(&ramp(128));
        let shared = make!(clCreateFromGLBuffer(env.context, 0, name));
        let (upper, recording) = (sub_buffer(shared, 0, 256, 256).unwrap(), Recording::new(env, 0));
        recording.launch(env.kernel(ADD_ONE), &[Mem(upper)], 64);
        recording.finalise();
        borrowing(env, &[shared, shared], || {
            recording.replay(&[]);
            let mapped =
                make!(clEnqueueMapBuffer(env.queue, shared, CL_TRUE, CL_MAP_WRITE, 0, 512, 0, null(), null_mut()));
            words(mapped, 128)[1] += words(mapped, 128)[127];
            after!([], clEnqueueUnmapMemObject(env.queue, shared, mapped));
        });
        let mut expected: Vec<_> = (0..128).map(|index| index + index / 64).collect();
        expected[1] += 128;
        assert_eq!(contents(name, 128), expected);
        let (mut kind, mut number) = (0, 0);
        ok!(clGetGLObjectInfo(shared, &mut kind, &mut number));
        assert_eq!([kind, number], [CL_GL_OBJECT_BUFFER, name]);
    }
}

#[test]
fn a_thread_with_no_context_waits_for_a_fence_and_is_not_held_by_its_release() {
    for env in Gl::desktop().each_way() {
        let (name, kernel) = (buffer(&ramp(COUNT)), env.kernel(ADD_ONE) as usize);
        gl!(glFinish());
        gl!(glBufferSubData(ARRAY_BUFFER, 0, 4, from(&70u32)));
        let fence = gl!(glFenceSync(SYNC_GPU_COMMANDS_COMPLETE, 0));
        let linked = make!(clCreateEventFromGLsyncKHR(env.context, fence));
        gl!(glDeleteSync(fence));
        assert_eq!(command_type(linked), CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR);
        assert!(one!(usize, clGetEventInfo(linked, CL_EVENT_COMMAND_QUEUE)) == 0);
        fails!(CL_INVALID_EVENT, clSetUserEventStatus(linked, CL_COMPLETE));
        fails!(CL_INVALID_EVENT, clEnqueueMarkerWithWaitList(env.queue, 1, &linked, null_mut()));

        let (env, linked) = (&env, linked as usize);
        let elsewhere = move || {
            let (shared, gate) = (make!(clCreateFromGLBuffer(env.context, 0, name)), env.gate());
            let acquired = after!([linked as Handle, gate], clEnqueueAcquireGLObjects(env.queue, 1, &shared));
            env.run(kernel as Handle, &[Mem(shared)], &[COUNT], &[]);
            let released = after!([], clEnqueueReleaseGLObjects(env.queue, 1, &shared));
            open(gate);
            wait(released);
            assert_eq!(
                [acquired, released].map(command_type),
                [CL_COMMAND_ACQUIRE_GL_OBJECTS, CL_COMMAND_RELEASE_GL_OBJECTS]
            );
            ok!(clReleaseMemObject(shared));
        };
        std::thread::scope(|scope| scope.spawn(elsewhere).join().unwrap());
        assert_eq!(status(linked as Handle), CL_COMPLETE);
        let found = contents(name, COUNT);
        assert!(found[0] == 71 && found[1..] == ramp(COUNT + 1)[2..]);
    }
}

#[test]
fn a_buffer_that_the_application_keeps_mapped_is_shared_too() {
    const PERSISTENT_AND_COHERENT: u32 = 0xC0;
    for env in Gl::desktop().each_way() {
        let (name, access) = (buffer::<u32>(&[]), MAP_READ_BIT | MAP_WRITE_BIT | PERSISTENT_AND_COHERENT);
        gl!(glBufferStorage(ARRAY_BUFFER, 256, ramp(64).as_ptr(), access));
        let mapped = gl!(glMapBufferRange(ARRAY_BUFFER, 0, 256, access)) as Handle;
        let shared = make!(clCreateFromGLBuffer(env.context, 0, name));
        words(mapped, 64)[0] = 9;
        borrowing(env, &[shared], || env.run(env.kernel(ADD_ONE), &[Mem(shared)], &[64], &[]));
        gl!(glFinish());
        assert_eq!(words(mapped, 64), [&[10], &ramp(65)[2..]].concat(), "on the CPU: {}", env.is_cpu());
    }
}
