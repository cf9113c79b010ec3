//! Turns a function's control flow into jumps, so that a work-item can stop at a barrier and go on later.

use super::{Result, Undefined};
use crate::tree::{Block, Expr, Function, Statement};
use std::collections::BTreeMap;

/// An index into [`Code::positions`].
type Target = usize;

pub enum Instruction<'a> {
    Assign(&'a Expr, &'a Expr),
    /// An atomic, a barrier, a collective function or a return.
    Plain(&'a Statement),
    Call {
        helper: usize,
        arguments: &'a [Expr],
        result: &'a Expr,
    },
    Jump(Target),
    JumpUnless(&'a Expr, Target),
    /// The first arm follows. The arms are kept for the case in which the condition is unspecified.
    If {
        condition: &'a Expr,
        arms: [&'a Block; 2],
        otherwise: Target,
        end: Target,
    },
    Switch(&'a Expr, Vec<Target>),
}

pub struct Code<'a> {
    pub function: &'a Function,
    pub instructions: Vec<Instruction<'a>>,
    /// The instruction that each target leads to.
    pub positions: Vec<usize>,
}

/// The function may call the given helpers.
pub fn flatten<'a>(function: &'a Function, helpers: &'a [Function]) -> Result<Code<'a>> {
    let mut flattener = Flattener { helpers, instructions: Vec::new(), positions: Vec::new(), labels: BTreeMap::new() };
    flattener.block(&function.body, Exits::default())?;
    let positions = flattener.positions.into_iter().collect::<Option<_>>().ok_or(Undefined::Malformed)?;
    Ok(Code { function, instructions: flattener.instructions, positions })
}

/// Where `break` and `continue` lead.
#[derive(Clone, Copy, Default)]
struct Exits {
    end: Option<Target>,
    next: Option<Target>,
}

struct Flattener<'a> {
    helpers: &'a [Function],
    instructions: Vec<Instruction<'a>>,
    positions: Vec<Option<usize>>,
    labels: BTreeMap<usize, Target>,
}

impl<'a> Flattener<'a> {
    fn target(&mut self) -> Target {
        self.positions.push(None);
        self.positions.len() - 1
    }

    fn label(&mut self, label: usize) -> Target {
        let target = self.labels.get(&label).copied().unwrap_or_else(|| self.target());
        self.labels.insert(label, target);
        target
    }

    fn place(&mut self, target: Target) {
        self.positions[target] = Some(self.instructions.len());
    }

    fn block(&mut self, block: &'a Block, exits: Exits) -> Result<()> {
        block.iter().try_for_each(|statement| self.statement(statement, exits))
    }

    fn statement(&mut self, statement: &'a Statement, exits: Exits) -> Result<()> {
        use Instruction::*;
        match statement {
            Statement::Assign { place, value } => self.instructions.push(Assign(place, value)),
            Statement::Call { helper, arguments, result } => {
                let helper = self.helpers.iter().position(|known| known.name == *helper).ok_or(Undefined::Malformed)?;
                self.instructions.push(Call { helper, arguments, result });
            }
            Statement::If { condition, then, otherwise: other_arm } => {
                let [otherwise, end] = [self.target(), self.target()];
                self.instructions.push(If { condition, arms: [then, other_arm], otherwise, end });
                self.block(then, exits)?;
                self.instructions.push(Jump(end));
                self.place(otherwise);
                self.block(other_arm, exits)?;
                self.place(end);
            }
            Statement::For { counter, start, condition, next: next_value, body } => {
                let [top, next, end] = [self.target(), self.target(), self.target()];
                self.instructions.push(Assign(counter, start));
                self.place(top);
                self.instructions.push(JumpUnless(condition, end));
                self.block(body, Exits { end: Some(end), next: Some(next) })?;
                self.place(next);
                self.instructions.extend([Assign(counter, next_value), Jump(top)]);
                self.place(end);
            }
            Statement::DoWhile { body, condition } => {
                let [top, next, end] = [self.target(), self.target(), self.target()];
                self.place(top);
                self.block(body, Exits { end: Some(end), next: Some(next) })?;
                self.place(next);
                self.instructions.extend([JumpUnless(condition, end), Jump(top)]);
                self.place(end);
            }
            Statement::Switch { selector, cases } => {
                let (targets, end) = (cases.iter().map(|_| self.target()).collect::<Vec<_>>(), self.target());
                self.instructions.push(Switch(selector, targets.clone()));
                for (case, target) in cases.iter().zip(targets) {
                    self.place(target);
                    self.block(case, Exits { end: Some(end), ..exits })?;
                }
                self.place(end);
            }
            Statement::Break => self.instructions.push(Jump(exits.end.ok_or(Undefined::Malformed)?)),
            Statement::Continue => self.instructions.push(Jump(exits.next.ok_or(Undefined::Malformed)?)),
            Statement::Label(label) => {
                let target = self.label(*label);
                self.place(target);
            }
            Statement::Goto(label) => {
                let target = self.label(*label);
                self.instructions.push(Jump(target));
            }
            Statement::Atomic { .. }
            | Statement::Barrier { .. }
            | Statement::Collective { .. }
            | Statement::Return(_) => {
                self.instructions.push(Plain(statement));
            }
        }
        Ok(())
    }
}
