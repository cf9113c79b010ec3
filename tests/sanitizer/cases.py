"""cases.py wrong|mended [KERNEL...]: launches the kernels of planted.cl on the first device, and prints what each leaves in `a`."""

import ctypes
import json
import sys
import warnings
from pathlib import Path

import numpy as np
import pyopencl as cl

SOURCE = Path(__file__).with_name("planted.cl")
FLAGS = cl.mem_flags
warnings.simplefilter("ignore")


def buffer(context, flags=FLAGS.READ_WRITE, count=128):
    return cl.Buffer(context, flags | FLAGS.COPY_HOST_PTR, hostbuf=np.arange(count, dtype=np.int32))


def allocation(queue, values=None):
    memory = cl.SVMAllocation(queue.context, 512, 0, cl.svm_mem_flags.READ_WRITE)
    cl.enqueue_copy(queue, memory, np.zeros(64, np.uint64) if values is None else np.resize(np.uint64(values), 64))
    return memory


def at(address):
    """Any address, as a kernel's argument."""
    return cl.SVM(np.ctypeslib.as_array((ctypes.c_char * 4).from_address(address)))


def first_argument(queue, name, is_mended):
    """It, and whatever else has to live through the launch."""
    context = queue.context
    if name.startswith("svm_"):
        live, freed = allocation(queue), allocation(queue)
        addresses = [live.svm_ptr, freed.svm_ptr]
        links = allocation(queue, addresses)
        freed.release()
        choices = {"svm_inside": addresses[0] + 256, "svm_freed": addresses[1], "svm_linked": links.svm_ptr, "": addresses[0]}
        return at(next(address for start, address in choices.items() if name.startswith(start))), (live, links)
    if name.startswith("sub_buffer"):
        parent = buffer(context, count=1024)
        return parent.get_sub_region(1024, 512), parent
    if name.startswith("null"):
        return None, None
    if name.startswith("write_only"):
        return buffer(context, FLAGS.WRITE_ONLY), None
    if name == "all_fresh_buffer":
        return cl.Buffer(context, FLAGS.READ_WRITE, 512), None
    plain = buffer(context)
    if name.startswith("mapped"):
        flags = cl.map_flags.WRITE if name == "mapped_argument" and not is_mended else cl.map_flags.READ
        return plain, cl.enqueue_map_buffer(queue, plain, flags, 0, 128, np.int32)
    return plain, None


def main():
    is_mended, wanted = sys.argv[1] == "mended", sys.argv[2:]
    device = cl.get_platforms()[0].get_devices()[0]
    queue = cl.CommandQueue(cl.Context([device]))
    is_ours = "FerriCL" in device.platform.version
    options = ["-cl-std=CL3.0"] * is_ours + ["-DMENDED"] * is_mended
    program = cl._cl._Program(queue.context, SOURCE.read_text())
    program._build(" ".join(options).encode(), [device])
    results = {}
    for kernel in program.all_kernels():
        name = kernel.function_name
        if wanted and name not in wanted or name.startswith("svm_") and not is_ours:
            continue
        (a, kept), b = first_argument(queue, name, is_mended), buffer(queue.context, FLAGS.READ_ONLY)
        for index, argument in enumerate([a, b, cl.LocalMemory(256), np.int32(1)]):
            kernel.set_arg(index, argument)
        cl.enqueue_nd_range_kernel(queue, kernel, [128], [64]).wait()
        whole = kept if name.startswith("sub_buffer") else a
        if isinstance(whole, cl.Buffer) and not name.startswith("mapped"):
            values = np.empty(whole.size // 4, np.int32)
            cl.enqueue_copy(queue, values, whole)
            results[name] = values.tolist()
    print(json.dumps({"is_cpu": bool(device.type == cl.device_type.CPU), "results": results}))


main()
