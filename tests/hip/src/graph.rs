//! Graphs that are chains of launches.

use crate::{Table, device, module, stream};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// `hipKernelNodeParams`.
#[repr(C)]
struct KernelNode {
    local_size: [u32; 3],
    extra: usize,
    function: usize,
    groups: [u32; 3],
    values: *const *const usize,
    local_bytes: u32,
}

struct Executable {
    device: i32,
    launches: Vec<module::Checked>,
    last_run: Mutex<Option<stream::Done>>,
}

static GRAPHS: Table<Mutex<Vec<module::Checked>>> = Table::new();
static EXECUTABLES: Table<Executable> = Table::new();
static LAUNCHED: AtomicUsize = AtomicUsize::new(0);

/// How many launches have come by way of graphs.
#[unsafe(no_mangle)]
extern "C" fn stand_in_graph_launches() -> usize {
    LAUNCHED.load(SeqCst)
}

exports! {
    #[Allocates] fn hipGraphCreate(handle: &mut usize, flags: u32) {
        rule!(flags == 0, "hipGraphCreate takes no flags");
        *handle = GRAPHS.add(Mutex::default());
    }
    #[Plain] fn hipGraphDestroy(graph: usize) { GRAPHS.remove(graph); }
    #[Allocates] fn hipGraphAddKernelNode(
        handle: &mut usize, graph: usize, before: Option<&usize>, count: usize, node: &KernelNode
    ) {
        let graph = GRAPHS.get(graph);
        let mut nodes = graph.lock();
        let follows_last = count == nodes.len().min(1) && (count == 0 || before == Some(&nodes.len()));
        rule!(follows_last && node.extra == 0, "a node could overtake the one before");
        nodes.push(module::check_launch(node.function, node.groups, node.local_size, node.local_bytes, node.values));
        *handle = nodes.len();
    }
    #[Allocates] fn hipGraphInstantiate(handle: &mut usize, graph: usize, _culprit: usize, _log: usize, _room: usize) {
        let (device, launches) = (device::current(), GRAPHS.get(graph).lock().clone());
        *handle = EXECUTABLES.add(Executable { device, launches, last_run: Mutex::default() });
    }
    #[Plain] fn hipGraphExecDestroy(executable: usize) {
        let is_idle = EXECUTABLES.remove(executable).last_run.lock().as_ref().is_none_or(|done| done.get().is_some());
        rule!(is_idle, "a graph is destroyed while it runs");
    }
    #[Allocates] fn hipGraphLaunch(executable: usize, stream: usize) {
        let (executable, stream) = (EXECUTABLES.get(executable), stream::own(stream));
        rule!(executable.device == stream.device, "the graph is another device's");
        LAUNCHED.fetch_add(executable.launches.len(), SeqCst);
        let launches = executable.launches.clone();
        *executable.last_run.lock() = Some(stream.push(move || launches.iter().for_each(module::Checked::run)));
    }
}
