//! Small trees whose results can be worked out on paper.

use super::{Result, Undefined, arithmetic};
use crate::tree::Scalar::*;
use crate::tree::*;
use std::rc::Rc;

const ITEMS: usize = 6;
const SUB_GROUP_SIZE: usize = 4;

/// What a test's kernel may use.
struct Names {
    me: Expr,
    /// This work-item's word of the output, which starts as zero.
    own: Expr,
    /// A local array with a word for each work-item.
    row: Expr,
    /// A private `uint`, and a private array of two. Both are unset.
    x: Expr,
    pair: Expr,
}

/// Runs one group, which has a whole sub-group and a partial one, and returns the output.
fn run(body: impl FnOnce(Names) -> Block) -> Result<Vec<Option<u32>>> {
    let out = Rc::new(Variable::new(0, "out", Type::from(UInt).pointer(Space::Global)));
    let row = Variable { space: Space::Local, ..Variable::new(1, "row", Type::from(UInt).array(ITEMS)) };
    let variables =
        [row, Variable::new(2, "x", UInt), Variable::new(3, "pair", Type::from(UInt).array(2))].map(Rc::new);
    let ([row, x, pair], me) = (variables.each_ref().map(Expr::from), Expr::query(Query::LocalId, Some(0)));
    let body = body(Names { own: Expr::from(&out).at(&me), me, row, x, pair });
    let kernel = Function { parameters: vec![out], variables: variables.into(), body, ..Function::default() };

    let contents = Data::words([0; ITEMS]);
    let allocations = vec![Allocation { name: "out".into(), storage: Storage::Buffer, contents, is_compared: true }];
    let range = NdRange { dimensions: 1, offset: [0; 3], global: [ITEMS, 1, 1], local: Some([ITEMS, 1, 1]) };
    let launches = vec![Launch { range, arguments: vec![Argument::Memory(Location { allocation: 0, offset: 0 })] }];
    let program = Program { kernel, ..Program::default() };
    let snapshots = super::run(&Case { program, schedule: Schedule { allocations, launches } }, &[SUB_GROUP_SIZE])?;
    let word = |bytes: &[Option<u8>]| Some(u32::from_le_bytes([bytes[0]?, bytes[1]?, bytes[2]?, bytes[3]?]));
    Ok(snapshots[0][0].chunks(4).map(word).collect())
}

fn words(words: [u32; ITEMS]) -> Result<Vec<Option<u32>>> {
    Ok(words.map(Some).into())
}

fn barrier(level: Level, space: Space) -> Statement {
    Statement::Barrier { level, fences: vec![space] }
}

fn atomic(operation: Atomic, place: Expr, result: Option<Expr>) -> Statement {
    Statement::Atomic { operation, place, operand: 2.into(), result }
}

#[test]
fn a_barrier_orders_only_its_own_level_and_space() {
    let read_neighbour = |barrier: Statement, distance: fn(&Expr) -> Expr| {
        run(|Names { me, own, row, .. }| vec![row.at(&me).set(&me * 10), barrier, own.set(row.at(distance(&me)))])
    };
    let (next, partner) = (|me: &Expr| (me + 1) % ITEMS, |me: &Expr| me ^ 1);
    assert_eq!(read_neighbour(barrier(Level::WorkGroup, Space::Local), next), words([10, 20, 30, 40, 50, 0]));
    assert_eq!(read_neighbour(barrier(Level::SubGroup, Space::Local), partner), words([10, 0, 30, 20, 50, 40]));
    assert_eq!(read_neighbour(barrier(Level::SubGroup, Space::Local), next), Err(Undefined::DataRace));
    assert_eq!(read_neighbour(barrier(Level::WorkGroup, Space::Global), next), Err(Undefined::DataRace));
}

#[test]
fn a_write_races_with_an_earlier_read_by_another() {
    let last_writes = |Names { me, row, x, .. }| vec![x.set(row.at(0)), me.equals(ITEMS - 1).then([row.at(0).set(1)])];
    assert_eq!(run(last_writes), Err(Undefined::DataRace));
}

