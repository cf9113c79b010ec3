#!/usr/bin/env python3
"""Holds every function, constant and layout that the HIP back end uses against bindings made from HIP's headers."""

import ctypes
import json
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INTEROP = ROOT / "src/backend/gpu/interop/api.rs"
# The function tables that end the second file are CUDA's alone.
SHARED = (ROOT / "src/backend/gpu/api.rs").read_text() + INTEROP.read_text().split("function_table!")[0]
OWN = (ROOT / "src/backend/gpu/hip/runtime.rs").read_text()
# cubecl-hip-sys names its files by HIP's patch number.
RELEASES = {"6.2": 41134, "6.3": 42134, "6.4": 43484, "7.0": 51831, "7.14": 60850}
SCALARS = {
    **dict.fromkeys(["c_char", "c_uchar", "u8"], ctypes.c_uint8),
    **dict.fromkeys(["c_ushort", "u16"], ctypes.c_uint16),
    **dict.fromkeys(["c_int", "c_uint", "u32", "hipDeviceArch_t"], ctypes.c_uint32),
    **dict.fromkeys(["usize", "u64", "c_ulonglong", "Address", "Handle"], ctypes.c_uint64),
    "hipUUID": ctypes.c_uint8 * 16,
    "dim3": ctypes.c_uint32 * 3,
    "f32": ctypes.c_float,
}
CONSTANTS = {
    "SUCCESS": ["hipSuccess"],
    "OUT_OF_MEMORY": ["hipErrorOutOfMemory"],
    "NOT_READY": ["hipErrorNotReady"],
    "STREAM_NON_BLOCKING": ["hipStreamNonBlocking"],
    "EVENT_DISABLE_TIMING": ["hipEventDisableTiming"],
    "PEER_ACCESS_ALREADY_ENABLED": ["hipErrorPeerAccessAlreadyEnabled"],
    "HOST_PORTABLE_AND_MAPPED": [
        "hipHostMallocPortable+hipHostMallocMapped",
        "hipHostRegisterPortable+hipHostRegisterMapped",
    ],
    "FUNCTION_MAX_THREADS": ["HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK"],
    "FUNCTION_SHARED_BYTES": ["HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES"],
    "FUNCTION_PRIVATE_BYTES": ["HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES"],
    "FUNCTION_REGISTERS": ["HIP_FUNC_ATTRIBUTE_NUM_REGS"],
    "MANAGED_GLOBAL": ["hipMemAttachGlobal"],
    "CAPTURE_UNSUPPORTED": ["hipErrorStreamCaptureUnsupported"],
    "CAPTURE_MODE_RELAXED": ["hipStreamCaptureModeRelaxed"],
    "POINTER_BUFFER_ID": ["HIP_POINTER_ATTRIBUTE_BUFFER_ID"],
    "MEMCPY_FROM_HOST": ["hipMemcpyHostToDevice"],
    "MEMCPY_TO_HOST": ["hipMemcpyDeviceToHost"],
    "MEMCPY_ON_DEVICE": ["hipMemcpyDeviceToDevice"],
    "MEMCPY_DEFAULT": ["hipMemcpyDefault"],
    "ALLOCATION_PINNED": ["hipMemAllocationTypePinned"],
    "HANDLE_DESCRIPTOR": ["hipMemHandleTypePosixFileDescriptor"],
    "LOCATION_DEVICE": ["hipMemLocationTypeDevice"],
    "ACCESS_READ_WRITE": ["hipMemAccessFlagsProtReadWrite"],
    "GRANULARITY_MINIMUM": ["hipMemAllocationGranularityMinimum"],
    "EXTERNAL_OPAQUE_DESCRIPTOR": ["hipExternalMemoryHandleTypeOpaqueFd"],
    "EXTERNAL_DEDICATED": ["hipExternalMemoryDedicated"],
    "CAPTURE_STATUS_NONE": ["hipStreamCaptureStatusNone"],
    "MEMORY_TYPE_DEVICE": ["hipMemoryTypeDevice"],
    "OLDEST_MAJOR": [],
}
# HIP 5 lacks the first two, and has another number for the third.
SINCE_HIP_6 = {"hipGetDevicePropertiesR0600", "EXTERNAL_DEDICATED", "MEMORY_TYPE_DEVICE"}
INTEROP_STRUCTS = {
    "AllocationKind": "hipMemAllocationProp",
    "Access": "hipMemAccessDesc",
    "ExternalMemory": "hipExternalMemoryHandleDesc_st",
    "ExternalRange": "hipExternalMemoryBufferDesc_st",
}


def split(items):
    return [item.strip() for item in items.split(",") if item.strip()]


