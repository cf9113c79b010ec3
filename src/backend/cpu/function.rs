//! A CPU kernel's machine code, compiled for each kind of launch when that first comes.

use super::perf_map;
use super::running::Name;
use crate::backend::variants::{Slot, Variants};
use crate::backend::{self, Address, Caps, Function, Launch, Needs, Within};
use crate::compiler::abi::{CpuEntry, Fit, Header, Kernel};
use crate::compiler::facts::{Facts, Groups, MERGE_COUNTS, SMALL_RANGE, Traits};
use crate::compiler::variant::{self, Source};
use crate::compiler::{Code, Flags, Image};
use crate::settings::SETTINGS;
use crate::trace;
use parking_lot::Mutex;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

struct Program {
    source: Arc<Source>,
    image: Mutex<Image>,
}

pub struct CpuFunction {
    pub(super) kernel: Kernel,
    program: Arc<Program>,
    max_group_items: usize,
    cache_bytes: u64,
    variants: Variants<Arc<Variant>>,
}

/// Its code is loaded for as long as its function lives.
pub struct Variant {
    pub name: Name,
    pub entry: CpuEntry,
    pub fit: Fit,
    pub traits: Traits,
    pub flushes_subnormals: bool,
    /// How long a work-item took when last timed; 0 before that.
    pub picoseconds: AtomicU64,
}

pub fn load(code: &Code, caps: &Caps) -> Result<backend::Program, String> {
    // Groups take turns on a core, so together they may have any amount of local memory.
    let source = Source::of(code, [caps.local_bytes, u32::MAX.into()]).ok_or("the program has no code for the CPU")?;
    let mut image = Image::new()?;
    if code.flags.has(Flags::DEBUG) {
        image.show_to_debuggers()?;
    }
    if !code.bytes.is_empty() {
        image.add(&code.bytes)?;
    }
    let program = Arc::new(Program { source: source.into(), image: image.into() });
    let function = |kernel: &Kernel| CpuFunction {
        kernel: kernel.clone(),
        program: program.clone(),
        max_group_items: caps.max_group_items,
        cache_bytes: caps.cache_bytes,
        variants: Variants::default(),
    };
    let variable = |symbol| {
        let address = program.image.lock().find(symbol)?.as_ptr() as Address;
        Ok::<_, String>(Box::new(Within { _owner: program.clone(), address }) as _)
    };
    Ok(backend::Program {
        functions: code.kernels.iter().map(|kernel| Function::Cpu(function(kernel).into())).collect(),
        variables: code.host_variables.iter().map(|each| variable(&each.symbol)).collect::<Result<_, _>>()?,
    })
}

impl CpuFunction {
    pub(in crate::backend) fn needs(&self) -> Needs {
        let Kernel { local_bytes, private_bytes, .. } = self.kernel;
        Needs { max_group_items: self.max_group_items, local_bytes, private_bytes, registers: 0 }
    }

    /// For a part of a launch that has these `groups`, and that `threads` may share.
    pub(super) fn slot_for(&self, launch: &Launch, groups: [u64; 3], threads: usize) -> &Slot<Arc<Variant>> {
        if launch.header().local_size != launch.header().enqueued_size {
            return self.variants.fallback();
        }
        let traits = self.traits_of(launch, threads as u64);
        if !SETTINGS.compiler.cpu_as_gpu {
            // A launch has to wait for its variant, so none is for particular values.
            return self.variants.find_or_claim(&self.kernel, &[], &traits);
        }
        // There is no general code for groups that are left over, and groups that wait are run one by one.
        let may_merge = |&count: &u32| groups[0].is_multiple_of(count.into()) && !self.kernel.waits_for_groups;
        let mergeable = MERGE_COUNTS.into_iter().find(may_merge).unwrap_or(1);
        let traits = Traits { mergeable, local_bytes: Some(launch.local_bytes), ..traits };
        self.variants.find_or_claim(&self.kernel, &launch.block, &traits)
    }

