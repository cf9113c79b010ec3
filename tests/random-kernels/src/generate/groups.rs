//! What the work-items of a group do together. These patterns stand only in uniform flow.

use super::scope::Group;
use super::{Generator, when};
use crate::tree::Scalar::{Float, Int, Long, UInt, ULong};
use crate::tree::*;

/// The work-items that take part in a pattern: the group, or each of its sub-groups.
struct Party {
    id: Expr,
    size: Expr,
    /// The linear local id of the first.
    first: Option<Expr>,
}

impl Generator {
    pub(super) fn together(&mut self) -> Block {
        let features = self.features;
        let has_cells = !self.group().cells.is_empty();
        let has_functions = features.sub_groups || features.work_group_functions;
        self.one_of(&[
            (6, Self::exchange),
            (when(has_cells, 5), Self::leader),
            (when(has_cells && features.atomics, 3), Self::tally),
            (1, Self::tree_sum),
            (when(has_functions, 10), Self::collective),
            (when(has_functions, 4), Self::ticket),
        ])
    }

    fn group(&self) -> Group {
        self.scope.group.clone().expect("these patterns are open only with a group")
    }

    fn party(&self, level: Level) -> Party {
        let Group { me, size, .. } = self.group();
        if level == Level::WorkGroup {
            return Party { id: me, size, first: None };
        }
        let id = Expr::query(Query::SubGroupLocalId, None);
        Party { first: Some(me - &id), id, size: Expr::query(Query::SubGroupSize, None) }
    }

    fn barrier(&mut self, level: Level, space: Space) -> Statement {
        let fences = if self.chance(15) { vec![Space::Local, Space::Global] } else { vec![space] };
        Statement::Barrier { level, fences }
    }

    /// A `uint` that reads nothing that the group shares.
    fn private_word(&mut self) -> Expr {
        self.within(|scope| scope.owned.clear(), |this| this.integer(UInt, 1))
    }

    /// Guards a statement at times, by a condition that reads nothing that the group shares.
    fn perhaps(&mut self, statement: Statement) -> Statement {
        if self.chance(70) {
            return statement;
        }
        self.within(|scope| scope.owned.clear(), |this| this.condition(1)).then([statement])
    }

    /// Folds in a value that the whole group has.
    fn mix_uniform(&mut self, value: &Expr) -> Statement {
        match self.scope.same.clone() {
            // Merged groups must agree on their loops, which this value could then decide.
            Some(same) if !self.features.is_mergeable && self.chance(50) => same.set(&same + value),
            _ => self.mix(value),
        }
    }

    /// Each work-item sets its own word of a row, and between two barriers reads or writes that of another.
    fn exchange(&mut self) -> Block {
        let Group { me, rows, .. } = self.group();
        let level = if self.features.sub_groups && self.chance(50) { Level::SubGroup } else { Level::WorkGroup };
        let (row, Party { id, size, first }) = (self.pick(&rows), self.party(level));
        let writes = self.chance(60);
        let other = match self.random.u32(..4) {
            0 => &size - 1 - id,
            1 => (id + self.uniform() % 64) % size,
            2 if !writes => self.private_word() % size,
            _ => (id + 1) % size,
        };
        let (own, other) = (row.at(me), row.at(first.map_or(other.clone(), |first| first + other)));
        let visit = match writes {
            true if self.chance(50) => other.set(&other + self.private_word()),
            true => other.set(self.private_word()),
            false => self.mix(other),
        };
        let mut block = vec![own.set(self.integer(UInt, 1)), self.barrier(level, row.space), self.perhaps(visit)];
        block.extend([self.barrier(level, row.space), self.mix(own)]);
        block
    }

    /// The id of one work-item out of `size`.
    fn leader_id(&mut self, size: &Expr) -> Expr {
        match self.random.u32(..5) {
            0 => size - 1,
            1 => self.uniform() % size,
            _ => 0.into(),
        }
    }

    /// One work-item reads a cell and overwrites it, and uses the old value after a barrier.
    fn leader(&mut self) -> Block {
        let Group { me, size, cells, .. } = self.group();
        let (cell, old) = (self.pick(&cells), self.fresh("old", UInt));
        let (space, cell) = (cell.space(), self.perhaps_volatile(cell));
        let [sets, swaps] = [(); 2].map(|()| me.equals(self.leader_id(&size)));
        let mut block = vec![old.set(0), sets.then([cell.set(self.integer(UInt, 1))])];
        block.push(self.barrier(Level::WorkGroup, space));
        let swap = [old.set(&cell), cell.set(self.integer(UInt, 1))];
        if self.chance(60) {
            block.extend(swap.map(|step| swaps.then([step])));
        } else {
            block.push(swaps.then(swap));
        }
        block.push(self.barrier(Level::WorkGroup, space));
        let use_old = self.mix(old);
        block.push(if self.chance(60) { swaps.then([use_old]) } else { use_old });
        if self.chance(50) {
            block.extend([self.mix_uniform(&cell), self.barrier(Level::WorkGroup, space)]);
        }
        block
    }

