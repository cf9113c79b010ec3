//! Replaces a team's function by the kernel's [`CpuEntry`](crate::compiler::abi::CpuEntry), which loops over groups,
//! regions and teams. Leaves that function's name in the job, and how it has to be called.

use super::assume::{Order, Walk};
use super::barriers::{self, FINISHED, Step};
use super::lanes::Layout;
use super::no_library;
use crate::compiler::abi::{Fit, Header};
use crate::compiler::budget::Budget;
use crate::compiler::llvm::{Builder, Compare, Editor, Opcode, Place, Value};
use crate::compiler::passes::signature::{self, Input};
use crate::compiler::pipeline::Job;
use crate::compiler::target::space;
use std::mem::offset_of;

pub fn wrap(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let (team, kernel) = (job.function(module)?, job.kernel());
    let (inputs, layout) = (signature::inputs(team, kernel), Layout::of(team).unwrap_or(Layout::SCALAR));
    // A debugger needs each variable to have one place, so the regions stay in one function.
    let budget = if job.is_for_debugger() { Budget { stops: 0, ..job.budget } } else { job.budget };
    let step = barriers::split(module, team, &inputs, budget);
    // A kernel may well be called `memcpy`, and its variants share a namespace.
    let entry = format!("{}.{}", kernel.name, job.tag);
    emit_entry(module, &entry, &step, &inputs, Walk::of(job), layout);
    job.fit = Fit {
        tile: layout.tile(),
        is_transposed: layout.lane_axis == 1,
        lanes: layout.team.lanes,
        local_bytes: kernel.local_bytes,
        state_bytes: step.state_bytes,
        takes_turns: step.regions > 1,
        ..job.fit
    };
    job.entry = entry;
    Ok(())
}

fn emit_entry<'c>(module: &Editor<'c>, symbol: &str, step: &Step<'c>, inputs: &[Input], walk: Walk, layout: Layout) {
    let context = module.context;
    let (pointer, word) = (context.pointer(0), context.int(64));
    let types = [pointer, word, word, word, word, context.pointer(space::LOCAL), pointer];
    let run = module.add_function(symbol, context.void(), &types);
    run.add_attribute(Place::Function, context.attribute("nounwind", 0));
    run.add_attribute(Place::Function, no_library(context));
    [0, 5, 6].into_iter().for_each(|index| run.add_attribute(Place::Parameter(index), context.attribute("noalias", 0)));
    let [block, x_begin, x_end, y, z, local, state] = run.parameters()[..] else { return };

    let builder = Builder::at_end(context, run.add_block());
    let in_block = |offset: u64| builder.offset(block, context.u64(offset));
    let load = |of, offset| builder.load_aligned(of, in_block(offset), 1);
    let size = |dimension: usize| load(context.int(32), (offset_of!(Header, local_size) + 8 * dimension) as u64);
    let extent = match (walk.extent(), walk.order) {
        (Some(extent), _) => extent.map(|side| context.u32(side)),
        (None, Order::Line) => {
            [builder.multiply(builder.multiply(size(0), size(1)), size(2)), context.u32(1), context.u32(1)]
        }
        (None, _) => [0, 1, 2].map(size),
    };
    let fixed = inputs.iter().zip(step.function.parameters()).map(|(&input, parameter)| match input {
        // A struct is passed by its address; buffers are in other address spaces.
        Input::Block(offset) if parameter.ty() == pointer => in_block(offset.into()),
        Input::Block(offset) => load(parameter.ty(), offset.into()),
        _ => local,
    });
    let fixed: Vec<_> = fixed.collect();
    let next = builder.alloca(context.int(32));
    let shared = [(); 2].map(|()| step.shared.iter().map(|&ty| builder.alloca(ty)).collect());
    let (tile, inner) = ([layout.tile()[0], layout.tile()[1], 1], layout.lane_axis);

    builder.repeat(x_begin, x_end, 1, |x| {
        let id = if walk.order == Order::Range && inner == 1 { [y, x, z] } else { [x, y, z] };
        let group = Group {
            builder: &builder,
            step,
            inputs,
            fixed: &fixed,
            id,
            extent,
            tile,
            inner,
            state,
            shared: &shared,
            next,
        };
        let alone = |position| _ = group.call(position, context.u64(0), context.u64(1), context.u32(1));
        match walk.order {
            Order::Range => {
                alone([0, 1, 2].map(|d| builder.multiply(builder.resize(id[d], context.int(32)), context.u32(tile[d]))))
            }
            _ if step.regions == 1 => group.for_each_team(|position, _| alone(position)),
            _ if step.is_inlined => group.run_regions(),
            _ => group.call_regions(),
        }
    });
    builder.ret(None);
}

struct Group<'a, 'c> {
    builder: &'a Builder<'c>,
    step: &'a Step<'c>,
    inputs: &'a [Input],
    /// The values of the inputs that are the same for the whole launch.
    fixed: &'a [Value<'c>],
    id: [Value<'c>; 3],
    extent: [Value<'c>; 3],
    tile: [u32; 3],
    /// The axis along which one team follows another.
    inner: usize,
    state: Value<'c>,
    /// The variables for [`Step::shared`], as a region finds them and as it leaves them.
    shared: &'a [Vec<Value<'c>>; 2],
    /// The variable for the region to run next.
    next: Value<'c>,
}