    pub(super) fn variant_in(&self, slot: &Slot<Arc<Variant>>) -> Result<Arc<Variant>, String> {
        slot.code_or_compile(&self.kernel, |facts| self.compile(facts)).cloned()
    }

    fn compile(&self, facts: &Facts) -> Result<Arc<Variant>, String> {
        log::debug!("'{}' needs a variant for {:?}", self.kernel.name, facts.traits);
        let compiled = self.program.source.variant(&self.kernel, facts)?;
        log::debug!("'{}' has a variant, of {} groups in one", self.kernel.name, compiled.fit.merged);
        let mut image = self.program.image.lock();
        image.add(&compiled.bytes)?;
        let (address, name) = (image.find(&compiled.symbol)?, &self.kernel.name);
        if SETTINGS.perf_map
            && let Err(error) = perf_map::add(name, &compiled.bytes, &compiled.symbol, address.addr().get())
        {
            log::warn!("perf is not told of '{name}': {error}");
        }
        trace::note_code(name, || self.describe(&compiled));
        // SAFETY: the compiler gives the symbol this signature.
        let (name, entry) = (Name::new(name), unsafe { std::mem::transmute::<NonNull<_>, CpuEntry>(address) });
        let (fit, flushes_subnormals) = (compiled.fit, self.program.source.flushes_subnormals());
        Ok(Arc::new(Variant {
            name,
            entry,
            fit,
            traits: facts.traits,
            flushes_subnormals,
            picoseconds: AtomicU64::new(0),
        }))
    }

    fn describe(&self, compiled: &variant::Variant) -> String {
        let ([x, y], Needs { private_bytes, local_bytes, .. }) = (compiled.fit.tile, self.needs());
        let width = match compiled.fit.lanes {
            1 if x * y > 1 => {
                format!("not vectorised, since {} scalar work-items side by side are estimated to run faster", x * y)
            }
            1 => format!("not vectorised, since {}", compiled.why_scalar),
            lanes => format!("vectors of {lanes} work-items, {} at a time", x * y / lanes),
        };
        format!("{width}; {private_bytes} bytes private, {local_bytes} of local variables")
    }

    /// Whether the range is to be cut into tiles, whatever its groups.
    pub(super) fn ignores_groups(&self, header: &Header) -> bool {
        self.kernel.ignores_groups && is_small(header)
    }

    fn traits_of(&self, launch: &Launch, threads: u64) -> Traits {
        let header = launch.header();
        let groups = match self.ignores_groups(header) {
            true => tiles(header.global_size, threads),
            false => Groups::Sized(header.local_size.map(|side| side as u32)),
        };
        let items: u64 = header.global_size.iter().product();
        let overflows_cache =
            |&bytes: &u32| items.saturating_mul(bytes.into()).min(launch.reach.largest) >= self.cache_bytes;
        Traits {
            groups,
            opaque: launch.opaque,
            is_small: is_small(header),
            has_no_offset: header.global_offset == [0; 3],
            reach_bits: Traits::reach_bits_for(launch.reach.largest),
            has_distinct_buffers: launch.reach.are_distinct,
            streams_from_bytes: [4, 8, 16].into_iter().find(overflows_cache).unwrap_or(u32::MAX),
            ..Traits::NONE
        }
    }
}

fn is_small(header: &Header) -> bool {
    header.global_size.iter().all(|&size| size <= SMALL_RANGE)
}

/// One of a few kinds of tile, small enough that every thread gets several.
fn tiles([x, y, z]: [u64; 3], threads: u64) -> Groups {
    let width: u32 = match (x, x * y * z / threads) {
        (..4, _) | (_, ..16) => 1,
        (..64, _) | (_, ..256) => 16,
        _ => 64,
    };
    let height = [8, 4].into_iter().find(|&rows| width == 64 && y % u64::from(rows) == 0).unwrap_or(1);
    Groups::Ignored { tile: [width, height], is_ragged: x % u64::from(width) != 0 }
}
