//! Keeps those of LLVM's optional passes that take time for each pair of instructions away from large functions.

use super::shim::Bytes;
use super::{Block, Class, Context, Function, Opcode, Place, Value};
use llvm_sys::prelude::LLVMValueRef;
use rustc_hash::FxHashMap;

/// LLVM's name for a pass, and the largest function that it runs on. Rows of one name stand together.
/// `shim/optimise.cpp` lists those that the optimiser runs.
const BUDGETS: &[(&str, Measure, usize)] = &[
    ("dse", Measure::Stores, 2048),
    ("dse", Measure::Accesses, 512),
    ("slp-vectorizer", Measure::Accesses, 512),
    ("loop-vectorize", Measure::Instructions, 2000),
    ("loop-vectorize", Measure::Chain, 512),
    ("slsr", Measure::Instructions, 8000),
    ("slsr", Measure::Chain, 512),
    ("nary-reassociate", Measure::Instructions, 8000),
    ("nary-reassociate", Measure::Chain, 1024),
    ("load-store-vectorizer", Measure::Accesses, 1024),
    ("si-opt-vgpr-liverange", Measure::Blocks, 1000),
    // `outline` has cut such a block if many values are live in it.
    ("machine-scheduler", Measure::Accesses, 1024),
    ("postmisched", Measure::Block, 4000),
    ("postmisched", Measure::Accesses, 320),
    ("post-RA-sched", Measure::Block, 4000),
    ("post-RA-sched", Measure::Accesses, 512),
];

#[derive(Clone, Copy)]
enum Measure {
    Instructions,
    Blocks,
    Stores,
    /// The instructions of the longest block.
    Block,
    /// The most loads, stores and atomic operations in one block.
    Accesses,
    /// The longest chain of integer operations, each of which needs the one before.
    Chain,
}

impl Measure {
    fn of(self, function: Function<'_>) -> usize {
        let most_in_block = |count: fn(Block<'_>) -> usize| function.blocks().map(count).max().unwrap_or(0);
        match self {
            Self::Instructions => function.instructions().count(),
            Self::Blocks => function.blocks().count(),
            Self::Stores => function.instructions().filter(|each| each.is(Opcode::LLVMStore)).count(),
            Self::Block => most_in_block(|block| block.instructions().count()),
            Self::Accesses => most_in_block(|block| block.instructions().filter_map(Value::address).count()),
            Self::Chain => {
                let mut lengths = FxHashMap::default();
                for each in function.instructions().filter(|each| matches!(each.ty().class(), Class::Integer(_))) {
                    let before = each.operands().filter_map(|operand| lengths.get(&operand).copied()).max();
                    lengths.insert(each, 1 + before.unwrap_or(0));
                }
                lengths.into_values().max().unwrap_or(0)
            }
        }
    }
}

/// The attribute that lists passes to leave out, whatever the function's size.
const LEFT_OUT: &str = "ferricl-left-out";

impl<'c> Function<'c> {
    fn is_over_budget(self, pass: &[u8]) -> bool {
        let is_listed =
            |name| self.text_attribute(LEFT_OUT).is_some_and(|list| list.split(',').any(|each| each == name));
        let mut own = BUDGETS.iter().filter(|(name, ..)| name.as_bytes() == pass);
        own.any(|&(name, measure, most)| is_listed(name) || measure.of(self) > most)
    }

    /// Notes which passes the function is too large for, in an attribute that its parts can inherit.
    pub fn stay_over_budgets(self, context: &'c Context) {
        let mut passes: Vec<_> = BUDGETS.iter().map(|&(name, ..)| name).collect();
        passes.dedup();
        passes.retain(|name| self.is_over_budget(name.as_bytes()));
        self.add_attribute(Place::Function, context.text_attribute(LEFT_OUT, &passes.join(",")));
    }
}

pub(super) extern "C" fn allows(pass: Bytes<'_>, function: LLVMValueRef) -> bool {
    !Function(Value::new(function)).is_over_budget(pass.view())
}

#[cfg(test)]
mod tests {
    use super::super::{Machine, Session, isolated};

    #[test]
    fn a_pass_skips_only_the_function_that_is_over_its_budget() {
        let function = |name: &str, attribute: &str, stores: usize| {
            format!(
                "define void @{name}(ptr %p) {attribute} {{ {} ret void }}\n",
                "store i32 1, ptr %p ".repeat(stores)
            )
        };
        let text = function("within", "", 512)
            + &function("over", "", 513)
            + &function("piece", r#""ferricl-left-out"="slsr,dse""#, 2);
        let sizes = isolated(move || {
            let session = Session::default();
            let mut module = session.parse_text(&text)?;
            Machine::new("x86_64-unknown-linux-gnu", "", "")?.run(&mut module, "dse")?;
            Ok(module.edit(|module| module.functions().map(|each| each.instructions().count() - 1).collect::<Vec<_>>()))
        });
        assert_eq!(sizes.unwrap(), [1, 513, 2]);
    }
}
