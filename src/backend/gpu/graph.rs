//! Replays a sequence. Its runs of launches become the vendor's graphs, which cost a fraction of the launches.

use super::api::Handle;
use super::call::Call;
use super::launch::{self, Dispatch};
use super::{Gpu, stream};
use crate::backend::{Fault, Op, Sequence};
use std::ptr::null_mut;

/// What a GPU keeps with a sequence.
#[derive(Default)]
pub struct Replays {
    count: u64,
    /// The count when the graphs were last made.
    made_at: u64,
    /// The code that each launch had then.
    chosen: Vec<Handle>,
    /// One for each run; `None` for one that is issued an operation at a time.
    graphs: Vec<Option<Graph>>,
    /// These may still be running.
    replaced: Vec<Option<Graph>>,
}

struct Graph {
    gpu: &'static Gpu,
    nodes: Handle,
    executable: Option<Handle>,
}

fn runs(sequence: &Sequence) -> impl Iterator<Item = &[Op]> {
    sequence.ops.chunk_by(|one, next| matches!((one, next), (Op::Launch(_), Op::Launch(_))))
}

/// Counts a replay, and makes graphs if it is time.
pub fn prepare(gpu: &'static Gpu, sequence: &Sequence) {
    sequence.replays.lock().advance(gpu, sequence);
}

/// # Safety
/// As for [`Prepared::submit`](crate::backend::Prepared::submit).
pub unsafe fn replay(gpu: &'static Gpu, call: &Call, stream: Handle, sequence: &Sequence) -> Result<(), Fault> {
    let replays = sequence.replays.lock();
    runs(sequence).enumerate().try_for_each(|(index, run)| {
        match replays.graphs.get(index).and_then(|graph| graph.as_ref()?.executable) {
            Some(graph) => gpu.with_room(|| vendor!(call.graph_launch(graph, stream))),
            // SAFETY: the caller vouches for every operation.
            None => run.iter().try_for_each(|op| unsafe { stream::issue(gpu, call, stream, op.clone()) }.map(drop)),
        }
    })
}

impl Replays {
    /// A graph takes longer to make than its launches do, so the first replay gets none. Later ones get new graphs
    /// when kernels have got variants, ever more rarely.
    fn advance(&mut self, gpu: &'static Gpu, sequence: &Sequence) {
        let launches =
            || sequence.ops.iter().filter_map(|op| if let Op::Launch(launch) = op { Some(launch) } else { None });
        self.count += 1;
        if self.count == 1 {
            return launches().for_each(launch::prepare);
        }
        // Asking also counts the launches towards a variant.
        let chosen: Vec<_> = launches().map(launch::code_for).collect();
        if chosen == self.chosen || self.count < 2 * self.made_at {
            return;
        }
        let graph = |run: &[Op]| {
            let made = (run.len() > 1).then(|| Graph::of(gpu, run))?;
            made.inspect_err(|fault| log::info!("a command buffer runs without a graph: {fault}")).ok()
        };
        self.replaced.append(&mut self.graphs);
        (self.made_at, self.chosen, self.graphs) = (self.count, chosen, runs(sequence).map(graph).collect());
    }
}

impl Graph {
    fn of(gpu: &'static Gpu, run: &[Op]) -> Result<Self, Fault> {
        let call = gpu.enter()?;
        let (mut nodes, mut last, mut executable) = (Handle::default(), None, Handle::default());
        vendor!(call.graph_create(&mut nodes, 0))?;
        let mut graph = Self { gpu, nodes, executable: None };
        for op in run {
            let Op::Launch(launch) = op else { continue };
            launch::split(launch.clone(), &mut |dispatch: Dispatch<'_>| {
                call.vendor.add_kernel_node(nodes, last.as_slice(), &dispatch).map(|node| last = Some(node))
            })?;
        }
        vendor!(call.graph_instantiate(&mut executable, nodes, null_mut(), null_mut(), 0))?;
        graph.executable = Some(executable);
        Ok(graph)
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if let Ok(call) = self.gpu.enter() {
            let _ = self.executable.map(|executable| vendor!(call.executable_destroy(executable)));
            let _ = vendor!(call.graph_destroy(self.nodes));
        }
    }
}