#[test]
fn atomics_may_meet_only_if_their_order_cannot_show() {
    let tally = |updates: fn(Expr, Expr) -> Block| {
        run(|Names { me, own, row, x, .. }| {
            let barrier = barrier(Level::WorkGroup, Space::Local);
            let start = vec![me.equals(0).then([row.at(0).set(1)]), barrier.clone()];
            [start, updates(row.at(0), x), vec![barrier, own.set(row.at(0))]].concat()
        })
    };
    assert_eq!(tally(|cell, _| vec![atomic(Atomic::Add, cell, None)]), words([13; ITEMS]));
    assert_eq!(tally(|cell, x| vec![atomic(Atomic::Add, cell, Some(x))]), Err(Undefined::DataRace));
    let mixed = |cell: Expr, _| vec![atomic(Atomic::Add, cell.clone(), None), atomic(Atomic::Xor, cell, None)];
    assert_eq!(tally(mixed), Err(Undefined::DataRace));
}

#[test]
fn collective_functions_join_their_own_level() {
    let collective = |level, operation, source: Vec<Expr>| {
        run(|Names { me, own, .. }| {
            vec![Statement::Collective { level, operation, value: me + 1, source, result: own }]
        })
    };
    assert_eq!(collective(Level::SubGroup, Collective::Reduce(Fold::Add), vec![]), words([10, 10, 10, 10, 11, 11]));
    assert_eq!(collective(Level::WorkGroup, Collective::ScanExclusive(Fold::Add), vec![]), words([0, 1, 3, 6, 10, 15]));
    assert_eq!(collective(Level::SubGroup, Collective::ScanExclusive(Fold::Min), vec![]), words([!0, 1, 1, 1, !0, 5]));
    assert_eq!(collective(Level::SubGroup, Collective::Broadcast, vec![1.into()]), words([2, 2, 2, 2, 6, 6]));
    assert_eq!(collective(Level::SubGroup, Collective::Broadcast, vec![2.into()]), Err(Undefined::OutOfBounds));
}

#[test]
fn jumps_lead_where_c_has_them() {
    use Statement::*;
    let two_entries = |Names { me, own, .. }| {
        let (enter, repeat) = ((me & 1).then([Goto(2)]), own.less(20).then([Goto(1)]));
        vec![enter, Label(1), own.set(&own + 1), Label(2), own.set(&own + 10), repeat]
    };
    assert_eq!(run(two_entries), words([22, 21, 22, 21, 22, 21]));
    let switch_in_loop = |Names { me, own, x, .. }| {
        let cases = vec![vec![own.set(&own + 1)], vec![own.set(&own + 10), Break], vec![Continue], vec![Return(None)]];
        let body = vec![Switch { selector: me + &x, cases }, own.set(&own + 100)];
        vec![For { start: 0.into(), condition: x.less(2), next: &x + 1, counter: x, body }]
    };
    assert_eq!(run(switch_in_loop), words([221, 110, 0, 0, 0, 0]));
}

#[test]
fn an_unspecified_value_spreads_until_it_is_discarded() {
    let quotient = |me: &Expr| Expr::from(12) / (me % 3);
    let spreads = run(|Names { me, own, .. }| vec![own.set(quotient(&me) + 1)]);
    assert_eq!(spreads, Ok(vec![None, Some(13), Some(7), None, Some(13), Some(7)]));
    let discarded = run(|Names { me, own, x, .. }| vec![x.set(quotient(&me)), own.set((me % 3).choose(x, 9.into()))]);
    assert_eq!(discarded, words([9, 12, 6, 9, 12, 6]));
    assert_eq!(run(|Names { own, x, .. }| vec![x.then([own.set(1)])]), Ok(vec![None; ITEMS]));
    let lookup = |Names { me, own, x, pair, .. }| {
        vec![pair.at(0).set(2), pair.at(1).set(me), own.set(Expr::new(UInt, Operator::Lookup, [pair, x]))]
    };
    assert_eq!(run(lookup), Ok(vec![None, None, Some(2), None, None, None]));
}

