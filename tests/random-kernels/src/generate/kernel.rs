//! The frame of a kernel: its parameters and their arguments, the variables that it starts with, and its result.

use super::Generator;
use super::ranges::MAX_GROUP_ITEMS;
use super::scope::{ARRAY_WORDS, Group, Input, Row};
use crate::tree::Scalar::{UInt, ULong};
use crate::tree::*;

/// The output buffer, which is dealt out in regions.
struct Output {
    pointer: Expr,
    words: usize,
}

impl Generator {
    pub(super) fn kernel(mut self) -> Case {
        let results = self.allocate("out", Storage::Buffer, Data::words([]));
        let mut out = Output { pointer: self.buffer_parameter("out", results, false), words: 0 };
        let hashes = self.region(&mut out, UInt, self.capacity());

        let input = self.start_with_ids();
        self.start_with_variables(&input);
        self.start_with_outputs(&mut out, &input);
        if self.features.groups {
            self.start_with_group(&mut out, &input);
        }
        if self.features.aliases {
            self.start_with_aliases(&input.id);
        }
        if self.features.big_records {
            let copies = self.region(&mut out, Record::Big, 3);
            let block = self.big_records(&copies);
            self.function.body.extend(block);
        }

        (self.scope.is_uniform, self.scope.depth) = (true, 3);
        self.scope.jumps.may_return = !self.features.groups;
        while self.budget > 0 {
            let block = self.statement();
            self.function.body.extend(block);
        }
        if self.scope.group.take().is_some() && self.chance(30) {
            // No barrier follows, so work-items are now free to return.
            self.scope.jumps.may_return = true;
            let block = self.statement();
            self.function.body.extend(block);
        }
        let hash = self.hash();
        self.function.body.push(hashes.at(&input.id).set(hash));

        self.schedule.allocations[results.allocation].contents = self.random_words(out.words);
        Case { program: Program { kernel: self.function, ..self.program }, schedule: self.schedule }
    }

    /// A pointer to a new region of the output, which has `count` elements.
    fn region(&mut self, out: &mut Output, element: impl Into<Type>, count: usize) -> Expr {
        let (start, element) = (out.words, element.into());
        out.words += (element.size() * count).div_ceil(4).next_multiple_of(ARRAY_WORDS);
        self.define(&format!("out{start}"), out.pointer.at(start).address_as(element))
    }

    /// The most work-items of any launch, if all its groups were whole.
    pub(super) fn capacity(&self) -> usize {
        let items = |range: NdRange| range.groups().iter().chain(&range.group_size()).product();
        self.schedule.launches.iter().map(|launch| items(launch.range)).max().unwrap_or(0)
    }

    pub(super) fn dimensions(&self) -> usize {
        self.schedule.launches[0].range.dimensions
    }

    /// Words of all magnitudes and both signs, so that some are zero and some are valid indices.
    pub(super) fn random_words(&mut self, count: usize) -> Data {
        Data::words((0..count).map(|_| {
            let magnitude = self.random.u32(..) >> self.random.u32(..32);
            if self.chance(15) { !magnitude } else { magnitude }
        }))
    }

    pub(super) fn allocate(&mut self, name: &str, storage: Storage, contents: Data) -> Location {
        let is_compared = contents.addresses.is_empty();
        self.schedule.allocations.push(Allocation { name: name.into(), storage, contents, is_compared });
        Location { allocation: self.schedule.allocations.len() - 1, offset: 0 }
    }

    /// Adds a parameter, and its argument for each launch by number.
    pub(super) fn kernel_parameter(&mut self, parameter: Variable, argument: impl Fn(usize) -> Argument) -> Expr {
        for (number, launch) in self.schedule.launches.iter_mut().enumerate() {
            launch.arguments.push(argument(number));
        }
        self.declare_parameter(parameter)
    }

    pub(super) fn word_parameter(&mut self, name: &str, value: impl Fn(usize) -> usize) -> Expr {
        let parameter = self.variable(name, UInt);
        self.kernel_parameter(parameter, |launch| Argument::Value(Data::words([value(launch) as u32])))
    }

    /// A pointer to words that no other pointer reaches, which therefore may be `restrict`.
    fn buffer_parameter(&mut self, name: &str, location: Location, points_to_const: bool) -> Expr {
        let parameter = self.variable(name, Type::from(UInt).pointer(Space::Global));
        let parameter = Variable { is_restrict: self.chance(50), points_to_const, ..parameter };
        self.kernel_parameter(parameter, |_| Argument::Memory(location))
    }

    /// Declares a variable, and sets it at the present end of the function.
    pub(super) fn define(&mut self, name: &str, value: Expr) -> Expr {
        let variable = self.variable(name, value.ty.clone());
        let variable = self.declare(variable);
        self.function.body.push(variable.set(value));
        variable
    }

