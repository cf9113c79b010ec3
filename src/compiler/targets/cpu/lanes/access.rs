//! Widens plain loads and stores. An inactive lane touches no memory of the program's.

use super::Widener;
use super::addresses::Addresses;
use crate::compiler::flow::Spread;
use crate::compiler::llvm::{Class, Editor, Opcode, Place, Type, Value};

/// The size and alignment of the memory that an inactive row loads from.
const DUMMY_BYTES: u32 = 128;

/// Lanes that are further apart than this many elements gain nothing from loading all between them.
const WIDEST_STEP: i64 = 4;

/// What one lane moves: `count` elements side by side. A short vector of narrow numbers is one integer.
#[derive(Clone, Copy)]
pub struct Unit<'c> {
    pub element: Type<'c>,
    pub count: u32,
}

impl<'c> Unit<'c> {
    pub fn of(module: &Editor<'c>, ty: Type<'c>) -> Option<Self> {
        let (element, count) = ty.lanes();
        match (element.bits(), ty.bits()) {
            (8 | 16, bits @ (16 | 32 | 64)) if count > 1 => Some(Self { element: module.context.int(bits), count: 1 }),
            (8 | 16 | 32 | 64, _) => Some(Self { element, count }),
            _ => None,
        }
    }

    pub fn element_bytes(self) -> u32 {
        self.element.bits() / 8
    }

    /// The elements from one lane to the next, if the row is best moved as one block. A store leaves no gaps.
    pub fn step(self, stride: i64, is_store: bool) -> Option<i64> {
        let (bytes, count) = (i64::from(self.element_bytes()), i64::from(self.count));
        let (step, distance) = (stride / bytes, (stride / bytes).wrapping_abs());
        let suits = if is_store { distance == count } else { (0..=WIDEST_STEP.max(count)).contains(&distance) };
        (stride % bytes == 0 && suits).then_some(step)
    }

    fn ty(self) -> Type<'c> {
        if self.count == 1 { self.element } else { self.element.vector(self.count) }
    }
}

/// One row of one load or store.
#[derive(Clone, Copy)]
struct Access<'c> {
    instruction: Value<'c>,
    pointer: Value<'c>,
    row: usize,
    unit: Unit<'c>,
    alignment: u32,
    mask: Option<Value<'c>>,
}

/// A row whose lanes lie `step` elements apart, from `first` on.
#[derive(Clone, Copy)]
struct Run<'c> {
    first: Value<'c>,
    step: i64,
}

