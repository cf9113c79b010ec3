//! CPU kernels, compiled for what is known about a launch.
//!
//! A CPU executable's [`Code::bytes`] are a [`Prepared`] program. Machine code is made from it one kernel and one
//! set of [`Assumptions`] at a time, and kept in the disk cache.

use super::Opaque;
use crate::compiler::abi::Kernel;
use crate::compiler::llvm::{Context, Linkage, Machine, Module, Output, Value, isolated};
use crate::compiler::{Code, Flags, Listing, Target, cache, passes};
use crate::settings::SETTINGS;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Assumptions {
    pub groups: Groups,
    /// There is no offset, and no global size is above [`Self::SMALL`].
    pub has_small_ids: bool,
    /// An offset within any buffer fits a signed integer of this size, with a little to spare.
    pub reach_bits: u32,
    /// No two buffer arguments overlap.
    pub has_distinct_buffers: bool,
    /// If each work-item writes this much, the launch writes more than the cache holds. The kernel may then store
    /// past the cache, so a fence has to follow it.
    pub streams_from_bytes: u32,
    pub opaque: Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Groups {
    Any,
    Sized([u32; 3]),
    /// For a kernel that [ignores groups](Kernel::ignores_groups), and a range no larger than [`Assumptions::SMALL`].
    /// The range is cut into tiles that divide `tile` and hold at most `tile[0]` work-items. `tile` divides the
    /// range, except in x if that `is_ragged`.
    Ignored {
        tile: [u32; 2],
        is_ragged: bool,
    },
}

impl Assumptions {
    pub const SMALL: u64 = (1 << 31) - 256;
    /// These hold for every launch.
    pub const NONE: Self = Self {
        groups: Groups::Any,
        has_small_ids: false,
        reach_bits: 64,
        has_distinct_buffers: false,
        streams_from_bytes: u32::MAX,
        opaque: [0; 8],
    };

    /// The second step is the reach of a 32-bit index of 32-bit elements.
    pub fn reach_bits_for(bytes: u64) -> u32 {
        [32, 34].into_iter().find(|bits| bytes < (1 << (bits - 1)) - (1 << 20)).unwrap_or(64)
    }
}

/// How a variant's code has to be called.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Fit {
    /// The work-items that run together, in x and y.
    pub tile: [u32; 2],
    pub(in crate::compiler) state_bytes: u64,
    /// Whether the tiles of a group take turns, so that each needs a state of its own.
    pub(in crate::compiler) takes_turns: bool,
}