#[test]
fn memory_is_bytes_whatever_the_pointer() {
    let punned = |Names { me, own, pair, .. }| {
        let through_integer = (pair.at(0).address().to(ULong) + 6).to(Type::from(UShort).pointer(Space::Private));
        let whole = pair.at(0).address_as(ULong).at(0);
        vec![whole.set(Expr::integer(ULong, 7 << 32)), through_integer.at(0).set(me), own.set(pair.at(1))]
    };
    assert_eq!(run(punned), words([7, 0x10007, 0x20007, 0x30007, 0x40007, 0x50007]));
}

#[test]
fn undefined_behaviour_is_refused() {
    use Statement::{Goto, Label, Return};
    let together = || barrier(Level::WorkGroup, Space::Local);
    assert_eq!(run(|names| vec![names.me.less(4).then([together()])]), Err(Undefined::Divergence));
    assert_eq!(run(|names| vec![names.me.then([Return(None)]), together()]), Err(Undefined::Divergence));
    assert_eq!(run(|names| vec![names.x.then([Return(None)])]), Err(Undefined::UnspecifiedDecision));
    assert_eq!(run(|names| vec![names.pair.at(names.x).set(0)]), Err(Undefined::UnspecifiedDecision));
    assert_eq!(run(|names| vec![names.pair.at(names.me).set(0)]), Err(Undefined::OutOfBounds));
    assert_eq!(
        run(|names| vec![names.x.set(Expr::integer(Int, Int.max()) + names.me)]),
        Err(Undefined::SignedOverflow)
    );
    assert_eq!(run(|_| vec![Label(1), Goto(1)]), Err(Undefined::EndlessLoop));
    assert_eq!(run(|_| vec![Goto(1)]), Err(Undefined::Malformed));
}

#[test]
fn integer_functions_are_right_at_the_edges() {
    use Builtin::*;
    let cases: [(Builtin, Scalar, &[i128], i128); 10] = [
        (MadSat, Long, &[-3, 0, 9], 9),
        (MadSat, ULong, &[-1, -1, 0], -1),
        (MadSat, Char, &[-128, 2, 127], -128),
        (MulHi, ULong, &[-1, -1], -2),
        (MulHi, Int, &[-1, 1], -1),
        (Rotate, UChar, &[0x81, 9], 3),
        (Clz, Short, &[0], 16),
        (Ctz, Char, &[0], 8),
        (Hadd, Int, &[-1, 0], -1),
        (AbsDiff, Char, &[-128, 127], 255),
    ];
    for (builtin, ty, operands, expected) in cases {
        let bits: Vec<_> = operands.iter().map(|&operand| ty.wrap(operand)).collect();
        assert_eq!(arithmetic::builtin(builtin, ty, &bits), Some(ty.wrap(expected)), "{builtin:?} of {operands:?}");
    }
    let int = |value| Some(Int.wrap(value));
    assert_eq!(arithmetic::binary(Binary::Rem, Int, int(Int.min()), int(-1)), Ok(None));
    assert_eq!(arithmetic::binary(Binary::Rem, Int, int(-7), int(2)), Ok(int(-1)));
    assert_eq!(arithmetic::binary(Binary::Shr, Int, int(-8), int(33)), Ok(int(-4)));
}

#[test]
fn conversions_of_floats_truncate_within_range() {
    let bits = |value: f32| u64::from(value.to_bits());
    assert_eq!(arithmetic::convert(Float, Char, bits(-128.9)), Some(0x80));
    assert_eq!(arithmetic::convert(Float, Char, bits(128.0)), None);
    assert_eq!(arithmetic::convert_saturated(Float, UChar, bits(-5.0)), 0);
    assert_eq!(arithmetic::convert(UInt, Float, 16_777_219), Some(bits(16_777_220.0)));
}
