"""Small applications to capture: programs.py NAME.

A replay only compares drivers. So each kernel checks for itself that it has the application's arguments and memory, and
crashes if not.
"""
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyopencl as cl

EXPECT = "#define EXPECT(truth) if (!(truth)) *(volatile global int *)8 = 0\n"
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
RAMP = np.arange(1024, dtype=np.int32)


def buffer(values=RAMP):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)


def build(source, options=""):
    return cl.Program(context, EXPECT + source).build(options, cache_dir=False)


def counting():
    source = "kernel void step(global int *p, int n) { int i = get_global_id(0); EXPECT(p[i] == i + n); p[i]++; }"
    cells, gate = buffer(), cl.UserEvent(context)
    for n in range(120):
        # A new build of one source is the same kernel.
        step = build(source).step if n % 7 == 0 else step  # noqa: F821
        step(queue, (1024,), None, cells, np.int32(n), wait_for=[gate])
    gate.set_status(cl.command_execution_status.COMPLETE)
    found = RAMP.copy()
    cl.enqueue_copy(queue, found, cells)
    assert (found == RAMP + 120).all()


def arguments():
    source = """typedef struct { char c; double d; } Pair;
    kernel void arguments(global int *whole, global int *again, global int *part, constant int *table, global int *none,
                          local int *scratch, Pair pair, short3 v) {
        EXPECT(get_work_dim() == 2 && get_global_offset(1) == 5 && get_global_size(1) == 6 && get_local_size(1) == 3);
        EXPECT(again == whole && part == whole + 256 && part[1] == 257 && table[3] == 515 && !none);
        EXPECT(pair.c == 7 && pair.d == 2.5 && v.z == 3);
        scratch[get_local_id(1) * 4 + get_local_id(0)] = get_global_id(1);
        barrier(CLK_LOCAL_MEM_FENCE);
        whole[get_global_id(1) * 8 + get_global_id(0)] = scratch[11];
    }"""
    whole, other = buffer(), buffer()
    pair = np.array((7, 2.5), np.dtype([("c", "i1"), ("d", "f8")], align=True))[()]
    values = [whole, whole, whole[1024:2048], other[2048:], None, cl.LocalMemory(48), pair, np.int16([1, 2, 3, 0])]
    build(source).arguments(queue, (8, 6), (4, 3), *values, global_offset=(0, 5))


def images():
    source = """kernel void images(read_only image2d_t from, sampler_t sampler, write_only image3d_t to) {
        float4 pixel = read_imagef(from, sampler, (float2)(1.25f, 0.625f));
        EXPECT(fabs(pixel.x - 33.5f) < 0.01f && get_image_depth(to) == 2);
        write_imagef(to, (int4)(get_global_id(0), 1, 1, 0), pixel / 100);
    }"""
    flags, orders, types = cl.mem_flags, cl.channel_order, cl.channel_type
    rows = np.arange(64, dtype=np.float32).reshape(4, 16)
    padded = cl.create_image(context, flags.USE_HOST_PTR, cl.ImageFormat(orders.R, types.FLOAT), (8, 4), (64,), rows)
    volume = cl.create_image(context, flags.WRITE_ONLY, cl.ImageFormat(orders.RGBA, types.UNORM_INT8), (4, 2, 2))
    cl.enqueue_copy(queue, volume, np.zeros(64, np.uint8), origin=(0, 0, 0), region=(4, 2, 2))
    sampler = cl.Sampler(context, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR)
    build(source, "-cl-std=CL3.0").images(queue, (4,), None, padded, sampler, volume).wait()


def pointers():
    source = """typedef struct Node { long value; global struct Node *next; } Node;
    kernel void pointers(global Node *first, ulong hidden) {
        EXPECT(first->value == 1 && first->next->value == 2 && first->next->next == first && *(global long *)hidden == 3);
        first->next = (global Node *)hidden;
    }"""
    one, two, three = (cl.fsvm_empty(context, 4, np.int64) for _ in range(3))
    one[:], two[:], three[:] = [0, 0, 1, two.ctypes.data], [2, one.ctypes.data + 16, 0, 0], [0, 3, 0, 0]
    build(source, "-cl-std=CL3.0").pointers(queue, (1,), None, cl.SVM(one[2:]), np.uint64(three.ctypes.data + 8)).wait()


