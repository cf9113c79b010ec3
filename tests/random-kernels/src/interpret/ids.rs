//! Where a work-item stands in its range, as the work-item functions tell it.

use crate::tree::{NdRange, Query};

#[derive(Clone, Copy)]
pub struct Ids {
    range: NdRange,
    sub_group_size: usize,
    group: [usize; 3],
    local: [usize; 3],
    /// The size of this group, which may be smaller than the others at the edge of the range.
    pub local_size: [usize; 3],
}

/// All points of a box, in the order of their linear ids.
pub fn points([width, height, depth]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..width * height * depth).map(move |linear| [linear % width, linear / width % height, linear / (width * height)])
}

pub fn linear([x, y, z]: [usize; 3], [width, height, _]: [usize; 3]) -> usize {
    (z * height + y) * width + x
}

impl Ids {
    pub fn of_group(range: NdRange, group: [usize; 3], sub_group_size: usize) -> impl Iterator<Item = Self> {
        let whole = range.group_size();
        let local_size = std::array::from_fn(|d| whole[d].min(range.global[d] - group[d] * whole[d]));
        points(local_size).map(move |local| Self { range, sub_group_size, group, local, local_size })
    }

    pub fn group_linear_id(&self) -> usize {
        linear(self.group, self.range.groups())
    }

    pub fn query(&self, query: Query, dimension: Option<usize>) -> usize {
        let (range, d) = (&self.range, dimension.unwrap_or(0));
        let position: [usize; 3] = std::array::from_fn(|d| self.group[d] * range.group_size()[d] + self.local[d]);
        let (item, items) = (linear(self.local, self.local_size), self.local_size.iter().product::<usize>());
        let lane = item % self.sub_group_size;
        match query {
            Query::GlobalId => range.offset[d] + position[d],
            Query::GlobalOffset => range.offset[d],
            Query::GlobalSize => range.global[d],
            Query::GlobalLinearId => linear(position, range.global),
            Query::LocalId => self.local[d],
            Query::LocalSize => self.local_size[d],
            Query::LocalLinearId => item,
            Query::GroupId => self.group[d],
            Query::NumGroups => range.groups()[d],
            Query::SubGroupId => item / self.sub_group_size,
            Query::SubGroupLocalId => lane,
            Query::SubGroupSize => self.sub_group_size.min(items - (item - lane)),
            Query::NumSubGroups => items.div_ceil(self.sub_group_size),
        }
    }
}
