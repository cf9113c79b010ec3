//! The Rust side of `shim/`: what LLVM's C API lacks.

use llvm_sys::prelude::{LLVMBuilderRef, LLVMContextRef, LLVMMetadataRef, LLVMModuleRef, LLVMTypeRef, LLVMValueRef};
use llvm_sys::target_machine::LLVMTargetMachineRef;
use std::ffi::{c_char, c_void};
use std::marker::PhantomData;

#[repr(C)]
pub struct Bytes<'a>(*const u8, usize, PhantomData<&'a [u8]>);

impl<'a> From<&'a [u8]> for Bytes<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self(bytes.as_ptr(), bytes.len(), PhantomData)
    }
}

impl<'a> Bytes<'a> {
    pub fn view(&self) -> &'a [u8] {
        // SAFETY: these are the parts of a slice or of a string of the shim's, which lives for `'a`.
        if self.1 == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.0, self.1) } }
    }
}

#[repr(C)]
pub struct File<'a>(pub Bytes<'a>, pub Bytes<'a>);

/// A closure that C++ can call with bytes.
#[repr(C)]
pub struct Sink<'a>(*mut c_void, unsafe extern "C" fn(*mut c_void, Bytes<'_>), PhantomData<&'a mut ()>);

impl<'a> Sink<'a> {
    pub fn new<F: FnMut(&[u8])>(closure: &'a mut F) -> Self {
        unsafe extern "C" fn write<F: FnMut(&[u8])>(closure: *mut c_void, bytes: Bytes<'_>) {
            if bytes.1 != 0 {
                // SAFETY: the sink borrows the closure uniquely, and the shim passes a live string.
                unsafe { (*closure.cast::<F>())(std::slice::from_raw_parts(bytes.0, bytes.1)) }
            }
        }
        Self(std::ptr::from_mut(closure).cast(), write::<F>, PhantomData)
    }
}

/// Runs `call` with a sink and returns the text written to it.
pub fn logged<T>(call: impl FnOnce(Sink<'_>) -> T) -> (T, String) {
    let mut log = String::new();
    (call(Sink::new(&mut |text: &[u8]| log.push_str(&String::from_utf8_lossy(text)))), log)
}

#[repr(C)]
pub struct Invocation<'a> {
    pub arguments: *const *const c_char,
    pub argument_count: usize,
    pub files: *const File<'a>,
    pub file_count: usize,
    pub log: Sink<'a>,
    pub probed: Sink<'a>,
}

/// `Job::Ending`.
#[repr(C)]
#[expect(dead_code, reason = "C++ makes the values")]
pub enum Ending {
    Returned,
    FatalError,
    OutOfMemory,
}

