//! Code objects and launches, checked against the object's own metadata.

use crate::memory::Owner;
use crate::{Table, device, memory, stream};
use object::read::elf::ElfFile64;
use object::{Object, ObjectSection, ObjectSymbol};
use rmpv::Value;
use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, Ordering::SeqCst};
use std::time::Duration;

/// The header of the metadata's note, with the name `AMDGPU`.
const NOTE_HEADER_BYTES: usize = 20;
/// Parameters that HIP mishandles, or that make a launch depend on PCIe atomics or on a device heap.
const TRAPS: [&str; 8] = [
    "dynamic_shared_pointer",
    "sampler",
    "image",
    "queue",
    "hidden_printf_buffer",
    "hidden_hostcall_buffer",
    "hidden_heap_v1",
    "hidden_dynamic_lds_size",
];

struct Module {
    device: i32,
    /// HIP reads the caller's bytes in place.
    in_place: &'static [u8],
    as_loaded: Vec<u8>,
    metadata: Value,
}

struct Function {
    module: usize,
    metadata: Value,
}

static MODULES: Table<Module> = Table::new();
static FUNCTIONS: Table<Function> = Table::new();

static LAST_GROUPS: AtomicU32 = AtomicU32::new(0);

/// How many groups the last launch had in x.
#[unsafe(no_mangle)]
extern "C" fn stand_in_last_groups() -> u32 {
    LAST_GROUPS.load(SeqCst)
}

static LAST_LOADER: AtomicI32 = AtomicI32::new(0);

/// The thread that loaded the last module.
#[unsafe(no_mangle)]
extern "C" fn stand_in_last_loader() -> i32 {
    LAST_LOADER.load(SeqCst)
}

static SLOW_GROUPS: AtomicU32 = AtomicU32::new(0);

/// From now on launches take time, and those with so many groups in x far more than the others.
#[unsafe(no_mangle)]
extern "C" fn stand_in_slow_groups(groups: u32) {
    SLOW_GROUPS.store(groups, SeqCst);
}

static LAST_CROSSES_BUS: AtomicI64 = AtomicI64::new(-1);

/// What the last launch told its kernel of memory across the bus; -1 if the kernel did not ask.
#[unsafe(no_mangle)]
extern "C" fn stand_in_last_crosses_bus() -> i64 {
    LAST_CROSSES_BUS.load(SeqCst)
}

impl Function {
    fn number(&self, key: &str) -> u32 {
        self.metadata[key].as_u64().unwrap() as u32
    }
}

/// The section headers come last in the file.
fn whole_file(header: &'static [u8; 64]) -> &'static [u8] {
    let sections = usize::from_le_bytes(header[40..48].try_into().unwrap());
    // SAFETY: as HIP does, we trust the header.
    unsafe { std::slice::from_raw_parts(header.as_ptr(), sections + 64 * usize::from(header[60])) }
}

exports! {
    #[Allocates] fn hipModuleLoadData(handle: &mut usize, header: &'static [u8; 64]) {
        crate::exit::use_late_part();
        // SAFETY: the call cannot fail.
        LAST_LOADER.store(unsafe { libc::gettid() }, SeqCst);
        let in_place = whole_file(header);
        let file: ElfFile64<'_> = ElfFile64::parse(in_place).unwrap();
        rule!(!file.dynamic_symbols().any(|symbol| symbol.is_undefined()), "a symbol is undefined");
        let note = file.section_by_name(".note").unwrap().data().unwrap();
        let metadata = rmpv::decode::read_value(&mut &note[NOTE_HEADER_BYTES..]).unwrap();
        let built_for = metadata["amdhsa.target"].as_str().unwrap().trim_start_matches("amdgcn-amd-amdhsa--");
        let is_ours = |part| device::target().split(':').any(|own| own == part);
        rule!(built_for.split(':').all(is_ours), "the code is for {built_for}");
        *handle = MODULES.add(Module { device: device::current(), in_place, as_loaded: in_place.to_vec(), metadata });
    }
    #[Plain] fn hipModuleUnload(module: usize) {
        let module = MODULES.remove(module);
        rule!(module.device == device::current(), "the module's device is not current");
        stream::drain(|device| device == module.device);
        rule!(module.in_place == module.as_loaded, "the code was not kept while it was loaded");
    }
    #[Allocates] fn hipModuleGetFunction(handle: &mut usize, module: usize, name: *const c_char) {
        // SAFETY: the caller passes a C string.
        let (name, loaded) = (unsafe { CStr::from_ptr(name) }.to_str().ok(), MODULES.get(module));
        let kernels = loaded.metadata["amdhsa.kernels"].as_array().unwrap();
        let Some(kernel) = kernels.iter().find(|kernel| kernel[".name"].as_str() == name) else { return 500 };
        *handle = FUNCTIONS.add(Function { module, metadata: kernel.clone() });
    }
    #[Allocates] fn hipModuleGetGlobal(address: &mut usize, bytes: &mut usize, module: usize, name: *const c_char) {
        // SAFETY: the caller passes a C string.
        let (name, loaded) = (unsafe { CStr::from_ptr(name) }.to_str().ok(), MODULES.get(module));
        let file: ElfFile64<'_> = ElfFile64::parse(loaded.in_place).unwrap();
        let Some(symbol) = file.dynamic_symbols().find(|symbol| symbol.name().ok() == name) else { return 500 };
        *bytes = symbol.size() as usize;
        *address = memory::allocate(Owner::Device(loaded.device), *bytes);
    }
    #[Plain] fn hipFuncGetAttribute(value: &mut u32, attribute: i32, function: usize) {
        *value = FUNCTIONS.get(function).number(match attribute {
            0 => ".max_flat_workgroup_size",
            1 => ".group_segment_fixed_size",
            3 => ".private_segment_fixed_size",
            4 => ".vgpr_count",
            _ => crate::broken(&format!("function attribute {attribute} is unknown")),
        });
    }
    #[Plain] fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
        groups: &mut u32, function: usize, items: u32, _local_bytes: usize
    ) {
        rule!(items <= FUNCTIONS.get(function).number(".max_flat_workgroup_size"), "the group is too large");
        *groups = 2048 / items;
    }
    #[Allocates] fn hipModuleLaunchKernel(
        function: usize, gx: u32, gy: u32, gz: u32, lx: u32, ly: u32, lz: u32, local_bytes: u32, stream: usize,
        values: *const *const usize, extra: usize
    ) {
        rule!(extra == 0, "the arguments are given twice");
        let launch = check_launch(function, [gx, gy, gz], [lx, ly, lz], local_bytes, values);
        stream::own(stream).push(move || {
            launch.run();
            match SLOW_GROUPS.load(SeqCst) {
                0 => {}
                slow => std::thread::sleep(Duration::from_millis(if gx == slow { 200 } else { 1 })),
            }
        });
    }
}

