//! Runs the work-items of one group, and what they do together.

use super::ids::linear;
use super::item::Item;
use super::memory::{Memory, Value};
use super::{Result, Undefined, arithmetic};
use crate::tree::{Binary, Builtin, Collective, Expr, Fold, Level, Scalar, Statement};

pub fn run(items: &mut [Item], sub_group_size: usize, memory: &mut Memory) -> Result<()> {
    loop {
        // Each sub-group goes as far as it can without the others.
        for sub_group in items.chunks_mut(sub_group_size) {
            loop {
                sub_group.iter_mut().try_for_each(|item| item.run(memory))?;
                if !meet(sub_group, Level::SubGroup, memory)? {
                    break;
                }
            }
        }
        if !meet(items, Level::WorkGroup, memory)? {
            return Ok(());
        }
    }
}

/// Completes the barrier or collective function of this level that the work-items wait in, if there is one.
fn meet(items: &mut [Item], wanted: Level, memory: &mut Memory) -> Result<bool> {
    if items.iter().any(|item| item.stack != items[0].stack) {
        return Err(Undefined::Divergence);
    }
    match items[0].waits_in {
        Some(Statement::Barrier { level, fences }) if *level == wanted => {
            items.iter_mut().for_each(|item| item.pass_barrier(wanted, fences));
        }
        Some(Statement::Collective { level, operation, value, source, result }) if *level == wanted => {
            let values = items.iter_mut().map(|item| item.scalar(memory, value)).collect::<Result<Vec<_>>>()?;
            let results = match operation {
                Collective::Broadcast | Collective::Shuffle => {
                    let sources = sources(items, wanted, source, memory)?;
                    if *operation == Collective::Broadcast && sources.iter().any(|source| *source != sources[0]) {
                        return Err(Undefined::Divergence);
                    }
                    sources.into_iter().map(|source| values[source]).collect()
                }
                _ => combine(*operation, value.ty.scalar(), &values)?,
            };
            for (item, bits) in items.iter_mut().zip(results) {
                item.store(memory, result, &Value::Scalar(bits))?;
            }
        }
        _ => return Ok(false),
    }
    items.iter_mut().for_each(|item| item.waits_in = None);
    Ok(true)
}

/// For each work-item, the position of the one that it reads from.
fn sources(items: &mut [Item], level: Level, ids: &[Expr], memory: &mut Memory) -> Result<Vec<usize>> {
    let size = if level == Level::WorkGroup { items[0].ids.local_size } else { [items.len(), 1, 1] };
    let source = |item: &mut Item| {
        let mut point = [0; 3];
        for (d, id) in ids.iter().enumerate() {
            point[d] = item.specified(memory, id)? as usize;
        }
        if (0..3).all(|d| point[d] < size[d]) { Ok(linear(point, size)) } else { Err(Undefined::OutOfBounds) }
    };
    items.iter_mut().map(source).collect()
}

/// The results of a vote, a reduction or a scan.
fn combine(operation: Collective, ty: Scalar, values: &[Option<u64>]) -> Result<Vec<Option<u64>>> {
    let count = values.len();
    let truths = || values.iter().map(|value| value.map(|bits| bits != 0)).collect::<Option<Vec<_>>>();
    Ok(match operation {
        Collective::Any => vec![truths().map(|truths| truths.contains(&true).into()); count],
        Collective::All => vec![truths().map(|truths| (!truths.contains(&false)).into()); count],
        Collective::Reduce(fold) => vec![prefixes(fold, ty, values)?[count]; count],
        Collective::ScanInclusive(fold) => prefixes(fold, ty, values)?[1..].to_vec(),
        Collective::ScanExclusive(fold) => prefixes(fold, ty, values)?[..count].to_vec(),
        Collective::Broadcast | Collective::Shuffle => unreachable!("{operation:?} only moves values"),
    })
}

/// The folds of the first zero values, of the first one, and so on up to all of them.
fn prefixes(fold: Fold, ty: Scalar, values: &[Option<u64>]) -> Result<Vec<Option<u64>>> {
    let identity = match fold {
        Fold::Add => 0,
        Fold::Min => ty.max(),
        Fold::Max => ty.min(),
    };
    let mut prefixes = vec![Some(ty.wrap(identity))];
    for (position, &value) in values.iter().enumerate() {
        let before = prefixes[position];
        let extreme = |builtin| arithmetic::builtin(builtin, ty, &[before?, value?]);
        prefixes.push(match fold {
            Fold::Add => arithmetic::binary(Binary::Add, ty, before, value)?,
            Fold::Min => extreme(Builtin::Min),
            Fold::Max => extreme(Builtin::Max),
        });
    }
    Ok(prefixes)
}
