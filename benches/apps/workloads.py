"""The programs of the suite, and the work that each gets. A workload is prepared in a folder of its own."""
import hashlib
import re
import struct
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

HERE = Path(__file__).resolve().parent


@dataclass
class Workload:
    commands: list[list[str]]
    settings: dict[str, str] = field(default_factory=dict)
    # Takes the commands' output. Without one, the commands check themselves.
    is_right: Callable[[str], bool] = lambda _output: True
    statuses: tuple[int, ...] = (0,)


# Takes the folder, and "cpu" or "gpu".
Prepare = Callable[[Path, str], Workload]


def call(folder: Path, *command: str) -> None:
    done = subprocess.run(command, cwd=folder, check=False, capture_output=True, errors="replace", stdin=subprocess.DEVNULL)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")


def script(name: str, **settings: str) -> Prepare:
    def prepare(folder: Path, device: str) -> Workload:
        call(folder, sys.executable, str(HERE / name), "prepare", device)
        own = {key: value.format(DEVICE=device.upper()) for key, value in settings.items()}
        return Workload([[sys.executable, str(HERE / name), "run", device]], own)

    return prepare


def compiled(name: str, *libraries: str) -> Prepare:
    def prepare(folder: Path, device: str) -> Workload:
        call(folder, "c++" if name.endswith("pp") else "cc", "-O1", "-w", str(HERE / name), *libraries, "-lOpenCL", "-lm")
        return Workload([["./a.out", device]])

    return prepare


def hashcat(folder: Path, device: str) -> Workload:
    """Searches a whole key space for two hashes, of which one is in it. The sizes are fixed, so that nothing is tuned."""
    on_gpu = device == "gpu"
    common = f"hashcat -a 3 -D {2 if on_gpu else 1} --force --quiet --backend-ignore-cuda --backend-ignore-hip -O"
    common += " --potfile-disable --restore-disable --logfile-disable --hwmon-disable" + (" -T 256" if on_gpu else "")
    word = "ferrous" if on_gpu else "ferric"
    mask = "?l" * len(word) if on_gpu else "?l?l?l?l?l?1"
    commands = []
    for mode, name, last in [(0, "md5", "?l"), (1400, "sha256", "abcdef"), (1700, "sha512", "bc")]:
        hashes = "\n".join(hashlib.new(name, text.encode()).hexdigest() for text in [word, "absent!"])
        (folder / name).write_text(hashes)
        commands.append([*f"{common} -m {mode} -u 256 -n {64 if on_gpu else 1024} -1 {last}".split(), name, mask])
    return Workload(commands, is_right=lambda output: output.count(f":{word}") == len(commands), statuses=(0, 1))


def ffmpeg(folder: Path, device: str) -> Workload:
    """Denoises, sharpens, blurs and turns a video."""
    size, frames = ("1920x1080", 200) if device == "gpu" else ("640x360", 20)
    source = f"ffmpeg -v error -y -f lavfi -i testsrc2=s={size},format=yuv420p,noise=alls=12:allf=t -frames:v {frames}".split()
    filters = ["nlmeans{}=s=5:r=5", "unsharp{}", "avgblur{}=2", "dilation{}", "transpose{}=dir=clock"]
    call(folder, *source, "-vf", ",".join(filters).replace("{}", ""), "-f", "rawvideo", "expected")
    chain = f"hwupload,{','.join(filters).replace('{}', '_opencl')},hwdownload,format=yuv420p"
    command = [*source, "-init_hw_device", "opencl=cl:0.0", "-filter_hw_device", "cl", "-vf", chain, "-f", "rawvideo", "found"]

    def is_right(_output: str) -> bool:
        found, expected = (np.fromfile(folder / name, np.uint8) for name in ["found", "expected"])
        return found.size == expected.size and cv2.PSNR(found, expected) > 35

    return Workload([command], is_right=is_right)


# darktable's modules, each with the version and the fields of its parameters.
EDITS = {
    "nlmeans": (2, struct.pack("4f", 2, 50, 0.5, 1)),
    "bilat": (3, struct.pack("i4f", 1, 0.5, 0.5, 0.25, 0.5)),
    "sharpen": (1, struct.pack("3f", 2, 0.5, 0.5)),
    "soften": (1, struct.pack("4f", 30, 100, 0.33, 30)),
    "highpass": (1, struct.pack("2f", 50, 50)),
    "velvia": (2, struct.pack("2f", 25, 1)),
}


def darktable(folder: Path, device: str) -> Workload:
    """Develops a photograph."""
    height, width = (4000, 6000) if device == "gpu" else (800, 1200)
    y, x = np.mgrid[:height, :width]
    picture = np.dstack([x / width, y / height, np.sin(x / 9) * np.cos(y / 7) / 2 + 0.5])
    cv2.imwrite(str(folder / "in.pfm"), (picture * np.random.default_rng(1).uniform(0.9, 1, picture.shape)).astype(np.float32))
    steps = "".join(
        f'<rdf:li darktable:num="{number}" darktable:operation="{name}" darktable:enabled="1" darktable:multi_priority="0"'
        f' darktable:modversion="{version}" darktable:params="{fields.hex()}"/>'
        for number, (name, (version, fields)) in enumerate(EDITS.items())
    )
    (folder / "edit.xmp").write_text(
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4"'
        f' darktable:iop_order_version="2" darktable:auto_presets_applied="1" darktable:history_end="{len(EDITS)}">'
        f"<darktable:history><rdf:Seq>{steps}</rdf:Seq></darktable:history></rdf:Description></rdf:RDF></x:xmpmeta>"
    )

    def export(name: str, *options: str) -> list[str]:
        return ["darktable-cli", "in.pfm", "edit.xmp", f"{name}.ppm", "--core", "--configdir", name, *options]

    call(folder, *export("expected", "--cachedir", "expected", "--disable-opencl"))
    # It turns a CPU device off when it first sees one, by the eighth number of the device's line.
    enable = r"s/^(cldevice_v4_[^=]*=(\S+ ){7})1/\10/"
    register = f"[ -e found/darktablerc ] || darktable-cltest --configdir found; sed -Ei '{enable}' found/darktablerc"

    def is_right(output: str) -> bool:
        found, expected = (np.asarray(cv2.imread(str(folder / f"{name}.ppm"))) for name in ["found", "expected"])
        (folder / "found.ppm").unlink()
        return len(re.findall(r"processed `[\w ]+' on GPU", output)) >= len(EDITS) and cv2.PSNR(found, expected) > 35

    options = ["--conf", "opencl=TRUE", "--conf", "opencl_scheduling_profile=very fast GPU", "-d", "perf"]
    first = [["sh", "-c", register]] if device == "cpu" else []
    return Workload([*first, export("found", *options)], is_right=is_right)


ALL: dict[str, Prepare] = {
    "OpenMM": script("water.py"),
    "MCX-CL": script("photons.py"),
    "darktable": darktable,
    "FFmpeg": ffmpeg,
    "OpenCV": script("vision.py", OPENCV_OPENCL_DEVICE=":{DEVICE}:0", OPENCV_OPENCL_RAISE_ERROR="1"),
    "CLBlast": compiled("clblast.c", "-lclblast"),
    "hashcat": hashcat,
    "clFFT": compiled("clfft.c", "-lclFFT"),
    "VkFFT": compiled("vkfft.c"),
    "pyFAI": script("diffraction.py"),
    "tinygrad": script("network.py", DEV="CL"),
    "Boost.Compute": compiled("boost_compute.cpp"),
}