impl<'c> Group<'_, 'c> {
    /// How many teams lie along each side.
    fn teams(&self) -> [Value<'c>; 3] {
        let (builder, word) = (self.builder, self.builder.context.int(64));
        [0, 1, 2].map(|d| {
            let tile = i64::from(self.tile[d]);
            builder.with(
                Opcode::LLVMUDiv,
                builder.with(Opcode::LLVMAdd, builder.resize(self.extent[d], word), tile - 1),
                tile,
            )
        })
    }

    /// `body` gets a team's position and its number.
    fn for_each_team(&self, body: impl FnOnce([Value<'c>; 3], Value<'c>)) {
        let (builder, context, teams) = (self.builder, self.builder.context, self.teams());
        let (along, across) = (teams[self.inner], teams[1 - self.inner]);
        let position =
            |team, d: usize| builder.multiply(builder.resize(team, context.int(32)), context.u32(self.tile[d]));
        builder.repeat(context.u64(0), teams[2], 1, |z| {
            builder.repeat(context.u64(0), across, 1, |outer| {
                let row = builder.multiply(builder.add(builder.multiply(z, across), outer), along);
                builder.repeat(context.u64(0), along, 1, |inner| {
                    let (x, y) = if self.inner == 0 { (inner, outer) } else { (outer, inner) };
                    body([position(x, 0), position(y, 1), position(z, 2)], builder.add(row, inner))
                });
            });
        });
    }

    fn call(&self, position: [Value<'c>; 3], team: Value<'c>, count: Value<'c>, region: Value<'c>) -> Value<'c> {
        let value = |((input, &fixed), parameter): ((&Input, &Value<'c>), Value<'c>)| match *input {
            Input::Position(dimension) => position[dimension],
            Input::GroupId(dimension) => self.builder.resize(self.id[dimension], parameter.ty()),
            _ => fixed,
        };
        let mut arguments: Vec<_> =
            self.inputs.iter().zip(self.fixed).zip(self.step.function.parameters()).map(value).collect();
        arguments.extend([self.state, team, count, region]);
        arguments.extend(self.shared.concat());
        self.builder.call(self.step.function, &arguments)
    }

    /// Runs regions until every team has finished.
    fn run_regions(&self) {
        let (builder, context, [width, height, depth]) = (self.builder, self.builder.context, self.teams());
        let count = builder.multiply(builder.multiply(width, height), depth);
        let starts: Vec<_> = (1..=self.step.regions).map(|region| (region, builder.add_block())).collect();
        let done = builder.add_block();
        builder.jump(starts[0].1);
        for &(region, start) in &starts {
            builder.go_to(start);
            if self.step.is_in_step {
                self.for_each_team(|position, team| {
                    _ = builder.store(self.call(position, team, count, context.u32(region as u32)), self.next)
                });
                let [found, left] = self.shared;
                found
                    .iter()
                    .zip(left)
                    .for_each(|(&found, &left)| _ = builder.store(builder.load(left.allocated_type(), left), found));
            } else {
                self.run_those_waiting(context.u32(region as u32), count);
            }
            if region > self.step.first_pause {
                // Each pause gets its turn, since the teams at one may wait for those at another.
                builder.jump(starts[region as usize - 2].1);
            } else {
                let is_possible =
                    |(next, _): &(u64, _)| *next > 1 && (!self.step.is_in_step || self.step.follows(region, *next));
                builder.switch(
                    builder.load(context.int(32), self.next),
                    done,
                    starts.iter().copied().filter(is_possible),
                );
            }
        }
        builder.go_to(done);
    }

    /// The same, in one loop for all regions but the first.
    fn call_regions(&self) {
        let (builder, context, [width, height, depth]) = (self.builder, self.builder.context, self.teams());
        let count = builder.multiply(builder.multiply(width, height), depth);
        let [test, body, done] = [(); 3].map(|()| builder.add_block());
        self.run_those_waiting(context.u32(1), count);
        builder.jump(test);
        builder.go_to(test);
        let region = builder.load(context.int(32), self.next);
        builder.branch(builder.compare(Compare::LLVMIntEQ, region, context.u32(FINISHED as u32)), done, body);
        builder.go_to(body);
        self.run_those_waiting(region, count);
        let is_late_pause = builder.compare(Compare::LLVMIntUGT, region, context.u32(self.step.first_pause as u32));
        let (earlier, wanted) = (builder.with(Opcode::LLVMSub, region, 1), builder.load(context.int(32), self.next));
        builder.store(builder.select(is_late_pause, earlier, wanted), self.next);
        builder.jump(test);
        builder.go_to(done);
    }

    /// Each team remembers the region that it waits for, and the last of those runs next. The specification has all
    /// of them agree, but kernels written for GPUs let some work-items return before a barrier that others reach.
    fn run_those_waiting(&self, region: Value<'c>, count: Value<'c>) {
        let (builder, context, next) = (self.builder, self.builder.context, self.next);
        let waiting = builder.offset(self.state, builder.multiply(count, context.u64(self.step.state_bytes - 4)));
        builder.store(context.u32(FINISHED as u32), next);
        self.for_each_team(|position, team| {
            let mine = builder.element(context.int(32), waiting, team);
            let run = || vec![self.call(position, team, count, region)];
            let wanted = if region.as_integer() == Some(1) {
                run()[0]
            } else {
                let wanted = builder.load(context.int(32), mine);
                builder.either(builder.compare(Compare::LLVMIntEQ, wanted, region), run, || vec![wanted])[0]
            };
            builder.store(wanted, mine);
            builder.store(builder.intrinsic("umax", wanted.ty(), &[wanted, builder.load(wanted.ty(), next)]), next);
        });
    }
}