type Budgets = extern "C" fn(Bytes<'_>, LLVMValueRef) -> bool;

unsafe extern "C" {
    pub fn ferricl_watch_failures(spend_reserve: extern "C" fn(usize) -> bool);
    pub fn ferricl_make_room(bytes: usize) -> bool;
    pub fn ferricl_run_job(
        body: unsafe extern "C" fn(*mut c_void),
        data: *mut c_void,
        is_locked: bool,
        reason: Sink<'_>,
    ) -> Ending;
    pub fn ferricl_compile(invocation: &Invocation<'_>, context: LLVMContextRef) -> LLVMModuleRef;
    pub fn ferricl_inline_includes(invocation: &Invocation<'_>, own_folder: Bytes<'_>, output: Sink<'_>) -> bool;
    pub fn ferricl_lld(arguments: *const *const c_char, count: usize, log: Sink<'_>) -> bool;
    pub fn ferricl_assemble(machine: LLVMTargetMachineRef, source: Bytes<'_>, object: Sink<'_>, log: Sink<'_>) -> bool;
    pub fn ferricl_emit(
        machine: LLVMTargetMachineRef,
        module: LLVMModuleRef,
        as_text: bool,
        in_order: bool,
        allows: Budgets,
        code: Sink<'_>,
    ) -> bool;
    pub fn ferricl_optimise(
        machine: LLVMTargetMachineRef,
        module: LLVMModuleRef,
        only: LLVMValueRef,
        pipeline: Bytes<'_>,
        allows: Budgets,
        log: Sink<'_>,
    ) -> bool;
    pub fn ferricl_unroll_small_loops(function: LLVMValueRef, budget: u32, most: u32);
    pub fn ferricl_unroll_array_loops(function: LLVMValueRef, most_bytes: u64, budget: u64);
    pub fn ferricl_promote_variables(module: LLVMModuleRef, least_blocks: usize);
    pub fn ferricl_promote_pointers(module: LLVMModuleRef);
    pub fn ferricl_function_at(location: LLVMMetadataRef, name: Sink<'_>);
    pub fn ferricl_variable_name(variable: LLVMValueRef, name: Sink<'_>);
    pub fn ferricl_declare_triple(variable: LLVMValueRef, name: Bytes<'_>);
    pub fn ferricl_describe_as_kernel(body: LLVMValueRef, kernel: LLVMValueRef);
    pub fn ferricl_describe_through(variable: LLVMValueRef, pointer: LLVMValueRef);
    pub fn ferricl_adopt_locations(module: LLVMModuleRef);
    pub fn ferricl_make_reducible(module: LLVMModuleRef);
    pub safe fn ferricl_is_editing() -> bool;
    pub fn ferricl_begin_edit(context: LLVMContextRef);
    pub fn ferricl_end_edit();
    pub fn ferricl_erase(value: LLVMValueRef);
    pub fn ferricl_replace_uses(old: LLVMValueRef, new: LLVMValueRef);
    pub fn ferricl_dominators(function: LLVMValueRef, list: Sink<'_>);
    pub fn ferricl_loops(function: LLVMValueRef, list: Sink<'_>) -> bool;
    pub fn ferricl_blocks_in_cycles(function: LLVMValueRef, list: Sink<'_>);
    pub fn ferricl_back_edge_targets(function: LLVMValueRef, list: Sink<'_>);
    pub fn ferricl_offset_of(module: LLVMModuleRef, address: LLVMValueRef, list: Sink<'_>) -> i64;
    pub fn ferricl_remove_value_attribute(module: LLVMModuleRef, kind: u32);
    pub fn ferricl_without_undefined(constant: LLVMValueRef) -> LLVMValueRef;
    pub fn ferricl_define_shuffled_lanes(shuffle: LLVMValueRef);
    pub fn ferricl_link_needed(module: LLVMModuleRef, library: LLVMModuleRef) -> bool;
    pub fn ferricl_expand_constant_users(global: LLVMValueRef);
    pub fn ferricl_define_elsewhere(variable: LLVMValueRef);
    pub fn ferricl_merge_address_space(module: LLVMModuleRef, from: u32, to: u32);
    pub fn ferricl_intrinsic_name(id: u32, name: Sink<'_>);
    pub fn ferricl_call_intrinsic(
        builder: LLVMBuilderRef,
        id: u32,
        result: LLVMTypeRef,
        arguments: *const LLVMValueRef,
        count: usize,
    ) -> LLVMValueRef;
    pub fn ferricl_scalar_arguments(call: LLVMValueRef) -> i32;
    pub fn ferricl_is_target_intrinsic(function: LLVMValueRef) -> bool;
    pub fn ferricl_is_pure(instruction: LLVMValueRef) -> bool;
    pub fn ferricl_is_pure_call(instruction: LLVMValueRef) -> bool;
    pub fn ferricl_clear_fast_math(instruction: LLVMValueRef);
    pub fn ferricl_drop_promises(instruction: LLVMValueRef);
    pub fn ferricl_make_non_atomic(instruction: LLVMValueRef);
    pub fn ferricl_jit_create(log: Sink<'_>) -> *mut c_void;
    pub fn ferricl_jit_show_to_debuggers(image: *mut c_void, log: Sink<'_>) -> bool;
    pub fn ferricl_jit_add(image: *mut c_void, object: Bytes<'_>, log: Sink<'_>) -> bool;
    pub fn ferricl_jit_find(image: *mut c_void, name: Bytes<'_>, log: Sink<'_>) -> *mut c_void;
    pub fn ferricl_jit_unload(image: *mut c_void);
}
