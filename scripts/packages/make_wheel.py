#!/usr/bin/env python3
"""make_wheel.py PREFIX FOLDER: packs an installed prefix as a manylinux wheel. This is also pip's build back end."""
import base64
import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from contents import LICENCE, ROOT, SUMMARY, VERSION, files_in, mode_of

NAME = f"ferricl-{VERSION}"
METADATA = f"""Metadata-Version: 2.4
Name: ferricl
Version: {VERSION}
Summary: {SUMMARY}
License-Expression: {LICENCE}
Description-Content-Type: text/markdown

{(ROOT / "README.md").read_text()}"""
# The file is in PREFIX/lib/pythonX.Y/site-packages, and Python has that folder in `sitedir` while it reads the file.
LIBRARY = "os.path.normpath(sys._getframe(1).f_locals['sitedir'] + '/../../libferricl.so')"


def record_of(path: str, data: bytes) -> str:
    return f"{path},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}\n"


def pack(prefix: Path, folder: Path, platform: str) -> str:
    """Returns the wheel's name."""
    tag, installed = f"py3-none-{platform}", files_in(prefix)
    files = {f"{NAME}.data/scripts/ferricl": installed.pop("bin/ferricl")}
    # Uninstalling would leave the empty folders of `share` behind.
    del installed["share/man/man1/ferricl.1"]
    for path, data in installed.items():
        files[f"{NAME}.data/data/{path.replace('share/doc/ferricl', 'lib/ferricl/doc')}"] = data
    files["ferricl.pth"] = (ROOT / "cli/src/ferricl.pth").read_text().replace("LIBRARY", LIBRARY).encode()
    files[f"{NAME}.dist-info/METADATA"] = METADATA.encode()
    # Some systems keep the other kind of packages in lib64, away from the library.
    files[f"{NAME}.dist-info/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: ferricl\nRoot-Is-Purelib: true\nTag: {tag}\n".encode()
    record = f"{NAME}.dist-info/RECORD"
    files[record] = ("".join(record_of(path, data) for path, data in files.items()) + f"{record},,\n").encode()
    name = f"{NAME}-{tag}.whl"
    with zipfile.ZipFile(folder / name, "w") as wheel:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100000 | mode_of(path)) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    """For this machine alone."""
    subprocess.run(["cargo", "build", "--release", "--locked", "-p", "ferricl-icd", "-p", "ferricl-cli"], check=True)
    with tempfile.TemporaryDirectory() as stage:
        subprocess.run(["make", "install", f"DESTDIR={stage}", "PREFIX=/usr"], check=True)
        return pack(Path(stage) / "usr", Path(wheel_directory), "linux_x86_64")


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    archive = Path(sdist_directory) / f"{NAME}.tar.gz"
    described = f"--add-virtual-file={NAME}/PKG-INFO:{METADATA}"
    subprocess.run(["git", "archive", f"--prefix={NAME}/", described, "-o", archive, "HEAD"], check=True)
    return archive.name


if __name__ == "__main__":
    pack(Path(sys.argv[1]), Path(sys.argv[2]), "manylinux_2_28_x86_64")