impl Fit {
    pub fn group_state_bytes(self, [x, y, z]: [u64; 3]) -> u64 {
        let tiles = x.div_ceil(self.tile[0].into()) * y.div_ceil(self.tile[1].into()) * z;
        self.state_bytes * if self.takes_turns { tiles } else { 1 }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Variant {
    /// The name of its [`CpuEntry`](crate::compiler::abi::CpuEntry).
    pub symbol: String,
    pub fit: Fit,
    pub object: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct Prepared {
    target: Target,
    flags: Flags,
    bitcode: Vec<u8>,
    /// An object file with the program's variables, if any can change: all variants have to see the same ones.
    pub variables: Option<Vec<u8>>,
    /// Of all the above.
    digest: [u8; 32],
}

impl Prepared {
    pub(in crate::compiler) fn new(
        module: &Module<'_>,
        target: &Target,
        flags: Flags,
        kernels: &mut [Kernel],
    ) -> Result<Self, String> {
        let machine = target.machine()?;
        passes::cpu::prepare(module, &machine, kernels, target.stoppable)?;
        let variables = separate_variables(module, &machine)?;
        let mut prepared =
            Self { target: target.clone(), flags, bitcode: module.bitcode(), variables, digest: [0; 32] };
        prepared.digest = blake3::hash(&prepared.encode()).into();
        // Only the code generator can tell whether it knows these, and its complaints belong in the build log.
        if module.functions().flat_map(|function| function.instructions()).any(Value::is_machine_specific) {
            kernels.iter().try_for_each(|kernel| prepared.generate(kernel, &Assumptions::NONE).map(drop))?;
        }
        Ok(prepared)
    }

    pub(in crate::compiler) fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).unwrap_or_default()
    }

    pub fn of(code: &Code) -> Result<Self, String> {
        postcard::from_bytes(&code.bytes).map_err(|error| format!("the program's code is malformed: {error}"))
    }

    pub fn flushes_subnormals(&self) -> bool {
        self.flags.has(Flags::FLUSH_SUBNORMALS)
    }

    pub fn variant(self: &Arc<Self>, kernel: &Kernel, assumptions: Assumptions) -> Result<Variant, String> {
        let entry = cache::Entry::named(&(self.digest, &kernel.name, assumptions, SETTINGS.cpu_team));
        if let Some(variant) = entry.load_value() {
            return Ok(variant);
        }
        let (prepared, kernel) = (self.clone(), kernel.clone());
        isolated(move || prepared.generate(&kernel, &assumptions)).inspect(|variant| entry.store_value(variant))
    }

    fn generate(&self, kernel: &Kernel, assumptions: &Assumptions) -> Result<Variant, String> {
        // A kernel may well be called `memcpy`, and its variants share a namespace.
        let symbol = format!("{}.{}", kernel.name, &blake3::hash(format!("{assumptions:?}").as_bytes()).to_hex()[..16]);
        let (fit, object) = self.specialised(kernel, assumptions, &symbol, Some(Output::Object))?;
        Ok(Variant { symbol, fit, object })
    }

    /// Each kernel as a large launch on buffers of their own would have it.
    pub(in crate::compiler) fn list(&self, kernels: &[Kernel], listing: Listing) -> Result<Vec<u8>, String> {
        let list = |kernel: &Kernel| {
            let groups = match kernel.required_size {
                _ if kernel.ignores_groups => Groups::Ignored { tile: [64, 4], is_ragged: false },
                size => size.map_or(Groups::Any, Groups::Sized),
            };
            let usual = Assumptions {
                groups,
                has_small_ids: true,
                reach_bits: 32,
                has_distinct_buffers: true,
                ..Assumptions::NONE
            };
            let output = matches!(listing, Listing::Assembly).then_some(Output::Assembly);
            self.specialised(kernel, &usual, &format!("{}.run", kernel.name), output).map(|(_, text)| text)
        };
        kernels.iter().map(list).collect::<Result<Vec<_>, _>>().map(|texts| texts.concat())
    }

    /// Without an `output`, gives the text of the IR.
    fn specialised(
        &self,
        kernel: &Kernel,
        assumptions: &Assumptions,
        symbol: &str,
        output: Option<Output>,
    ) -> Result<(Fit, Vec<u8>), String> {
        let (context, machine) = (Context::default(), self.target.machine()?);
        let module = context.extract(&self.bitcode, &kernel.name, &machine)?;
        let fit =
            passes::cpu::specialise(&module, &machine, (&self.target, self.flags), (kernel, assumptions), symbol)?;
        let bytes = match output {
            None => module.text().into_bytes(),
            Some(output) if fit.tile == [1, 1] => machine.emit(&module, output)?,
            Some(output) => machine.emit_in_order(&module, output)?,
        };
        Ok((fit, bytes))
    }
}

fn separate_variables(module: &Module<'_>, machine: &Machine) -> Result<Option<Vec<u8>>, String> {
    let variables: Vec<_> =
        module.variables().filter(|variable| !variable.is_llvm_list() && !variable.is_declaration()).collect();
    if variables.iter().all(|variable| variable.is_read_only()) {
        return Ok(None);
    }
    for (number, variable) in variables.iter().enumerate() {
        variable.set_name(&format!("variable.{number}"));
        variable.set_linkage(Linkage::LLVMExternalLinkage);
    }
    let alone = module.duplicate();
    alone
        .functions()
        .filter(|function| !function.is_declaration())
        .for_each(|function| function.set_linkage(Linkage::LLVMInternalLinkage));
    machine.run(&alone, "globaldce")?;
    variables.into_iter().for_each(Value::define_elsewhere);
    machine.emit(&alone, Output::Object).map(Some)
}
