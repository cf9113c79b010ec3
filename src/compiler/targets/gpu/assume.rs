//! Builds a launch's [`Facts`](crate::compiler::facts::Facts) into a kernel that has the launch ABI's parameters.

use crate::compiler::abi::Header;
use crate::compiler::facts::{SMALL_RANGE, WIDE_ALIGNMENT};
use crate::compiler::llvm::{Class, Editor, Place};
use crate::compiler::pipeline::Job;
use crate::compiler::target::Id;

/// Makes constants of the known integers, bounds the unknown sizes, and says which buffers are aligned.
pub fn arguments(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let (context, function, kernel, facts) = (module.context, job.function(module)?, job.kernel(), &job.facts);
    let counts = ["global_size", "group_count"].map(|field| [0, 1, 2].map(|d| Header::word(&format!("{field}_{d}"))));
    for (index, (parameter, &offset)) in function.parameters().into_iter().zip(&kernel.parameters).enumerate() {
        let place = Place::Parameter(index);
        if let Class::Integer(bits @ (8 | 16 | 32 | 64)) = parameter.ty().class() {
            match facts.value(offset, bits / 8) {
                Some(value) => parameter.replace_uses(parameter.ty().constant(value)),
                None if facts.traits.is_small && counts.as_flattened().contains(&Some(offset)) => {
                    function.add_attribute(place, context.range_attribute(bits, 1..SMALL_RANGE + 1))
                }
                None => {}
            }
        } else if kernel.is_buffer(index)
            && facts.is_aligned(offset)
            && u64::from(function.pointee_alignment(index)) < WIDE_ALIGNMENT
        {
            function.add_attribute(place, context.attribute("align", WIDE_ALIGNMENT));
        }
    }
    Ok(())
}

/// Bounds the hardware's ids, which makes most indices fit 32 bits.
pub fn range(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let (function, isa, facts) = (job.function(module)?, job.target.family, &job.facts);
    let (local, groups) = (facts.sizes("local_size"), facts.sizes("group_count"));
    if let [Some(x), Some(y), Some(z)] = local {
        isa.limit_group(module, function, (x * y * z) as u32, Some([x, y, z].map(|side| side as u32)));
    }
    for instruction in function.instructions() {
        let bound = match isa.id_read_by(instruction) {
            Some(Id::Item(d)) => local[d],
            Some(Id::Group(d)) if facts.traits.is_small => {
                let groups = groups[d].unwrap_or(SMALL_RANGE.div_ceil(local[d].unwrap_or(1)));
                Some(if d == 0 { groups / u64::from(job.fit.merged) } else { groups })
            }
            _ => None,
        };
        match bound {
            Some(..=1) => instruction.replace(instruction.ty().zero()),
            Some(bound) => {
                let range = module.context.range_attribute(instruction.ty().bits(), 0..bound);
                instruction.add_call_attribute(Place::Result, range)
            }
            None => {}
        }
    }
    Ok(())
}
