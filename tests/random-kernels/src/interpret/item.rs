//! One work-item, which runs until it ends or has to wait for others.

use super::flatten::{Code, Instruction};
use super::ids::Ids;
use super::memory::{Byte, Memory, Object, Value, initial_bytes};
use super::races::{Access, Stamp};
use super::{Result, Undefined, arithmetic};
use crate::tree::{Atomic, Expr, Level, Query, Space, Statement};

/// A work-item that takes more steps is taken to run for ever. The limit also keeps each phase within 16 bits.
const MAX_STEPS: usize = 60_000;

/// A function, and the next instruction in it.
#[derive(Clone, Copy, PartialEq)]
pub struct Frame {
    function: usize,
    next: usize,
}

pub struct Item<'a> {
    /// The helpers, and then the kernel.
    code: &'a [Code<'a>],
    pub ids: Ids,
    /// The private variables by their ids. There is no recursion, so each exists once.
    private: Vec<Vec<Byte>>,
    /// The stamps for accesses to local memory and to global memory.
    stamps: [Stamp; 2],
    steps: usize,
    /// This is empty once the work-item has ended.
    pub stack: Vec<Frame>,
    /// The barrier or collective function that it waits in.
    pub waits_in: Option<&'a Statement>,
}

impl<'a> Item<'a> {
    pub fn new(code: &'a [Code<'a>], ids: Ids, arguments: &[Value]) -> Self {
        let stamp = Stamp {
            group: ids.group_linear_id() as u16,
            sub_group: ids.query(Query::SubGroupId, None) as u16,
            item: ids.query(Query::LocalLinearId, None) as u16,
            ..Stamp::default()
        };
        let mut item =
            Self { code, ids, private: Vec::new(), stamps: [stamp; 2], steps: 0, stack: Vec::new(), waits_in: None };
        item.enter(code.len() - 1, arguments);
        item
    }

    fn enter(&mut self, index: usize, arguments: &[Value]) {
        let function = self.code[index].function;
        let variables = function.parameters.iter().chain(&function.variables);
        for variable in variables.filter(|variable| variable.space == Space::Private) {
            self.private.resize(self.private.len().max(variable.id + 1), Vec::new());
            self.private[variable.id] = initial_bytes(variable);
        }
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            argument.write_to(&mut self.private[parameter.id]);
        }
        self.stack.push(Frame { function: index, next: 0 });
    }

    /// Checks and records an access, and returns its bytes.
    pub fn access<'m>(
        &'m mut self,
        memory: &'m mut Memory,
        address: u64,
        size: usize,
        access: Access,
    ) -> Result<&'m mut [Byte]> {
        let (object, offset) = Object::at(address)?;
        let span = offset..offset + size;
        if let Object::Variable(id) = object
            && self.private.get(id).is_some_and(|bytes| !bytes.is_empty())
        {
            return self.private[id].get_mut(span).ok_or(Undefined::OutOfBounds);
        }
        let shared = memory.get_mut(&object).ok_or(Undefined::OutOfBounds)?;
        let stamp = self.stamps[usize::from(shared.space != Space::Local)];
        for history in shared.histories.get_mut(span.clone()).ok_or(Undefined::OutOfBounds)? {
            history.record(access, stamp)?;
        }
        Ok(&mut shared.bytes[span])
    }

    pub fn pass_barrier(&mut self, level: Level, fences: &[Space]) {
        for &space in fences {
            let stamp = &mut self.stamps[usize::from(space != Space::Local)];
            match level {
                Level::WorkGroup => stamp.group_phase += 1,
                Level::SubGroup => stamp.sub_group_phase += 1,
            }
        }
    }

    pub fn run(&mut self, memory: &mut Memory) -> Result<()> {
        while self.waits_in.is_none()
            && let Some(frame) = self.stack.last_mut()
        {
            self.steps += 1;
            if self.steps > MAX_STEPS {
                return Err(Undefined::EndlessLoop);
            }
            let code = &self.code[frame.function];
            frame.next += 1;
            match code.instructions.get(frame.next - 1) {
                None => self.leave(memory, None)?,
                Some(instruction) => {
                    if let Some(target) = self.step(memory, instruction)? {
                        self.stack.last_mut().expect("a jump stays in its function").next = code.positions[target];
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns the target, if the instruction jumps.
    fn step(&mut self, memory: &mut Memory, instruction: &Instruction<'a>) -> Result<Option<usize>> {
        match instruction {
            Instruction::Assign(place, value) => {
                let value = self.evaluate(memory, value)?;
                self.store(memory, place, &value)?;
            }
            Instruction::Plain(Statement::Atomic { operation, place, operand, result }) => {
                self.atomic(memory, *operation, place, operand, result.as_ref())?;
            }
            Instruction::Plain(Statement::Return(value)) => self.leave(memory, value.as_ref())?,
            Instruction::Plain(collective) => self.waits_in = Some(collective),
            Instruction::Call { helper, arguments, .. } => {
                let values: Result<Vec<_>> = arguments.iter().map(|argument| self.evaluate(memory, argument)).collect();
                self.enter(*helper, &values?);
            }
            Instruction::Jump(target) => return Ok(Some(*target)),
            Instruction::JumpUnless(condition, target) => {
                return Ok((self.specified(memory, condition)? == 0).then_some(*target));
            }
            Instruction::If { condition, arms, otherwise, end } => {
                if let Some(truth) = self.scalar(memory, condition)? {
                    return Ok((truth == 0).then_some(*otherwise));
                }
                arms.iter().copied().flatten().try_for_each(|statement| self.perhaps_run(memory, statement))?;
                return Ok(Some(*end));
            }
            Instruction::Switch(selector, cases) => {
                return Ok(Some(cases[(self.specified(memory, selector)? as usize).min(cases.len() - 1)]));
            }
        }
        Ok(None)
    }

    fn leave(&mut self, memory: &mut Memory, value: Option<&Expr>) -> Result<()> {
        let value = value.map(|value| self.evaluate(memory, value)).transpose()?;
        self.stack.pop();
        let Some(caller) = self.stack.last() else { return Ok(()) };
        match (&self.code[caller.function].instructions[caller.next - 1], value) {
            (Instruction::Call { result, .. }, Some(value)) => self.store(memory, result, &value),
            _ => Err(Undefined::Malformed),
        }
    }

    /// Accounts for a statement that may or may not run: whatever it writes becomes unspecified.
    fn perhaps_run(&mut self, memory: &mut Memory, statement: &Statement) -> Result<()> {
        let (Statement::Assign { place, value } | Statement::Atomic { place, operand: value, result: None, .. }) =
            statement
        else {
            return Err(Undefined::UnspecifiedDecision);
        };
        self.evaluate(memory, value)?;
        self.store(memory, place, &Value::Aggregate(vec![None; place.ty.size()]))
    }

    fn atomic(
        &mut self,
        memory: &mut Memory,
        operation: Atomic,
        place: &Expr,
        operand: &Expr,
        result: Option<&Expr>,
    ) -> Result<()> {
        let (address, operand) = (self.address(memory, place)?, self.scalar(memory, operand)?);
        let order_shows = result.is_some() || operation == Atomic::Xchg;
        let bytes =
            self.access(memory, address, 4, if order_shows { Access::Write } else { Access::Update(operation) })?;
        let old = Value::from_bytes(&place.ty, bytes);
        let operands = old.lane(&place.ty, 0).zip(operand);
        let new = operands.map(|(old, operand)| arithmetic::atomic(operation, old as u32, operand as u32).into());
        Value::Scalar(new).write_to(bytes);
        result.map_or(Ok(()), |result| self.store(memory, result, &old))
    }
}
