//! Making and ending contexts, over EGL and GLX.

use super::buffers::take_turns;
use super::support::*;
use super::textures::{bytes, reverse};
use crate::support::*;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

macro_rules! x {
    ($library:literal, $name:ident($($argument:expr),*)) => {
        call_c(function_in($library, stringify!($name)), &[$($argument as usize),*])
    };
}

fn close(env: Env) {
    ok!(clReleaseCommandQueue(env.queue) | clReleaseContext(env.context));
}

#[test]
fn every_device_may_share_and_the_contexts_own_comes_first() {
    let properties = Gl::desktop().properties();
    let all: Vec<usize> = ask!(clGetGLContextInfoKHR(properties.as_ptr(), CL_DEVICES_FOR_GL_CONTEXT_KHR));
    assert_eq!(all.len(), devices().len());
    assert_eq!(one!(usize, clGetGLContextInfoKHR(properties.as_ptr(), CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR)), all[0]);
    fails!(CL_INVALID_VALUE, clGetGLContextInfoKHR(properties.as_ptr(), 1, 0, null_mut(), null_mut()));
}

#[test]
fn gl_is_not_loaded_unless_the_application_has_it() {
    continue_alone!();
    let gl = Gl { display: 8, context: 8, system: CL_EGL_DISPLAY_KHR };
    for system in [CL_EGL_DISPLAY_KHR, CL_GLX_DISPLAY_KHR] {
        let made =
            try_make!(clCreateContext(Gl { system, ..gl }.properties().as_ptr(), 1, &devices()[0], None, null_mut()));
        assert_eq!(made, Err(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR));
    }
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    assert!(!maps.contains("/libEGL.") && !maps.contains("/libGL"));
}

#[test]
fn contexts_leave_no_thread_or_descriptor_and_outlive_their_display() {
    if child_task().is_none() {
        return drop(in_child("", &[]));
    }
    let (gl, device) = (Gl::desktop(), devices()[0]);
    let round = || {
        let env = gl.shared_with(&[device]);
        let shared = make!(clCreateFromGLBuffer(env.context, 0, buffer(&ramp(64))));
        assert_eq!(borrowing(env, &[shared], || env.read::<u32>(shared)), ramp(64));
        ok!(clReleaseMemObject(shared));
        close(env);
    };
    let ours = || {
        let name = |task: std::fs::DirEntry| std::fs::read_to_string(task.path().join("comm")).unwrap_or_default();
        std::fs::read_dir("/proc/self/task").unwrap().flatten().map(name).filter(|name| name == "ferricl-gl\n").count()
    };
    round();
    let (threads, descriptors) = (ours(), count_own("fd"));
    (0..20).for_each(|_| round());
    eventually(|| ours() <= threads && count_own("fd") <= descriptors);

    let env = gl.shared_with(&[device]);
    let shared = make!(clCreateFromGLBuffer(env.context, 0, buffer(&ramp(64))));
    gl!(eglMakeCurrent(gl.display, 0, 0, 0));
    gl!(eglTerminate(gl.display));
    assert_eq!(acquire(env, &[shared]), CL_INVALID_GL_OBJECT);
    ok!(clReleaseMemObject(shared));
    close(env);
}

#[test]
fn over_glx_too_and_the_display_may_close_first() {
    if child_task().is_none() {
        let server = Command::new("Xvfb")
            .env_remove("LD_PRELOAD")
            .args(["-displayfd", "1", "-nolisten", "tcp"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let Ok(mut server) = server else { skip!("Xvfb is not installed") };
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let outcome = std::panic::catch_unwind(|| in_child("", &[("DISPLAY", &format!(":{number}"))]));
        raw!(libc::kill(server.id() as i32, libc::SIGTERM));
        server.wait().unwrap();
        return drop(outcome.unwrap_or_else(|cause| std::panic::resume_unwind(cause)));
    }
    let (display, mut count) = (x!("libX11.so.6", XOpenDisplay(0)), 0i32);
    // GLX_DRAWABLE_TYPE: GLX_PBUFFER_BIT.
    let configurations = x!("libGL.so.1", glXChooseFBConfig(display, 0, [0x8010, 4, 0].as_ptr(), &raw mut count));
    let configuration = raw!(*(configurations as *const usize));
    let context = x!("libGL.so.1", glXCreateNewContext(display, configuration, 0x8014, 0, 1));
    let surface = x!("libGL.so.1", glXCreatePbuffer(display, configuration, [0x8041, 8, 0x8040, 8, 0].as_ptr()));
    x!("libGL.so.1", glXMakeContextCurrent(display, surface, surface, context));
    let gl = Gl { display, context, system: CL_GLX_DISPLAY_KHR };

    let stranger = Gl { context: pages(1) as usize, ..gl }.properties();
    let made = try_make!(clCreateContext(stranger.as_ptr(), 1, &devices()[0], None, null_mut()));
    assert_eq!(made, Err(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR));
    let (first, env) = (gl.shared_with(&devices()[..1]), gl.shared_with(&devices()[..1]));
    take_turns(first);
    close(first);
    let name = texture(TEXTURE_2D, NEAREST);
    define(TEXTURE_2D, 0, COLOUR, [4, 4, 1], &bytes(64));
    let image = make!(clCreateFromGLTexture(env.context, 0, TEXTURE_2D, 0, name));
    let new = reverse(env, image, [4, 4, 1], &bytes(64));
    assert_eq!(level_of::<u8>(TEXTURE_2D, 0, COLOUR, 64), new);
    assert_eq!(
        [x!("libGL.so.1", glXGetCurrentContext()), x!("libGL.so.1", glXGetCurrentDrawable())],
        [context, surface]
    );

    x!("libGL.so.1", glXMakeContextCurrent(display, 0, 0, 0));
    x!("libX11.so.6", XCloseDisplay(display));
    assert_eq!(acquire(env, &[image]), CL_INVALID_GL_OBJECT);
    ok!(clReleaseMemObject(image));
    close(env);
}