    /// All work-items update a cell atomically, and then read the outcome.
    fn tally(&mut self) -> Block {
        let Group { me, cells, .. } = self.group();
        let (cell, operation, operand) = (self.pick(&cells), self.commutative_atomic(), self.integer(UInt, 1));
        let update = self.perhaps(Statement::Atomic { operation, place: cell.clone(), operand, result: None });
        let steps = [me.equals(0).then([cell.set(self.uniform())]), update, self.mix_uniform(&cell)];
        steps.into_iter().flat_map(|step| [step, self.barrier(Level::WorkGroup, cell.space())]).collect()
    }

    fn tree_sum(&mut self) -> Block {
        let Group { me, size, rows, .. } = self.group();
        let (row, counter) = (self.pick(&rows), self.fresh("half", UInt));
        let barrier = self.barrier(Level::WorkGroup, row.space);
        let add = me.less(&counter).then([row.at(&me).set(row.at(&me) + row.at(&me + &counter))]);
        let (start, condition, next) = (size / 2, Expr::from(0).less(&counter), &counter / 4);
        vec![barrier.clone(), Statement::For { counter, start, condition, next, body: vec![add, barrier] }]
    }

    fn function_level(&mut self) -> Level {
        let features = self.features;
        self.weighted(&[
            (when(features.sub_groups, 1), Level::SubGroup),
            (when(features.work_group_functions, 1), Level::WorkGroup),
        ])
    }

    /// The ids by which a broadcast names a work-item, given the work-item's linear id.
    fn broadcast_source(&self, level: Level, mut linear: Expr) -> Vec<Expr> {
        if level == Level::SubGroup {
            return vec![linear];
        }
        let mut ids = Vec::new();
        for size in (0..self.dimensions() - 1).map(|d| Expr::query(Query::LocalSize, Some(d))) {
            ids.push((&linear % &size).to(ULong));
            linear = linear / size;
        }
        ids.push(linear.to(ULong));
        ids
    }

    fn collective(&mut self) -> Block {
        use Collective::*;
        let (level, fold) = (self.function_level(), self.pick(&[Fold::Add, Fold::Add, Fold::Min, Fold::Max]));
        let (vote, size) = (self.pick(&[Any, All]), self.party(level).size);
        let moves = if level == Level::SubGroup && self.chance(60) { Shuffle } else { Broadcast };
        let operation = self.pick(&[moves, moves, vote, Reduce(fold), ScanInclusive(fold), ScanExclusive(fold)]);
        let ty = self.pick(&[UInt, UInt, Int, Long, ULong]);
        let value = match operation {
            Any | All => self.condition(1).to(Int),
            _ => self.integer(if fold == Fold::Add { ty.unsigned() } else { ty }, 1),
        };
        let source = match operation {
            Shuffle => vec![self.below(size)],
            Broadcast => {
                let leader = self.leader_id(&size);
                self.broadcast_source(level, leader)
            }
            _ => Vec::new(),
        };
        let result = self.fresh("joint", value.ty.clone());
        let is_uniform = level == Level::WorkGroup && !matches!(operation, ScanInclusive(_) | ScanExclusive(_));
        let mix = if is_uniform { self.mix_uniform(&result) } else { self.mix(&result) };
        vec![Statement::Collective { level, operation, value, source, result }, mix]
    }

    /// One work-item sets a variable that the others leave unset, and all then get it by broadcast.
    fn ticket(&mut self) -> Block {
        let level = self.function_level();
        let Party { id, size, .. } = self.party(level);
        let (leader, taken) = (self.leader_id(&size), self.fresh("ticket", UInt));
        let mut take = vec![match self.owned_word() {
            Some(place) => {
                Statement::Atomic { operation: Atomic::Inc, place, operand: 0.into(), result: Some(taken.clone()) }
            }
            None => taken.set(self.word()),
        }];
        let ticket = if self.chance(25) { self.fresh("ticket", Float) } else { taken.clone() };
        take.extend((ticket != taken).then(|| ticket.set(taken & 0xffff)));
        let (operation, source) = (Collective::Broadcast, self.broadcast_source(level, leader.clone()));
        let broadcast =
            Statement::Collective { level, operation, value: ticket.clone(), source, result: ticket.clone() };
        vec![id.equals(leader).then(take), broadcast, self.mix(ticket)]
    }
}