    fn linear_id(&self, id: impl Fn(usize) -> Expr, size: Query) -> Expr {
        let last = self.dimensions() - 1;
        (0..last).rfold(id(last), |outer, d| outer * Expr::query(size, Some(d)) + id(d))
    }

    fn start_with_ids(&mut self) -> Input {
        let contents = self.random_words(4 * self.capacity() + Input::SPARE_WORDS);
        let location = self.allocate("in", Storage::Buffer, contents);
        let words = self.buffer_parameter("in", location, true);

        let ranges: Vec<_> = self.schedule.launches.iter().map(|launch| launch.range).collect();
        let items = self.word_parameter("n", |launch| ranges[launch].items());
        let (first_seed, step) = (self.random.usize(..1 << 16), self.pick(&[0, 1, 77]));
        let seed = self.word_parameter("seed", |launch| first_seed + launch * step);
        // A driver that builds unchanging arguments into its code will see a constant zero.
        let zero = self.word_parameter("zero", |_| 0);

        let has_offset = ranges.iter().any(|range| range.offset != [0; 3]);
        let position = |d| {
            let id = Expr::query(Query::GlobalId, Some(d));
            if has_offset { id - Expr::query(Query::GlobalOffset, Some(d)) } else { id }
        };
        let id = self.linear_id(position, Query::GlobalSize);
        let id = if self.chance(15) { Expr::query(Query::GlobalLinearId, None) } else { id };
        let id = self.define("g", id);

        let same = self.define("same", &seed * 7);
        self.scope.inputs = vec![id.clone(), id.clone(), words.at(&id)];
        self.scope.inputs.extend((0..self.dimensions()).map(|d| Expr::query(Query::GlobalId, Some(d))));
        self.scope.zero = Some(zero.clone());
        self.scope.uniforms = vec![seed, zero, same.clone(), same.clone(), words.at(self.random.usize(..9))];
        self.scope.same = Some(same);
        let input = Input { words, id, items };
        self.scope.input = Some(input.clone());
        input
    }

    fn start_with_variables(&mut self, Input { words, id, .. }: &Input) {
        let narrow = self.pick(&Scalar::INTEGERS);
        let wide = words.at(id + 1).to(Scalar::Int).to(ULong);
        let starts = [("a", words.at(id)), ("b", wide), ("c", id.clone()), ("d", words.at(id + 2).to(narrow))];
        self.scope.numbers = starts.map(|(name, value)| self.define(name, value)).into();
        if self.features.vectors {
            let ty = Type::Vector(self.pick(&Scalar::INTEGERS), self.pick(&[2, 3, 4, 4, 8]));
            let value = self.vector(&ty, 0);
            let vector = self.define("v", value);
            self.scope.vectors.push(vector);
        }
        if self.features.arrays {
            let array = self.variable("w", Type::from(UInt).array(ARRAY_WORDS));
            let initial = Some(self.pick(&[vec![0], vec![1, 2, 3], vec![9, 8, 7, 6, 5, 4, 3, 2]]));
            let array = self.declare(Variable { initial, ..array });
            self.scope.arrays.extend([array.clone(), array]);
        }
        if self.features.records {
            let (pair, parts) = (self.variable("pair", Record::Pair), self.variable("parts", Record::Parts));
            let given = self.random_words(2);
            let pair = self.kernel_parameter(pair, |_| Argument::Value(given.clone()));
            let parts = self.declare(Variable { initial: Some(vec![5]), ..parts });
            self.scope.records = vec![pair, parts];
        }
    }

    /// Gives each work-item some places in the output, in various patterns of access.
    fn start_with_outputs(&mut self, out: &mut Output, Input { id, items, .. }: &Input) {
        let (count, seed) = (self.capacity(), self.scope.uniforms[0].clone());
        for _ in 0..2 {
            let index =
                self.pick(&[id.clone(), id.clone(), items - 1 - id, (id + &seed) % items, id * 2 + (&seed & 1)]);
            let element = if self.chance(50) { UInt } else { self.pick(&Scalar::INTEGERS) };
            let region = self.region(out, element, 2 * count);
            self.scope.owned.push(region.at(index));
        }
        if self.features.vectors {
            let (element, lanes) = (self.pick(&Scalar::INTEGERS), self.pick(&[2, 3, 4]));
            let vector = match lanes == 3 || self.chance(30) {
                true => self.region(out, element, lanes * count).at(id * lanes).unaligned(lanes),
                false => self.region(out, Type::Vector(element, lanes), count).at(id),
            };
            self.scope.vectors.push(vector);
        }
        if self.chance(25) {
            let region = self.region(out, UInt, ARRAY_WORDS * count);
            let array = self.define("mine", region.at(id * ARRAY_WORDS).address());
            self.scope.arrays.push(array);
        }
        if self.features.records {
            let region = self.region(out, Record::Pair, count);
            self.scope.records.push(region.at(id));
        }
        if self.features.atomics {
            for _ in 0..2 {
                let counters = (self.commutative_atomic(), self.region(out, UInt, 4));
                self.scope.counters.push(counters);
            }
        }
        if self.features.unspecified {
            self.scope.sinks = vec![self.region(out, UInt, count).at(id), self.region(out, UInt, count).at(id)];
        }
    }