impl<'c> Widener<'_, 'c> {
    fn access(
        &self,
        instruction: Value<'c>,
        pointer: Value<'c>,
        row: usize,
        mask: Option<Value<'c>>,
    ) -> Option<Access<'c>> {
        let unit = Unit::of(self.module, instruction.moved_type())?;
        Some(Access {
            instruction,
            pointer,
            row,
            unit,
            alignment: instruction.alignment().min(unit.element_bytes()),
            mask,
        })
    }

    pub(super) fn load(&self, load: Value<'c>, row: usize) -> Vec<Value<'c>> {
        let pointer = load.operand(0);
        if self.is_same(pointer) {
            return self.load_once(load, row);
        }
        let Some(access) = self.access(load, pointer, row, self.mask_for(load, row)) else {
            return self.lane_by_lane(load, row);
        };
        let parts = self.in_run_or(access, |access, run| self.load_run(access, run), |access| self.gather(access));
        self.reinterpret(&parts, access.unit.ty(), load.ty()).unwrap_or(parts)
    }

    fn load_once(&self, load: Value<'c>, row: usize) -> Vec<Value<'c>> {
        let (context, pointer) = (self.module.context, self.base(load.operand(0), row));
        let Some(is_needed) = self.is_needed(load, row) else { return vec![self.copy(load, |_| pointer)] };
        if self.module.size_of(load.ty()).max(load.alignment().into()) > DUMMY_BYTES.into() {
            return self.builder.either(is_needed, || vec![self.copy(load, |_| pointer)], || vec![load.ty().zero()]);
        }
        let (zeros, space) =
            (context.int(8).array(DUMMY_BYTES.into()).zero(), pointer.ty().address_space().unwrap_or(0));
        let dummy = self.module.constant(&format!("ferricl.dummy.{space}"), zeros, space);
        dummy.set_alignment(DUMMY_BYTES);
        let copy = self.copy(load, |_| self.builder.select(is_needed, pointer, dummy));
        copy.drop_promises();
        vec![copy]
    }

    pub(super) fn store(&self, store: Value<'c>) {
        let (value, pointer) = (store.operand(0), store.operand(1));
        let by_row = [value, pointer].iter().any(|&operand| self.flow.shape(operand).by_row);
        for row in if by_row { self.all_rows() } else { 0..1 } {
            let mask = self.mask.as_ref().map(|rows| if by_row { rows[row] } else { self.union(rows) });
            if self.is_same(pointer) {
                // Lanes that store different values in one place are in a race, which any of them may win.
                let once = || _ = self.copy(store, |operand| self.in_lane(operand, row, self.first_lane(mask)));
                match self.is_row_active(row).filter(|_| by_row) {
                    Some(is_active) => self.builder.if_else(is_active, once, || ()),
                    None => once(),
                }
            } else if let Some(access) = self.access(store, pointer, row, mask) {
                let parts = self.vectors(value, row);
                let parts = self.reinterpret(&parts, value.ty(), access.unit.ty()).unwrap_or(parts);
                self.in_run_or(
                    access,
                    |access, run| self.store_run(access, run, &parts),
                    |access| self.scatter(access, &parts),
                );
            } else {
                self.lanes_of(mask, store, row);
            }
        }
    }

    /// Moves the row as one block where that is right, testing first whatever is not certain.
    fn in_run_or(
        &self,
        access: Access<'c>,
        block: impl Fn(Access<'c>, Run<'c>) -> Vec<Value<'c>>,
        scattered: impl Fn(Access<'c>) -> Vec<Value<'c>>,
    ) -> Vec<Value<'c>> {
        let (Access { pointer, row, unit, mask, .. }, simd) = (access, self.setting.simd);
        let is_store = access.instruction.is(Opcode::LLVMStore);
        let Spread::Strided { stride, bits } = self.flow.shape(pointer).spread else { return scattered(access) };
        let Some(step) = unit.step(stride, is_store) else { return scattered(access) };
        let can_mask = unit.element_bytes() >= simd.masks_from_bytes;

        let whole_or_masked = |first| {
            let (run, whole) = (Run { first, step }, Access { mask: None, ..access });
            let partly = || if can_mask { block(access, run) } else { scattered(access) };
            match mask {
                Some(mask) if step == 0 => {
                    self.builder.either(self.any(mask), || block(whole, run), || self.nothing(unit))
                }
                Some(_) if is_store && self.may_blend(access) => block(access, run),
                // A masked store is slow where there are no mask registers.
                Some(mask) if !can_mask || self.is_in_segments(unit) || is_store && !simd.has_mask_registers => {
                    self.builder.either(self.all(mask), || block(whole, run), partly)
                }
                _ => block(access, run),
            }
        };
        if bits < self.setting.reach_bits {
            let (fits, first) = self.test_stride(self.addresses(pointer, row), mask, stride);
            self.builder.either(fits, || whole_or_masked(first), || scattered(access))
        } else {
            whole_or_masked(self.builder.freeze(self.first_address(pointer, row, mask, stride)))
        }
    }

    /// Whether a store may write back what the inactive lanes have: no other team sees private memory.
    fn may_blend(&self, access: Access<'c>) -> bool {
        let is_private =
            access.instruction.has_metadata(super::private::INTERLEAVED) && !self.setting.simd.has_mask_registers;
        // The index is one that an active lane has, so the whole row lies in the variable.
        is_private
            && self.layout.team.rows == 1
            && access.pointer.is(Opcode::LLVMGetElementPtr)
            && self.is_same(access.pointer.operand(1))
    }

    fn nothing(&self, unit: Unit<'c>) -> Vec<Value<'c>> {
        vec![unit.element.vector(self.lanes()).zero(); unit.count as usize]
    }

    /// The lowest address of a run, and where in it a lane starts.
    fn span(&self, unit: Unit<'c>, run: Run<'c>) -> (Value<'c>, impl Fn(u32) -> u32) {
        let (last, distance) = (self.lanes() - 1, run.step.unsigned_abs() as u32);
        let below = self.module.context.u64((run.step.min(0) * i64::from(last)) as u64);
        let lowest = if run.step < 0 { self.builder.element(unit.element, run.first, below) } else { run.first };
        (lowest, move |lane| distance * if run.step < 0 { last - lane } else { lane })
    }

    fn is_in_segments(&self, unit: Unit<'c>) -> bool {
        unit.is_whole_segments() && self.lanes() >= 4
    }

    fn lanes_of_run(&self, unit: Unit<'c>, run: Run<'c>) -> Vec<Value<'c>> {
        let address =
            |lane| self.builder.element(unit.element, run.first, self.module.context.u64((run.step * lane) as u64));
        (0..i64::from(self.lanes())).map(address).collect()
    }

    fn each_address(&self, addresses: Addresses<'c>, index: Value<'c>) -> Vec<Value<'c>> {
        (0..self.lanes()).map(|lane| self.address_at(addresses, self.builder.extract(index, lane))).collect()
    }

    /// For each of `length` elements, whether an active lane has it.
    fn element_mask(&self, access: Access<'c>, length: u32, start: impl Fn(u32) -> u32) -> Value<'c> {
        let mask = access.mask.unwrap_or(self.mask_type().all_ones());
        let owner = |at| (0..self.lanes()).find(|&lane| (start(lane)..start(lane) + access.unit.count).contains(&at));
        self.condition(self.builder.shuffle(
            mask,
            mask.ty().zero(),
            (0..length).map(|at| owner(at).unwrap_or(self.lanes())),
        ))
    }

    fn masked(&self, name: &str, result: Type<'c>, arguments: &[Value<'c>], access: Access<'c>) -> Value<'c> {
        let call = self.builder.intrinsic(name, result, arguments);
        let pointer = Place::Parameter(usize::from(access.instruction.is(Opcode::LLVMStore)));
        call.add_call_attribute(pointer, self.module.context.attribute("align", access.alignment.into()));
        call
    }

    fn load_run(&self, access: Access<'c>, run: Run<'c>) -> Vec<Value<'c>> {
        let (builder, unit, distance) = (&self.builder, access.unit, run.step.unsigned_abs() as u32);
        if distance == 0 {
            let value = builder.load_aligned(unit.ty(), run.first, access.alignment);
            return self.take_apart(value).into_iter().map(|part| self.splat(part)).collect();
        }
        if access.mask.is_none() && distance >= unit.count && self.is_in_segments(unit) {
            return self.load_segments(unit, &self.lanes_of_run(unit, run), access.alignment);
        }
        if distance < unit.count {
            let single = Access { unit: Unit { count: 1, ..unit }, ..access };
            let first = |index| builder.element(unit.element, run.first, self.module.context.u32(index));
            return (0..unit.count)
                .flat_map(|index| self.load_run(single, Run { first: first(index), ..run }))
                .collect();
        }
        let (lowest, start) = self.span(unit, run);
        let has_gaps = distance > unit.count && unit.element_bytes() >= self.setting.simd.masks_from_bytes;
        let block = if access.mask.is_some() || has_gaps {
            let ty = unit.element.vector(self.lanes() * distance);
            let mask = self.element_mask(access, ty.lanes().1, &start);
            self.masked("masked.load", ty, &[lowest, mask, ty.zero()], access)
        } else {
            builder.load_aligned(
                unit.element.vector((self.lanes() - 1) * distance + unit.count),
                lowest,
                access.alignment,
            )
        };
        (0..unit.count).map(|index| builder.pick(block, (0..self.lanes()).map(|lane| start(lane) + index))).collect()
    }

    fn store_run(&self, access: Access<'c>, run: Run<'c>, parts: &[Value<'c>]) -> Vec<Value<'c>> {
        let (builder, count, lanes) = (&self.builder, access.unit.count, self.lanes());
        if access.mask.is_none()
            && self.is_in_segments(access.unit)
            && !access.instruction.has_metadata(super::streaming::FILLING)
        {
            self.store_segments(access.unit, &self.lanes_of_run(access.unit, run), access.alignment, parts);
            return Vec::new();
        }
        let (lowest, start) = self.span(access.unit, run);
        // Reversing the lanes twice changes nothing, so `start` also tells the lane at a place.
        let block = builder
            .pick(builder.join(parts), (0..lanes * count).map(|at| at % count * lanes + start(at / count) / count));
        match access.mask.map(|_| self.element_mask(access, lanes * count, &start)) {
            None => self.store_block(access.instruction, block, lowest, access.alignment),
            Some(mask) if self.may_blend(access) => {
                let old = builder.load_aligned(block.ty(), lowest, access.alignment);
                builder.store(builder.select(mask, block, old), lowest).set_alignment(access.alignment);
            }
            Some(mask) => _ = self.masked("masked.store", self.module.context.void(), &[block, lowest, mask], access),
        }
        Vec::new()
    }

    fn lanes_as_condition(&self, mask: Option<Value<'c>>) -> Value<'c> {
        self.condition(mask.unwrap_or(self.mask_type().all_ones()))
    }

    fn gather(&self, access: Access<'c>) -> Vec<Value<'c>> {
        let (builder, Access { unit, mask, .. }) = (&self.builder, access);
        let addresses = self.addresses(access.pointer, access.row);
        if self.setting.simd.gathers && unit.count == 1 && unit.element_bytes() >= 4 {
            let (ty, pointers) = (unit.element.vector(self.lanes()), self.address_at(addresses, addresses.index));
            return vec![self.masked(
                "masked.gather",
                ty,
                &[pointers, self.lanes_as_condition(mask), ty.zero()],
                access,
            )];
        }
        let Some(mask) = mask else { return self.load_each(access, addresses, addresses.index) };
        // The inactive lanes repeat an active one's load.
        let repeating = || {
            let stand_in = self.splat(builder.extract_at(addresses.index, self.first_lane(Some(mask))));
            self.load_each(access, addresses, builder.select(self.condition(mask), addresses.index, stand_in))
        };
        match self.is_needed(access.instruction, access.row) {
            Some(is_needed) => builder.either(is_needed, repeating, || self.nothing(unit)),
            None => repeating(),
        }
    }

    fn load_each(&self, access: Access<'c>, addresses: Addresses<'c>, index: Value<'c>) -> Vec<Value<'c>> {
        let (builder, unit, lanes) = (&self.builder, access.unit, self.lanes());
        let each = self.each_address(addresses, index);
        if self.is_in_segments(unit) {
            return self.load_segments(unit, &each, access.alignment);
        }
        let load = |lane: u32| builder.load_aligned(unit.ty(), each[lane as usize], access.alignment);
        if unit.count == 1 {
            return vec![self.put_together(unit.element.vector(lanes), &mut (0..lanes).map(load))];
        }
        let padded = unit.count.next_power_of_two();
        let pad = |lane| builder.pick(load(lane), (0..padded).map(|at| at.min(unit.count)));
        let block = builder.join(&(0..lanes).map(pad).collect::<Vec<_>>());
        (0..unit.count).map(|index| builder.pick(block, (0..lanes).map(|lane| lane * padded + index))).collect()
    }

    fn scatter(&self, access: Access<'c>, parts: &[Value<'c>]) -> Vec<Value<'c>> {
        let (builder, Access { unit, mask, .. }) = (&self.builder, access);
        let is_native = self.setting.simd.scatters && unit.count == 1 && unit.element_bytes() >= 4;
        if mask.is_some() && !is_native {
            return self.lanes_of(mask, access.instruction, access.row);
        }
        let addresses = self.addresses(access.pointer, access.row);
        if is_native {
            let arguments = [parts[0], self.address_at(addresses, addresses.index), self.lanes_as_condition(mask)];
            self.masked("masked.scatter", self.module.context.void(), &arguments, access);
            return Vec::new();
        }
        let each = self.each_address(addresses, addresses.index);
        if self.is_in_segments(unit) {
            self.store_segments(unit, &each, access.alignment, parts);
            return Vec::new();
        }
        let block = builder.join(parts);
        for (lane, address) in (0..).zip(each) {
            let value = match unit.ty().class() {
                Class::Vector(..) => builder.pick(block, (0..unit.count).map(|index| index * self.lanes() + lane)),
                _ => builder.extract(block, lane),
            };
            builder.store(value, address).set_alignment(access.alignment);
        }
        Vec::new()
    }
}
