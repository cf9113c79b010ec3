//! Reduces a failing case to a small one.
//!
//! Each reduction makes the tree smaller, so the search ends. The interpreter vets every candidate, so a reduction
//! need not keep the case valid, only well typed.

use crate::interpret;
use crate::tree::*;

/// A candidate must be valid with these sizes of sub-groups before a device sees it, since it may hang or crash there.
const SUB_GROUP_SIZES: [usize; 2] = [4, 32];

/// Makes one change to a case, if the chooser gets to it.
type Reduction = fn(&mut Case, &mut Chooser);

/// Picks the n-th of the changes that a reduction offers.
struct Chooser {
    wanted: usize,
    offered: usize,
}

impl Chooser {
    fn takes(&mut self) -> bool {
        self.offered += 1;
        self.offered == self.wanted + 1
    }
}

pub fn shrink(mut case: Case, mut still_fails: impl FnMut(&Case) -> bool) -> Case {
    let reductions: [Reduction; 6] = [drop_launch, narrow_range, drop_statement, drop_helper, unwrap_block, simplify];
    loop {
        let before = case.clone();
        for reduction in reductions {
            let mut wanted = 0;
            loop {
                let (mut candidate, mut chooser) = (case.clone(), Chooser { wanted, offered: 0 });
                reduction(&mut candidate, &mut chooser);
                if chooser.offered <= wanted {
                    break;
                } else if is_valid(&candidate) && still_fails(&candidate) {
                    case = candidate;
                } else {
                    wanted += 1;
                }
            }
        }
        if case == before {
            return case;
        }
    }
}

fn is_valid(case: &Case) -> bool {
    SUB_GROUP_SIZES.iter().all(|&size| interpret::run(case, &vec![size; case.schedule.launches.len()]).is_ok())
}

fn drop_launch(case: &mut Case, chooser: &mut Chooser) {
    let launches = &mut case.schedule.launches;
    if launches.len() > 1
        && let Some(index) = (0..launches.len()).rfind(|_| chooser.takes())
    {
        launches.remove(index);
    }
}

/// Halves the count of groups along one dimension.
fn narrow_range(case: &mut Case, chooser: &mut Chooser) {
    for Launch { range, .. } in &mut case.schedule.launches {
        for d in 0..range.dimensions {
            if range.groups()[d] > 1 && chooser.takes() {
                range.global[d] = range.groups()[d] / 2 * range.group_size()[d];
            }
        }
    }
}

fn drop_helper(case: &mut Case, chooser: &mut Chooser) {
    case.program.helpers.retain(|_| !chooser.takes());
}

/// Visits each block before those inside it.
fn for_each_block(case: &mut Case, mut visit: impl FnMut(&mut Block)) {
    let functions = case.program.helpers.iter_mut().chain([&mut case.program.kernel]);
    let mut blocks: Vec<_> = functions.map(|function| &mut function.body).collect();
    while let Some(block) = blocks.pop() {
        visit(block);
        blocks.extend(block.iter_mut().flat_map(Statement::blocks_mut));
    }
}

/// Later statements go first, since they use what earlier ones set.
fn drop_statement(case: &mut Case, chooser: &mut Chooser) {
    for_each_block(case, |block| {
        if let Some(index) = (0..block.len()).rfind(|_| chooser.takes()) {
            block.remove(index);
        }
    });
}

/// Replaces a statement by one of its blocks.
fn unwrap_block(case: &mut Case, chooser: &mut Chooser) {
    for_each_block(case, |block| {
        for index in 0..block.len() {
            if let Some(inner) = block[index].blocks_mut().into_iter().find(|_| chooser.takes()).cloned() {
                block.splice(index..=index, inner);
                return;
            }
        }
    });
}

fn simplify(case: &mut Case, chooser: &mut Chooser) {
    for_each_block(case, |block| {
        for (places, values) in block.iter_mut().map(Statement::places_and_values_mut) {
            values.into_iter().for_each(|value| simplify_value(value, chooser));
            places.into_iter().for_each(|place| simplify_operands(place, chooser));
        }
    });
}

/// Replaces a number by a literal, or by an operand of its own type.
fn simplify_value(value: &mut Expr, chooser: &mut Chooser) {
    let mut replacements = Vec::new();
    match value.ty {
        _ if matches!(value.operator, Operator::Literal(_)) => return,
        Type::Scalar(ty) if !ty.is_float() => replacements.extend([0, 1].map(|number| Expr::integer(ty, number))),
        _ => {}
    }
    // The operand of a conversion counts as well, since wrapping arithmetic is full of them.
    let operands = value.operands.iter().flat_map(|operand| match operand.operator {
        Operator::Convert => vec![operand, &operand.operands[0]],
        _ => vec![operand],
    });
    replacements.extend(operands.filter(|operand| operand.ty == value.ty).cloned());
    match replacements.into_iter().find(|_| chooser.takes()) {
        Some(replacement) => *value = replacement,
        None => simplify_operands(value, chooser),
    }
}

fn simplify_operands(expression: &mut Expr, chooser: &mut Chooser) {
    let starts_with_place =
        matches!(expression.operator, Operator::AddressOf | Operator::Index | Operator::Field { .. });
    for (position, operand) in expression.operands.iter_mut().enumerate() {
        if position == 0 && starts_with_place {
            simplify_operands(operand, chooser);
        } else {
            simplify_value(operand, chooser);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{generate, print};

    fn text(case: &Case) -> String {
        print::source(&case.program).text
    }

    #[test]
    fn a_case_shrinks_to_the_statement_that_fails() {
        for part in ["mad_sat", "barrier", "goto"] {
            let case = (0..).map(|seed| generate::case(seed, true)).find(|case| text(case).contains(part)).unwrap();
            let small = shrink(case, |candidate| text(candidate).contains(part));
            assert!(is_valid(&small) && text(&small).contains(part));
            assert_eq!(small.schedule.launches.len(), 1);
            assert!(text(&small).matches(';').count() <= 6, "{}", text(&small));
        }
    }

    #[test]
    fn the_predicate_sees_only_valid_cases() {
        let has_barrier = |case: &Case| text(case).contains("barrier") && text(case).contains("row[");
        let case = (0..).map(|seed| generate::case(seed, true)).find(has_barrier).unwrap();
        shrink(case, |candidate| {
            assert_eq!(interpret::run(candidate, &[16; 3]).err(), None);
            has_barrier(candidate)
        });
    }
}