    /// Defines the linear local id and the size of the group, in the kernel or in a helper.
    pub(super) fn local_ids(&mut self) -> Group {
        let me = self.linear_id(|d| Expr::query(Query::LocalId, Some(d)), Query::LocalSize);
        let me = if self.chance(15) { Expr::query(Query::LocalLinearId, None) } else { me };
        let size = |d| Expr::query(Query::LocalSize, Some(d));
        let size = (1..self.dimensions()).fold(size(0), |product, d| product * size(d));
        let (me, size) = (self.define("me", me), self.define("size", size));
        self.scope.inputs.push(me.clone());
        if self.features.sub_groups {
            let queries = [Query::SubGroupId, Query::SubGroupLocalId, Query::SubGroupSize, Query::NumSubGroups];
            let query = self.pick(&queries);
            self.scope.inputs.push(Expr::query(query, None));
        }
        Group { me, size, rows: Vec::new(), cells: Vec::new() }
    }

    fn local_row(&mut self) -> Row {
        let pointer = if self.chance(60) {
            let parameter = self.variable("row", Type::from(UInt).pointer(Space::Local));
            let parameter = Variable { is_restrict: self.chance(70), ..parameter };
            self.kernel_parameter(parameter, |_| Argument::Local(4 * MAX_GROUP_ITEMS))
        } else {
            let array = self.variable("row", Type::from(UInt).array(MAX_GROUP_ITEMS));
            self.declare(Variable { space: Space::Local, ..array })
        };
        Row { pointer, start: None, space: Space::Local }
    }

    fn start_with_group(&mut self, out: &mut Output, input: &Input) {
        let mut group = self.local_ids();
        let group_id = self.linear_id(|d| Expr::query(Query::GroupId, Some(d)), Query::NumGroups);
        if !self.features.is_mergeable {
            self.scope.uniforms.extend([group_id.clone(), group.size.clone()]);
        }

        let row = self.local_row();
        self.function.body.push(row.at(&group.me).set(&input.id));
        let cell = self.variable("cell", UInt);
        group.rows.push(row);
        group.cells.push(self.declare(Variable { space: Space::Local, ..cell }));

        if self.chance(45) {
            let ranges = self.schedule.launches.iter().map(|launch| launch.range);
            let stride = ranges.clone().map(|range| range.group_size().iter().product()).max().unwrap_or(0);
            let groups = ranges.map(|range| range.groups().iter().product()).max().unwrap_or(0);
            let contents = self.random_words(stride * groups);
            let location = self.allocate("rows", Storage::Buffer, contents);
            let pointer = self.buffer_parameter("rows", location, false);
            let start = Some(self.define("start", &group_id * stride));
            group.rows.push(Row { pointer, start, space: Space::Global });
            group.cells.push(self.region(out, UInt, groups).at(group_id));
        }
        self.scope.owned.extend(group.rows.iter().map(|row| row.at(&group.me)));
        self.scope.group = Some(group);
    }

    /// A `uint` that depends on all private state of the function.
    pub(super) fn hash(&mut self) -> Expr {
        let scope = &self.scope;
        let is_private = |place: &&Expr| matches!(place.operator, Operator::Variable(_));
        let mut parts: Vec<_> = scope.numbers.iter().chain(&scope.same).cloned().collect();
        parts.push(&scope.numbers[1] >> 32);
        let private_arrays = scope.arrays.iter().take(1).filter(|array| array.at(0).space() != Space::Global);
        parts.extend(private_arrays.flat_map(|array| (0..ARRAY_WORDS).map(|index| array.at(index))));
        for vector in scope.vectors.iter().filter(is_private) {
            parts.extend((0..vector.ty.size() / vector.ty.scalar().size()).map(|lane| vector.at(lane)));
        }
        for record in scope.records.iter().filter(is_private) {
            let fields = if record.ty == Record::Pair.into() { &["low", "high"][..] } else { &["whole"] };
            parts.extend(fields.iter().map(|name| record.field(name)));
        }
        // Local memory is lost when the kernel ends.
        parts.extend(scope.owned.iter().filter(|place| place.space() == Space::Local).cloned());
        parts[1..].iter().fold(parts[0].clone(), |hash, part| hash * 3 + part)
    }
}
