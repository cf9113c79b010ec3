//! Wraps a work-item's step function in the loops over groups, regions and work-items.

use super::barriers::{FINISHED, Step};
use crate::compiler::abi::{Header, Kernel};
use crate::compiler::llvm::{Builder, Compare, Module, Place, Value};
use crate::compiler::passes::signature::Input;
use crate::compiler::target::space;
use std::mem::offset_of;

/// Emits the kernel's [`CpuEntry`](crate::compiler::abi::CpuEntry).
pub fn wrap<'c>(module: &Module<'c>, kernel: &Kernel, step: &Step<'c>, inputs: &[Input]) {
    let context = module.context;
    let (pointer, word) = (context.pointer(0), context.int(64));
    let types = [pointer, word, word, word, word, context.pointer(space::LOCAL), pointer];
    let run = module.add_function(&kernel.cpu_symbol(), context.void(), &types);
    run.add_attribute(Place::Function, context.attribute("nounwind", 0));
    // There is no C library to turn loops into calls of.
    run.add_attribute(Place::Function, context.text_attribute("no-builtins", ""));
    [0, 5, 6].into_iter().for_each(|index| run.add_attribute(Place::Parameter(index), context.attribute("noalias", 0)));
    let [block, x_begin, x_end, y, z, local, state] = run.parameters()[..] else { return };

    let builder = Builder::at_end(context, run.add_block());
    let in_block = |offset: u64| builder.offset(block, context.u64(offset));
    let load = |of, offset| {
        let value = builder.load(of, in_block(offset));
        value.set_alignment(1);
        value
    };
    let size = [0, 1, 2].map(|dimension| match kernel.required_size {
        Some(size) => context.u64(size[dimension].into()),
        None => builder.resize(load(context.int(16), (offset_of!(Header, local_size) + 8 * dimension) as u64), word),
    });
    let fixed = inputs.iter().zip(step.function.parameters()).map(|(&input, parameter)| match input {
        // A struct is passed by its address; buffers are in other address spaces.
        Input::Block(offset) if parameter.ty() == pointer => Some(in_block(offset.into())),
        Input::Block(offset) => Some(load(parameter.ty(), offset.into())),
        _ => None,
    });
    let fixed = fixed.collect();
    let next = builder.alloca(context.int(32));

    repeat(&builder, x_begin, x_end, |x| {
        let group = Group { builder: &builder, step, inputs, fixed: &fixed, id: [x, y, z], size, local, state };
        if step.regions > 1 {
            group.run_regions(next);
        } else {
            group.for_each_item(|id, _| _ = group.call(id, context.u64(0), context.u64(1), 1));
        }
    });
    builder.ret(None);
}

/// Emits a loop over `from..to`, which is not empty.
fn repeat<'c>(builder: &Builder<'c>, from: Value<'c>, to: Value<'c>, body: impl FnOnce(Value<'c>)) {
    let before = builder.block();
    let head = before.function().add_block();
    builder.jump(head);
    builder.go_to(head);
    let index = builder.phi(from.ty());
    index.add_incoming(from, before);
    body(index);
    let next = builder.add(index, builder.context.u64(1));
    index.add_incoming(next, builder.block());
    let after = before.function().add_block();
    builder.branch(builder.compare(Compare::LLVMIntULT, next, to), head, after);
    builder.go_to(after);
}

struct Group<'a, 'c> {
    builder: &'a Builder<'c>,
    step: &'a Step<'c>,
    inputs: &'a [Input],
    /// The inputs that come from the launch block.
    fixed: &'a Vec<Option<Value<'c>>>,
    id: [Value<'c>; 3],
    size: [Value<'c>; 3],
    local: Value<'c>,
    state: Value<'c>,
}

impl<'c> Group<'_, 'c> {
    /// `body` gets the local id and the linear one.
    fn for_each_item(&self, body: impl FnOnce([Value<'c>; 3], Value<'c>)) {
        let (builder, [width, height, depth]) = (self.builder, self.size);
        let zero = builder.context.u64(0);
        repeat(builder, zero, depth, |z| {
            repeat(builder, zero, height, |y| {
                let row = builder.multiply(builder.add(builder.multiply(z, height), y), width);
                repeat(builder, zero, width, |x| body([x, y, z], builder.add(row, x)));
            });
        });
    }

    fn call(&self, id: [Value<'c>; 3], item: Value<'c>, count: Value<'c>, region: u64) -> Value<'c> {
        let value = |(input, fixed): (&Input, &Option<Value<'c>>)| match *input {
            Input::LocalId(dimension) => id[dimension],
            Input::GroupId(dimension) => self.id[dimension],
            _ => fixed.unwrap_or(self.local),
        };
        let mut arguments: Vec<_> = self.inputs.iter().zip(self.fixed).map(value).collect();
        arguments.extend([self.state, item, count, self.builder.context.u32(region as u32)]);
        self.builder.call(self.step.function, &arguments)
    }

    /// Runs regions until every item has finished.
    ///
    /// Each item remembers the region that it waits for. The specification has all of them agree, but kernels
    /// written for GPUs let some items return before a barrier that the others reach.
    fn run_regions(&self, next: Value<'c>) {
        let (builder, context) = (self.builder, self.builder.context);
        let function = builder.block().function();
        let count = builder.multiply(builder.multiply(self.size[0], self.size[1]), self.size[2]);
        let waiting = builder.offset(self.state, builder.multiply(count, context.u64(self.step.state_bytes - 4)));
        let starts: Vec<_> = (1..=self.step.regions).map(|region| (region, function.add_block())).collect();
        let (dispatch, done) = (function.add_block(), function.add_block());
        builder.jump(starts[0].1);

        for &(region, start) in &starts {
            builder.go_to(start);
            builder.store(context.u32(FINISHED as u32), next);
            self.for_each_item(|id, item| {
                let mine = builder.offset(waiting, builder.multiply(item, context.u64(4)));
                let (run, after) = (function.add_block(), function.add_block());
                if region == 1 {
                    builder.jump(run);
                } else {
                    let wanted = builder.load(context.int(32), mine);
                    builder.branch(builder.compare(Compare::LLVMIntEQ, wanted, context.u32(region as u32)), run, after);
                }
                builder.go_to(run);
                builder.store(self.call(id, item, count, region), mine);
                builder.jump(after);
                builder.go_to(after);
                let (wanted, best) = (builder.load(context.int(32), mine), builder.load(context.int(32), next));
                builder.store(builder.select(builder.compare(Compare::LLVMIntUGT, wanted, best), wanted, best), next);
            });
            builder.jump(dispatch);
        }
        builder.go_to(dispatch);
        builder.switch(builder.load(context.int(32), next), done, starts.into_iter().skip(1));
        builder.go_to(done);
    }
}