class Bindings:
    def __init__(self, path):
        self.text = re.sub(r"^\s*#\[doc.*\n|::(std::os::raw|libc)::", "", path.read_text(), flags=re.MULTILINE)

    def ctype(self, name):
        if name.startswith("*"):
            return ctypes.c_uint64
        if name in SCALARS:
            return SCALARS[name]
        if array := re.fullmatch(r"\[(\w+); (\d+)(?:usize)?\]", name):
            return self.ctype(array[1]) * int(array[2])
        if re.search(rf"pub enum {name}\b|_enum as {name};", self.text):
            return ctypes.c_uint32
        if re.search(rf"pub (struct|union) {name} \{{", self.text):
            return self.layout(name)
        return self.ctype(re.search(rf"pub type {name} =\s*(.*?);", self.text)[1])

    def shape(self, name):
        """A parameter's size, and that of what it points at, where that is a value to be written."""
        pointee = re.fullmatch(r"\*mut (?!c_void|hipDeviceProp|Properties|\w*PointerAttribute)(.*)", name)
        return ctypes.sizeof(self.ctype(name)), pointee and ctypes.sizeof(self.ctype(pointee[1]))

    def parameters(self, function):
        parameters, result = re.search(rf"pub fn {function}\((.*?)\)\s*-> (.*?);", self.text, re.DOTALL).groups()
        assert result == ("*const c_char" if function == "hipGetErrorName" else "hipError_t"), function
        return [self.shape(parameter.split(": ")[1]) for parameter in split(parameters)]

    def constant(self, name):
        """The value may be another constant's name."""
        value = re.search(rf"[\s_]{name}(?::\s*\w+)? =\s*(?:\w+::)?(\w+)", self.text, re.IGNORECASE)[1]
        return int(value) if value.isdigit() else self.constant(value)

    def layout(self, name):
        keyword, body = re.search(rf"(struct|union) {name} \{{(.*?)\}}", self.text, re.DOTALL).groups()
        fields = [(field, self.ctype(kind)) for field, kind in re.findall(r"(\w+):\s+(.*),", body)]
        return type(name, (ctypes.Union if keyword == "union" else ctypes.Structure,), {"_fields_": fields})

    def places(self, name):
        """The offsets of a struct's fields, and its size."""
        layout = self.layout(name)
        return [getattr(layout, field).offset for field, _ in layout._fields_], ctypes.sizeof(layout)


def check(bindings, is_supported):
    """Returns how many things agree. hip-sys binds HIP 5, which is not supported."""
    tables = dict(re.findall(r"^ {8}(\w+)\(((?:\*|c_|Address|Handle).*|)\);$", SHARED + OWN, re.MULTILINE))
    functions = {symbol: split(tables[field]) for field, symbol in re.findall(r'(\w+): "(hip\w+)"', OWN)}
    functions |= {"hipRuntimeGetVersion": ["*mut c_int"], "hipGetErrorName": ["c_int"]}
    assert set(functions) == set(re.findall(r'"(hip\w+)"', OWN))
    left_out = set() if is_supported else SINCE_HIP_6
    functions = {symbol: ours for symbol, ours in functions.items() if symbol not in left_out}
    for symbol, ours in functions.items():
        assert [bindings.shape(kind) for kind in ours] == bindings.parameters(symbol), symbol

    values = [pair for pair in re.findall(r"const (\w+): \w+ = (\d+);", SHARED + OWN) if pair[0] not in left_out]
    for name, value in values:
        for theirs in CONSTANTS.get(name, ["hipDeviceAttribute" + name.replace("_", "")]):
            assert sum(map(bindings.constant, theirs.split("+"))) == int(value), name

    if is_supported:
        ours, theirs = Bindings(ROOT / "src/backend/gpu/hip/runtime.rs"), bindings.layout("hipDeviceProp_tR0600")
        assert ours.places("KernelNode") == bindings.places("hipKernelNodeParams")
        assert ours.places("PointerAttributes") == bindings.places("hipPointerAttribute_t")
        for name, their_name in INTEROP_STRUCTS.items():
            assert Bindings(INTEROP).places(name) == bindings.places(their_name), name
        ours = ours.layout("Properties")
        assert (ctypes.sizeof(ours), 8) == (ctypes.sizeof(theirs), ctypes.alignment(theirs))
        assert (ours.gcn_arch_name.offset, 256) == (theirs.gcnArchName.offset, theirs.gcnArchName.size)
    return f"{len(functions)} functions, {len(values) - 1} constants"


def main():
    metadata = json.loads(subprocess.check_output(["cargo", "metadata", "--format-version=1"], cwd=ROOT))
    crates = {package["name"]: Path(package["manifest_path"]).parent for package in metadata["packages"]}
    for release, patch in RELEASES.items():
        bindings = Bindings(crates["cubecl-hip-sys"] / f"src/bindings/bindings_{patch}.rs")
        print(f"ok HIP {release}: {check(bindings, True)} and {len(INTEROP_STRUCTS) + 3} structs")
    print(f"ok hip-sys: {check(Bindings(crates['hip-runtime-sys'] / 'src/bindings.rs'), False)}")


if __name__ == "__main__":
    main()
