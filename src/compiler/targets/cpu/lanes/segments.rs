//! Moves source vectors of 16 bytes or more between memory and their components' vectors.
//!
//! Shuffles are cheap within a register's 16-byte segments and dear across them. So each segment is loaded or stored
//! by itself, and only squares of segments are transposed.

use super::Widener;
use super::access::Unit;
use crate::compiler::llvm::Value;

const SEGMENT_BYTES: u32 = 16;

impl Unit<'_> {
    pub fn is_whole_segments(self) -> bool {
        self.element_bytes() >= 4 && (self.count * self.element_bytes()).is_multiple_of(SEGMENT_BYTES)
    }

    /// The elements in a segment.
    fn side(self) -> u32 {
        SEGMENT_BYTES / self.element_bytes()
    }
}

impl<'c> Widener<'_, 'c> {
    /// `lanes` holds each lane's address.
    pub(super) fn load_segments(&self, unit: Unit<'c>, lanes: &[Value<'c>], alignment: u32) -> Vec<Value<'c>> {
        let (builder, side) = (&self.builder, unit.side());
        let square = |first| {
            let load = |&lane| {
                builder.load_aligned(unit.element.vector(side), self.component_address(unit, lane, first), alignment)
            };
            let row =
                |skip| builder.join(&lanes.iter().skip(skip).step_by(side as usize).map(load).collect::<Vec<_>>());
            self.transposed(&(0..side as usize).map(row).collect::<Vec<_>>())
        };
        (0..unit.count).step_by(side as usize).flat_map(square).collect()
    }

    pub(super) fn store_segments(&self, unit: Unit<'c>, lanes: &[Value<'c>], alignment: u32, parts: &[Value<'c>]) {
        let (builder, side) = (&self.builder, unit.side());
        let squares: Vec<_> = parts.chunks(side as usize).map(|parts| self.transposed(parts)).collect();
        for (lane, &address) in (0..).zip(lanes) {
            for (first, square) in (0..).step_by(side as usize).zip(&squares) {
                let segment = builder.pick(square[(lane % side) as usize], (0..side).map(|at| lane - lane % side + at));
                builder.store(segment, self.component_address(unit, address, first)).set_alignment(alignment);
            }
        }
    }

    fn component_address(&self, unit: Unit<'c>, lane: Value<'c>, component: u32) -> Value<'c> {
        self.builder.element(unit.element, lane, self.module.context.u32(component))
    }

    /// Transposes each square that the vectors' segments make, by interleaving halves over and over.
    fn transposed(&self, vectors: &[Value<'c>]) -> Vec<Value<'c>> {
        let (side, lanes) = (vectors.len() as u32, self.lanes());
        let interleave = |vectors: Vec<Value<'c>>, _| {
            let source = |at: u32, half: u32| at - at % side + half * side / 2 + at % side / 2 + at % 2 * lanes;
            let (one, other) = vectors.split_at(side as usize / 2);
            let pair = |(&one, &other)| {
                [0, 1].map(|half| self.builder.shuffle(one, other, (0..lanes).map(|at| source(at, half))))
            };
            one.iter().zip(other).flat_map(pair).collect()
        };
        (0..side.ilog2()).fold(vectors.to_vec(), interleave)
    }
}