/// A launch that keeps the rules so far.
#[derive(Clone)]
pub struct Checked {
    device: i32,
    module: usize,
    pointers: Vec<usize>,
    /// It uses atomic instructions that PCIe does not carry.
    needs_own_memory: bool,
}

pub fn check_launch(
    function: usize,
    [gx, gy, gz]: [u32; 3],
    [lx, ly, lz]: [u32; 3],
    local_bytes: u32,
    values: *const *const usize,
) -> Checked {
    let (function, device) = (FUNCTIONS.get(function), device::current());
    rule!(MODULES.get(function.module).device == device, "the module is another device's");
    let fits = |(groups, size): (u32, u32)| groups.checked_mul(size).is_some_and(|items| items > 0);
    rule!([(gx, lx), (gy, ly), (gz, lz)].into_iter().all(fits) && gy.max(gz) < 1 << 16, "the range does not fit");
    rule!(lx * ly * lz <= function.number(".max_flat_workgroup_size"), "the group is too large for the kernel");
    let local_bytes = local_bytes + function.number(".group_segment_fixed_size");
    rule!(local_bytes <= device::LOCAL_BYTES, "{local_bytes} bytes of local memory do not fit");

    LAST_GROUPS.store(gx, SeqCst);
    let (mut pointers, mut crosses_bus) = (Vec::new(), -1);
    for (index, parameter) in function.metadata[".args"].as_array().into_iter().flatten().enumerate() {
        let kind = parameter[".value_kind"].as_str().unwrap();
        rule!(!TRAPS.contains(&kind), "the kernel has a {kind} parameter");
        // SAFETY: the caller passes a value for each parameter that is not hidden.
        let value = || unsafe { (*values.add(index)).read_unaligned() };
        if kind == "global_buffer" {
            pointers.push(value());
        } else if parameter[".name"].as_str() == Some("ferricl.launch.crosses_bus") {
            crosses_bus = value() as i64;
        }
    }
    LAST_CROSSES_BUS.store(crosses_bus, SeqCst);
    Checked { device, module: function.module, pointers, needs_own_memory: crosses_bus == 0 }
}

impl Checked {
    pub fn run(&self) {
        MODULES.get(self.module);
        for &pointer in self.pointers.iter().filter(|&&pointer| pointer != 0) {
            let owner = memory::reach(self.device, pointer, 1);
            rule!(owner.is_some(), "a kernel is given pageable memory");
            rule!(
                !self.needs_own_memory || owner == Some(Owner::Device(self.device)),
                "atomic updates are lost on the bus"
            );
        }
    }
}
