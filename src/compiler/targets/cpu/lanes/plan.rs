//! Chooses the layout in which a work-item is estimated to take the fewest cycles.

use super::estimate::{Estimate, Estimator, element_bits};
use super::{Layout, Setting, lockstep};
use crate::compiler::flow::{Graph, Team};
use crate::compiler::llvm::{Editor, Function};
use crate::compiler::passes::signature::Input;
use crate::compiler::target::Simd;
use crate::compiler::targets::cpu::memory::private_bytes;

/// A larger team has to promise this much, since it takes longer to compile.
const WORTH_IT: f64 = 0.9;
/// Lanes run along y only if that promises this much, since a group's neighbour in x runs next.
const WORTH_TRANSPOSING: f64 = 0.8;
/// The machine instructions beyond which a team gets no larger than one register.
const SIZE_LIMIT: f64 = 6000.0;
/// The private memory of a team.
const PRIVATE_LIMIT: u64 = 512 << 10;

/// What the range allows.
#[derive(Clone, Copy)]
pub struct Room {
    /// A team's extent in x and y has to divide these.
    pub tile: [u32; 2],
    /// The most work-items in a team.
    pub items: u32,
}

impl Room {
    pub fn holds(self, layout: Layout) -> bool {
        layout.team.items() <= self.items && (0..2).all(|axis| self.tile[axis].is_multiple_of(layout.tile()[axis]))
    }
}

pub fn layout_for(team: Team, row_axis: usize, element_bits: u32, simd: Simd) -> Layout {
    let mask_bits = if simd.has_mask_registers || team.lanes == 1 { 1 } else { element_bits };
    Layout { team, lane_axis: 0, row_axis, mask_bits }
}

/// The best layout, or why that is one work-item at a time.
pub fn choose<'c>(
    module: &Editor<'c>,
    (function, graph): (Function<'c>, &Graph<'c>),
    inputs: &[Input],
    room: Room,
    setting: Setting,
) -> Result<Layout, &'static str> {
    let (simd, element_bits) = (setting.simd, element_bits(graph));
    let inputs: Vec<_> = function.parameters().into_iter().zip(inputs.iter().copied()).collect();
    let mut estimator = Estimator::new(module, graph, &inputs, setting);
    let in_a_row = |lanes| layout_for(Team { lanes, rows: 1 }, 0, element_bits, simd);
    let needs_lockstep = lockstep::is_relied_on(graph, || estimator.flow_in(in_a_row(4)));

    // Many kernels have the row in dimension 0, so that neighbours in memory are neighbours in y.
    let probe = in_a_row((simd.register_bits / element_bits).min(room.tile[1]));
    let is_transposed = probe.team.lanes >= 4
        && !needs_lockstep
        && inputs.iter().any(|&(parameter, input)| input == Input::Position(1) && parameter.users().next().is_some())
        && estimator.estimate(probe.transposed()).cycles < WORTH_TRANSPOSING * estimator.estimate(probe).cycles;

    let (mut layouts, private) = (candidates(room, element_bits, simd, is_transposed), private_bytes(module, function));
    layouts.first().ok_or("its groups or its range are too narrow")?;
    layouts.retain(|layout| private * u64::from(layout.team.items()) <= PRIVATE_LIMIT);
    layouts.first().ok_or("its private variables are too large")?;

    // Programs count on as many lanes as a sub-group has, so such a kernel gets them whatever they cost.
    let is_wide = |layout: &Layout| layout.team.lanes >= simd.lanes().min(room.tile[0]).max(2);
    let narrowest = layouts.iter().copied().find(is_wide).filter(|_| needs_lockstep);
    layouts.retain(|layout| narrowest.is_none() || is_wide(layout));
    match fastest(&mut estimator, narrowest.unwrap_or(Layout::SCALAR), layouts, simd) {
        Layout::SCALAR => Err("it is estimated to run faster as it is"),
        best => Ok(best),
    }
}

/// The layouts that fit the room and fill a register, the smallest first.
fn candidates(room: Room, element_bits: u32, simd: Simd, is_transposed: bool) -> Vec<Layout> {
    let native = simd.register_bits / element_bits;
    let jammed = [(1, 2, 0), (1, 4, 0)];
    let widened = [(4, 1, 0), (8, 1, 0), (16, 1, 0), (32, 1, 0), (64, 1, 0)];
    let in_rows = [2, 4].into_iter().flat_map(|rows| [4, 8, 16, 32].map(|lanes| (lanes, rows, 1)));
    let mut layouts: Vec<_> = (jammed.into_iter().chain(widened).chain(in_rows))
        .map(|(lanes, rows, axis)| layout_for(Team { lanes, rows }, axis, element_bits, simd))
        .map(|layout| if is_transposed { layout.transposed() } else { layout })
        .filter(|&layout| room.holds(layout) && layout.team.items() <= 8 * native)
        .filter(|layout| layout.team.lanes == 1 || layout.team.lanes >= native.min(room.tile[layout.lane_axis]))
        .collect();
    layouts.sort_by_key(|layout| layout.team.items());
    layouts
}

/// `first`, unless one of its rivals is faster and not too large.
fn fastest(estimator: &mut Estimator<'_, '_>, first: Layout, rivals: Vec<Layout>, simd: Simd) -> Layout {
    let (mut best, mut least) = (first, estimator.estimate(first).cycles);
    for layout in rivals {
        let Estimate { cycles, size } = estimator.estimate(layout);
        let is_smallest = layout.team.rows == 1 && layout.team.lanes <= simd.lanes();
        let margin = if layout.team.items() > best.team.items() && !is_smallest { WORTH_IT } else { 1.0 };
        if cycles < margin * least && size <= SIZE_LIMIT * if is_smallest { 10.0 } else { 1.0 } {
            (best, least) = (layout, cycles);
        }
    }
    best
}
