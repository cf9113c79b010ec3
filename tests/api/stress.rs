//! Many threads at once, and very long chains of commands.

use crate::support::{Arg::*, *};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

const THREADS: u64 = 16;
const ITEMS: usize = 64;
const BYTES: usize = 4 * ITEMS;
const CHAIN: usize = 100_000;

static CALLBACKS_DUE: AtomicUsize = AtomicUsize::new(0);

/// Calls `body` once the event is complete, and then releases the event.
fn then(event: Handle, body: impl FnOnce() + 'static) {
    extern "C" fn call(event: Handle, outcome: cl_int, body: Handle) {
        assert_eq!([outcome, status(event)], [CL_COMPLETE; 2]);
        raw!(Box::from_raw(body.cast::<Box<dyn FnOnce()>>()))();
        ok!(clReleaseEvent(event));
        CALLBACKS_DUE.fetch_sub(1, SeqCst);
    }
    CALLBACKS_DUE.fetch_add(1, SeqCst);
    let body: Box<dyn FnOnce()> = Box::new(body);
    ok!(clRetainEvent(event));
    ok!(clSetEventCallback(event, CL_COMPLETE, Some(call), Box::into_raw(Box::new(body)).cast()));
}

/// One thread's buffer. Its commands go to any queue, and only their events keep them in order.
struct Worker<'a> {
    shared: &'a [Env],
    own: Env,
    random: Random,
    kernel: Handle,
    buffer: Handle,
    last: Handle,
    expected: u32,
}

impl Worker<'_> {
    fn follow(&mut self, event: Handle) {
        ok!(clReleaseEvent(std::mem::replace(&mut self.last, event)));
    }

    fn step(&mut self) {
        let env = if self.random.below(3) == 0 { self.own } else { self.random.pick(self.shared) };
        let (buffer, last, value) = (self.buffer, self.last, self.random.next() as u32);
        match self.random.below(40) {
            0..20 => {
                set_arguments(self.kernel, &[Mem(buffer), Int(value as i32)]);
                self.follow(env.try_launch(self.kernel, &[ITEMS], &[], &[last]).unwrap());
                self.expected = self.expected.wrapping_mul(3).wrapping_add(value);
            }
            20..23 => {
                self.follow(after!([last], clEnqueueFillBuffer(env.queue, buffer, from(&value), 4, 0, BYTES)));
                self.expected = value;
            }
            23..27 => {
                self.buffer = env.buffer(&[0u32; ITEMS]);
                self.follow(after!([last], clEnqueueCopyBuffer(env.queue, buffer, self.buffer, 0, 0, BYTES)));
                ok!(clReleaseMemObject(buffer));
            }
            27..31 => {
                let (gate, queue) = (env.gate(), self.shared[0].queue);
                ok!(clRetainEvent(gate));
                then(last, move || {
                    assert_eq!(enqueue!(clEnqueueMarkerWithWaitList(queue)), CL_SUCCESS);
                    open(gate);
                    ok!(clReleaseEvent(gate));
                });
                self.follow(gate);
            }
            31..34 => {
                let (mut got, expected) = (Box::new([0u32; ITEMS]), self.expected);
                self.follow(after!(
                    [last],
                    clEnqueueReadBuffer(env.queue, buffer, CL_FALSE, 0, BYTES, into(&mut *got))
                ));
                then(self.last, move || assert_eq!(*got, [expected; ITEMS]));
            }
            34..37 => self.check(env),
            37 => env.finish(),
            38 => {
                let old = self.own.queue;
                self.own = env.with_queue(u64::from(value & 3));
                ok!(clReleaseCommandQueue(old));
            }
            _ if value.is_multiple_of(16) => {
                let program = env.build_here(STEP, "");
                ok!(clReleaseKernel(std::mem::replace(&mut self.kernel, kernel_of(program))));
                ok!(clReleaseProgram(program));
            }
            _ => wait(last),
        }
    }

    fn check(&mut self, env: Env) {
        let (queue, none) = (env.queue, null_mut());
        let map = make!(clEnqueueMapBuffer(queue, self.buffer, CL_TRUE, CL_MAP_READ, 0, BYTES, 1, &self.last, none));
        assert_eq!(words(map, ITEMS), [self.expected; ITEMS]);
        self.follow(after!([], clEnqueueUnmapMemObject(queue, self.buffer, map)));
    }
}

/// `TEST_STRESS_SECONDS` makes it go on for that long.
#[test]
fn threads_create_enqueue_wait_and_release_at_random() {
    let seconds = std::env::var("TEST_STRESS_SECONDS").map_or(0, |text| text.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let queues = |env: Env| {
        [0, 0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE].map(|bits| env.with_queue(bits))
    };
    let shared: Vec<_> = Env::sharing(&devices()).into_iter().flat_map(queues).collect();
    let work = |seed| {
        let own = shared[0].with_queue(0);
        let (kernel, buffer) = (kernel_of(own.build_here(STEP, "")), own.buffer(&[0u32; ITEMS]));
        let last = after!([], clEnqueueMarkerWithWaitList(own.queue));
        let mut worker = Worker { shared: &shared, own, random: Random(seed), kernel, buffer, last, expected: 0 };
        let steps = (0..).take_while(|&step| step < 500 || Instant::now() < end).map(|_| worker.step()).count();
        worker.check(worker.own);
        steps
    };
    let steps: usize = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..THREADS).map(|seed| scope.spawn(move || work(seed))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    eventually(|| CALLBACKS_DUE.load(SeqCst) == 0);
    println!("{steps} steps");
}

/// Each command waits for the one before, and the first for a user event.
fn chain(envs: [Env; 2], gate_status: cl_int) -> (cl_int, u32) {
    let (kernel, buffer, gate) = (envs[0].kernel(ADD_ONE), envs[0].buffer(&[0u32]), envs[0].gate());
    set_arguments(kernel, &[Mem(buffer)]);
    ok!(clRetainEvent(gate));
    let last = envs.iter().cycle().take(CHAIN).fold(gate, |before, env| {
        let event = env.try_launch(kernel, &[1], &[], &[before]).unwrap();
        ok!(clReleaseEvent(before));
        event
    });
    ok!(clSetUserEventStatus(gate, gate_status));
    (raw!(clWaitForEvents(1, &last)), envs[0].read(buffer)[0])
}

#[test]
fn a_long_chain_of_events_runs_or_fails_as_a_whole() {
    let env = Env::new();
    let envs = [env, env.with_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)];
    assert_eq!(chain(envs, CL_COMPLETE), (CL_SUCCESS, CHAIN as u32));
    assert_eq!(chain(envs, -1), (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, 0));
}

#[test]
fn many_launches_and_markers_wait_behind_one_user_event() {
    let env = Env::new().with_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    let (kernel, buffer, gate) =
        (env.kernel("kernel void k(global uint *p) { atomic_inc(p); }"), env.buffer(&[0u32]), env.gate());
    set_arguments(kernel, &[Mem(buffer)]);
    for _ in 0..CHAIN {
        ok!(clEnqueueNDRangeKernel(env.queue, kernel, 1, null(), &1, null(), 1, &gate, null_mut()));
        assert_eq!(enqueue!(clEnqueueMarkerWithWaitList(env.queue)), CL_SUCCESS);
    }
    open(gate);
    env.finish();
    assert_eq!(env.read::<u32>(buffer), [CHAIN as u32]);
}