def headers():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "forced.h").write_text("#define FORCED 1")
        Path(folder, "once.h").write_text('\ufeff#pragma once\r\nint two(void) { return 2; }\r\n#include "inner.h" // end')
        Path(folder, "inner.h").write_text("#ifndef INNER\n#define INNER 3\n#endif\n")
        source = """#include <once.h>
        #define NAME "once.h"
        #  include \\
        NAME
        #ifdef ANOTHER_VENDOR
        #include "missing.h"
        #endif
        kernel void headers(global int *p) { EXPECT(FORCED + two() + INNER + SUM == 13); *p = 1; }"""
        program = build(source, [f"-I {folder} -include {folder}/forced.h", '-DSUM="3 + 4"'])
    program.headers(queue, (1,), None, buffer())


def linked():
    header = cl.Program(context, "int helper(void);")
    helper = cl.Program(context, "int helper(void) { return VALUE; }").compile("-DVALUE=42")
    main = EXPECT + '#include "helper.h"\nkernel void linked(global int *p) { EXPECT(helper() == 42); *p = 1; }'
    library = cl.link_program(context, [helper], "-create-library")
    program = cl.link_program(context, [cl.Program(context, main).compile(headers=[("helper.h", header)]), library])
    cl.Program(context, context.devices, program.binaries).build().linked(queue, (1,), None, buffer())


def spirv():
    assembly = """OpCapability Addresses\nOpCapability Kernel\nOpCapability Int64\nOpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %main "spirv"\nOpDecorate %index SpecId 5
    %void = OpTypeVoid\n%long = OpTypeInt 64 0\n%pointer = OpTypePointer CrossWorkgroup %long
    %type = OpTypeFunction %void %pointer\n%index = OpSpecConstant %long 0x10000000000
    %main = OpFunction %void None %type\n%p = OpFunctionParameter %pointer\n%entry = OpLabel
    %cell = OpPtrAccessChain %pointer %p %index\nOpStore %cell %index\nOpReturn\nOpFunctionEnd"""
    command = ["spirv-as", "--target-env", "spv1.2", "-o", "-", "-"]
    program = cl._cl._create_program_with_il(context, subprocess.check_output(command, input=assembly.encode()))
    program.set_specialization_constant(5, np.int64(3).tobytes())
    program._build(b"")
    cl.Kernel(program, "spirv")(queue, (1,), None, buffer())


def from_binary():
    cl.Program(context, context.devices, [Path("binary").read_bytes()]).build().stored(queue, (1,), None, buffer())


def stateful():
    source = "global int calls; kernel void stateful(global int *p) { *p = ++calls; }"
    build(source, "-cl-std=CL3.0").stateful(queue, (1,), None, buffer())


def large_and_small():
    program = build("kernel void large(global int *p) { *p = 1; } kernel void small(global int *p) { *p = 2; }")
    for seed in range(4):
        values = np.random.default_rng(seed).integers(0, 99, 600_000, np.int32)
        build(f"kernel void medium{seed}(global int *p) {{ *p = 3; }}").all_kernels()[0](queue, (1,), None, buffer(values))
    program.large(queue, (1,), None, buffer(np.zeros(2 << 20, np.int32)))
    program.small(queue, (1,), None, buffer())


def unlike():
    """Kernels that do in another process what they did not do in this one."""
    source = """kernel void addresses(global ulong *p) { p[5] = (ulong)p; }
    kernel void crashes(global ulong *p) { EXPECT(p[5] == (ulong)p); }
    kernel void hangs(volatile global ulong *p) { while (p[5] != (ulong)p); }
    kernel void ticks(global ulong *p) { p[0] = clock_read_device(); }
    kernel void well(global ulong *p) { printf("a line of the kernel's"); p[0] = 1; }"""
    cells = buffer()
    for kernel in build(source).all_kernels():
        kernel(queue, (1,), None, cells)


for name in sys.argv[1:]:
    globals()[name]()
queue.finish()
