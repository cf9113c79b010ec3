//! Writes random cases that have one right result.
//!
//! They are valid by construction. A [`Scope`] sorts the places that a function may use by what is safe to do with
//! each, and every pattern of statements keeps those promises. The interpreter checks them all the same.

mod aliases;
mod control;
mod groups;
mod helpers;
mod kernel;
mod numbers;
mod ranges;
mod scope;
mod statements;
mod unspecified;

use crate::tree::*;
use fastrand::Rng;
use scope::Scope;
use std::rc::Rc;

/// With `is_small`, the ranges are small enough for an emulator.
pub fn case(seed: u64, is_small: bool) -> Case {
    let mut random = Rng::with_seed(seed);
    let features = Features::choose(&mut random);
    let ranges = ranges::choose(&mut random, features, is_small);
    let launches = ranges.into_iter().map(|range| Launch { range, arguments: Vec::new() }).collect();
    let generator = Generator {
        budget: random.usize(5..13),
        program: Program { has_explicit_atomics: random.bool(), ..Program::default() },
        random,
        features,
        schedule: Schedule { allocations: Vec::new(), launches },
        function: Function { name: "k".into(), ..Function::default() },
        scope: Scope::default(),
        ids: 0,
    };
    generator.kernel()
}

/// The parts of the language that one kernel draws on. With a few at a time, each is frequent where it occurs at
/// all, the kernel stays small, and no feature always hides the optimisations that another one would reach.
#[derive(Clone, Copy)]
struct Features {
    /// The kernel keeps to what lets a GPU merge groups: no calls, private arrays or divergent loops, and nothing that
    /// might wait for another group.
    is_mergeable: bool,
    groups: bool,
    work_group_functions: bool,
    sub_groups: bool,
    aliases: bool,
    arrays: bool,
    atomics: bool,
    big_records: bool,
    floats: bool,
    gotos: bool,
    helpers: bool,
    punning: bool,
    records: bool,
    unspecified: bool,
    vectors: bool,
}

impl Features {
    fn choose(random: &mut Rng) -> Self {
        let mut chance = |percent| random.u32(..100) < percent;
        let (is_mergeable, groups) = (chance(20), chance(55));
        let arrays = !is_mergeable && chance(55);
        Self {
            is_mergeable,
            groups,
            work_group_functions: groups && !is_mergeable && chance(35),
            sub_groups: groups && !is_mergeable && chance(45),
            aliases: chance(35),
            arrays,
            atomics: chance(40),
            big_records: !is_mergeable && chance(10),
            floats: chance(25),
            gotos: !is_mergeable && chance(35),
            helpers: !is_mergeable && chance(45),
            punning: arrays && chance(50),
            records: !is_mergeable && chance(30),
            unspecified: chance(35),
            vectors: chance(30),
        }
    }
}

struct Generator {
    random: Rng,
    features: Features,
    program: Program,
    schedule: Schedule,
    /// The function that is being written, and what the next statement of it may use.
    function: Function,
    scope: Scope,
    /// How many more patterns of statements the kernel should get.
    budget: usize,
    ids: usize,
}

/// One way to write some statements.
type Pattern = fn(&mut Generator) -> Block;

/// The weight of a choice that is open only under a condition.
fn when(condition: bool, weight: usize) -> usize {
    if condition { weight } else { 0 }
}

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn pick_from<T: Clone>(&mut self, choices: impl FnOnce(&Scope) -> &Vec<T>) -> T {
        let choices = choices(&self.scope);
        choices[self.random.usize(..choices.len())].clone()
    }

    fn weighted<T: Copy>(&mut self, choices: &[(usize, T)]) -> T {
        let lots: Vec<_> = choices.iter().flat_map(|&(weight, choice)| std::iter::repeat_n(choice, weight)).collect();
        self.pick(&lots)
    }

    fn one_of(&mut self, patterns: &[(usize, Pattern)]) -> Block {
        self.weighted(patterns)(self)
    }

    /// The same place, which is at times reached through a pointer to `volatile`.
    fn perhaps_volatile(&mut self, place: Expr) -> Expr {
        if !self.features.is_mergeable && self.chance(12) { place.volatile() } else { place }
    }

    /// A number for a variable or a label.
    fn id(&mut self) -> usize {
        self.ids += 1;
        self.ids
    }

    fn variable(&mut self, name: &str, ty: impl Into<Type>) -> Variable {
        Variable::new(self.id(), name, ty)
    }

    /// Adds a variable to the program if it is global or constant, and otherwise to the function.
    fn declare(&mut self, variable: Variable) -> Expr {
        let variable = Rc::new(variable);
        match variable.space {
            Space::Global | Space::Constant => self.program.variables.push(variable.clone()),
            _ => self.function.variables.push(variable.clone()),
        }
        Expr::from(&variable)
    }

    fn declare_parameter(&mut self, parameter: Variable) -> Expr {
        let parameter = Rc::new(parameter);
        self.function.parameters.push(parameter.clone());
        Expr::from(&parameter)
    }

    /// A new private variable, which is unset.
    fn fresh(&mut self, prefix: &str, ty: impl Into<Type>) -> Expr {
        let id = self.id();
        self.declare(Variable::new(id, &format!("{prefix}{id}"), ty))
    }

    /// Writes something in a scope that differs from the present one.
    fn within<T>(&mut self, change: impl FnOnce(&mut Scope), write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        change(&mut self.scope);
        let written = write(self);
        self.scope = outer;
        written
    }
}

#[cfg(test)]
mod tests {
    use super::case;
    use crate::{interpret, print};

    #[test]
    fn a_seed_always_gives_the_same_case() {
        for seed in 0..20 {
            assert_eq!(case(seed, false), case(seed, false));
            assert_ne!(case(seed, false).program, case(seed + 1, false).program);
        }
    }

    #[test]
    fn cases_are_valid_for_any_size_of_sub_groups() {
        for seed in 0..300 {
            let (case, size) = (case(seed, seed % 8 != 0), [1, 4, 16, 32, 64][seed as usize % 5]);
            let snapshots = interpret::run(&case, &vec![size; case.schedule.launches.len()]);
            assert_eq!(snapshots.err(), None, "seed {seed}");
        }
    }

    #[test]
    fn each_part_of_the_language_is_frequent() {
        let sources: Vec<_> = (0..500).map(|seed| print::source(&case(seed, true).program).text).collect();
        let parts = "goto restrict noinline volatile switch union ADDRESS memcpy mad_sat atomic_inc _explicit vload fma \
                     sub_group_barrier sub_group_broadcast sub_group_shuffle work_group_broadcast work_group_scan";
        for part in parts.split_whitespace() {
            let count = sources.iter().filter(|source| source.contains(part)).count();
            assert!(count >= 5, "only {count} of 500 kernels have {part}");
        }
    }
}
