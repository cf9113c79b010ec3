//! Chooses the ranges of a case's launches.

use super::Features;
use crate::tree::NdRange;
use fastrand::Rng;

pub const MAX_GROUP_ITEMS: usize = 256;

#[rustfmt::skip]
const LOCAL_SIZES: [&[[usize; 3]]; 3] = [
    &[[64, 1, 1], [64, 1, 1], [128, 1, 1], [32, 1, 1], [37, 1, 1], [100, 1, 1], [256, 1, 1], [2, 1, 1], [1, 1, 1]],
    &[[32, 2, 1], [16, 4, 1], [8, 8, 1], [24, 2, 1], [13, 4, 1], [1, 32, 1], [64, 2, 1]],
    &[[32, 4, 2], [4, 4, 2], [3, 5, 2], [16, 2, 2]],
];

/// The last offset takes the ids past 32 bits.
const OFFSETS: [[usize; 3]; 6] = [[0; 3], [0; 3], [0; 3], [0; 3], [5, 1, 2], [(1 << 32) - 20, 0, 0]];

/// All have the same count of dimensions. Most repeat the one before, since each new range may cost a compilation.
pub fn choose(random: &mut Rng, features: Features, is_small: bool) -> Vec<NdRange> {
    let dimensions = [1, 1, 1, 2, 2, 3][random.usize(..6)];
    let count = if features.aliases { random.usize(2..4) } else { [1, 1, 2, 3][random.usize(..4)] };
    let mut ranges = vec![range(random, dimensions, features, is_small)];
    while ranges.len() < count {
        let last = ranges[ranges.len() - 1];
        ranges.push(if random.u32(..4) == 0 { range(random, dimensions, features, is_small) } else { last });
    }
    ranges
}

fn range(random: &mut Rng, dimensions: usize, features: Features, is_small: bool) -> NdRange {
    let sizes = LOCAL_SIZES[dimensions - 1].iter().filter(|size| !is_small || size.iter().product::<usize>() <= 100);
    let sizes: Vec<_> = sizes.collect();
    let local = *sizes[random.usize(..sizes.len())];

    // A GPU merges neighbours along x, and leaves a group over if their count is odd.
    let along_x = if features.is_mergeable { [2, 4, 5, 8] } else { [1, 2, 3, 8] };
    let mut groups = [along_x[random.usize(..if is_small { 2 } else { 4 })], 1, 1];
    if !is_small {
        // A CPU would cut fewer work-items into narrow tiles, if the kernel does not ask about its groups.
        let items = if features.groups { 128 } else { 512_usize };
        let items_so_far = local.iter().product::<usize>() * groups[0];
        groups[dimensions - 1] *= items.div_ceil(items_so_far);
    }

    let is_uniform = random.u32(..5) != 0;
    let missing = |random: &mut Rng, d: usize| if is_uniform { 0 } else { random.usize(..local[d]) };
    let global = std::array::from_fn(|d| local[d] * groups[d] - if groups[d] > 1 { missing(random, d) } else { 0 });
    let mut offset = OFFSETS[random.usize(..OFFSETS.len())];
    offset[dimensions..].fill(0);
    NdRange { dimensions, offset, global, local: (features.groups || random.bool()).then_some(local) }
}
