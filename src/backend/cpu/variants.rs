//! A CPU kernel's machine code, compiled for each kind of launch when that first comes.

use crate::backend::{Caps, Function, Launch, Needs};
use crate::compiler::abi::{CpuEntry, Header, Kernel};
use crate::compiler::variant::cpu::{Assumptions, Fit, Groups, Prepared};
use crate::compiler::{Code, Image};
use crate::trace::Span;
use parking_lot::{Mutex, RwLock};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

/// A kernel that has this many variants gets one more, which assumes nothing.
const MOST_VARIANTS: usize = 8;

struct Program {
    prepared: Arc<Prepared>,
    image: Mutex<Image>,
}

pub struct CpuFunction {
    pub kernel: Kernel,
    program: Arc<Program>,
    max_group_items: usize,
    cache_bytes: u64,
    variants: RwLock<Vec<Arc<Variant>>>,
    /// Held while a variant is made, so that it is made once.
    compiling: Mutex<()>,
}

/// Its code is loaded for as long as its function lives.
pub struct Variant {
    pub entry: CpuEntry,
    pub fit: Fit,
    pub assumptions: Assumptions,
    pub flushes_subnormals: bool,
    /// How long a work-item took when last timed; 0 before that.
    pub picoseconds: AtomicU64,
}

impl Function for CpuFunction {
    fn needs(&self) -> Needs {
        let Kernel { local_bytes, private_bytes, .. } = self.kernel;
        Needs { max_group_items: self.max_group_items, local_bytes, private_bytes }
    }
}

pub fn load(code: &Code, &Caps { max_group_items, cache_bytes, .. }: &Caps) -> Result<Vec<Arc<dyn Function>>, String> {
    let (prepared, mut image) = (Prepared::of(code)?, Image::new()?);
    prepared.variables.iter().try_for_each(|object| image.add(object))?;
    let program = Arc::new(Program { prepared: prepared.into(), image: image.into() });
    let function = |kernel: &Kernel| -> Arc<dyn Function> {
        let (kernel, program) = (kernel.clone(), program.clone());
        Arc::new(CpuFunction {
            kernel,
            program,
            max_group_items,
            cache_bytes,
            variants: RwLock::default(),
            compiling: Mutex::default(),
        })
    };
    Ok(code.kernels.iter().map(function).collect())
}

impl CpuFunction {
    /// The code for a part of a launch that `threads` may share.
    pub fn variant_for(&self, launch: &Launch, threads: usize) -> Result<Arc<Variant>, String> {
        let wanted = self.assumptions(launch, threads as u64);
        let find = || {
            let variants = self.variants.read();
            let with = |assumptions| variants.iter().find(|variant| variant.assumptions == assumptions).cloned();
            with(wanted).or_else(|| with(Assumptions::NONE).filter(|_| variants.len() >= MOST_VARIANTS))
        };
        if let Some(variant) = find() {
            return Ok(variant);
        }
        let _alone = self.compiling.lock();
        find().map_or_else(
            || self.compile(if self.variants.read().len() < MOST_VARIANTS { wanted } else { Assumptions::NONE }),
            Ok,
        )
    }

    fn compile(&self, assumptions: Assumptions) -> Result<Arc<Variant>, String> {
        log::debug!("'{}' needs a variant for {assumptions:?}", self.kernel.name);
        let _span = Span::of_build(|| format!("a variant of {}", self.kernel.name));
        let compiled = self.program.prepared.variant(&self.kernel, assumptions)?;
        let mut image = self.program.image.lock();
        image.add(&compiled.object)?;
        // SAFETY: the compiler gives the symbol this signature.
        let entry = unsafe { std::mem::transmute::<NonNull<_>, CpuEntry>(image.find(&compiled.symbol)?) };
        let (fit, flushes_subnormals) = (compiled.fit, self.program.prepared.flushes_subnormals());
        let variant = Arc::new(Variant { entry, fit, assumptions, flushes_subnormals, picoseconds: AtomicU64::new(0) });
        self.variants.write().push(variant.clone());
        Ok(variant)
    }

    /// Whether the range is to be cut into tiles, whatever its groups.
    pub fn ignores_groups(&self, header: &Header) -> bool {
        self.kernel.ignores_groups && is_small(header)
    }

    fn assumptions(&self, launch: &Launch, threads: u64) -> Assumptions {
        let header = launch.header();
        if header.local_size != header.enqueued_size {
            return Assumptions::NONE;
        }
        let groups = match self.ignores_groups(header) {
            true => tiles(header.global_size, threads),
            false => Groups::Sized(header.local_size.map(|side| side as u32)),
        };
        let items: u64 = header.global_size.iter().product();
        let overflows_cache =
            |&bytes: &u32| items.saturating_mul(bytes.into()).min(launch.reach.largest) >= self.cache_bytes;
        Assumptions {
            groups,
            opaque: launch.opaque,
            has_small_ids: is_small(header) && header.global_offset == [0; 3],
            reach_bits: Assumptions::reach_bits_for(launch.reach.largest),
            has_distinct_buffers: launch.reach.are_distinct,
            streams_from_bytes: [4, 8, 16].into_iter().find(overflows_cache).unwrap_or(u32::MAX),
        }
    }
}

fn is_small(header: &Header) -> bool {
    header.global_size.iter().all(|&size| size <= Assumptions::SMALL)
}

/// One of a few kinds of tile, small enough that every thread gets several.
fn tiles([x, y, z]: [u64; 3], threads: u64) -> Groups {
    let width: u32 = match (x, x * y * z / threads) {
        (..4, _) | (_, ..16) => 1,
        (..64, _) | (_, ..256) => 16,
        _ => 64,
    };
    let height = if width == 64 && y % 4 == 0 { 4 } else { 1 };
    Groups::Ignored { tile: [width, height], is_ragged: x % u64::from(width) != 0 }
}
