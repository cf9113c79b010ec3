#!/usr/bin/env python3
"""make_conda.py PREFIX FOLDER: packs an installed prefix as a conda package, and makes the folder a channel with it."""
import hashlib
import io
import json
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from contents import LICENCE, SUMMARY, VERSION, files_in, mode_of

NAME = f"ferricl-{VERSION}-0"
ICD_FILE = "etc/OpenCL/vendors/ferricl.icd"
# conda writes the environment's prefix in its place.
PLACEHOLDER = "/opt/anaconda1anaconda2anaconda3"
INDEX: dict[str, object] = {
    "name": "ferricl",
    "version": VERSION,
    "build": "0",
    "build_number": 0,
    "subdir": "linux-64",
    "license": LICENCE,
    "depends": ["__glibc >=2.28", "libgcc-ng", "ocl-icd"],
}


def facts_of(data: bytes, size: str) -> dict[str, object]:
    return {"sha256": hashlib.sha256(data).hexdigest(), size: len(data)}


def archive_of(files: dict[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for path, data in files.items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode = len(data), mode_of(path)
            archive.addfile(entry, io.BytesIO(data))
    return subprocess.run(["zstd", "-q", "-T0", "-12"], input=stream.getvalue(), stdout=subprocess.PIPE, check=True).stdout


def main() -> None:
    prefix, channel = map(Path, sys.argv[1:])
    files = files_in(prefix) | {ICD_FILE: f"{PLACEHOLDER}/lib/libferricl.so\n".encode()}
    paths = {path: {"_path": path, "path_type": "hardlink"} | facts_of(data, "size_in_bytes") for path, data in files.items()}
    paths[ICD_FILE] |= {"file_mode": "text", "prefix_placeholder": PLACEHOLDER}
    info = {"index": INDEX, "about": {"summary": SUMMARY}, "paths": {"paths": [*paths.values()], "paths_version": 1}}
    info_files = {f"info/{name}.json": json.dumps(facts).encode() for name, facts in info.items()}

    for subdir in ["linux-64", "noarch"]:
        (channel / subdir).mkdir(parents=True)
    file = channel / f"linux-64/{NAME}.conda"
    with zipfile.ZipFile(file, "w") as package:
        package.writestr("metadata.json", json.dumps({"conda_pkg_format_version": 2}))
        package.writestr(f"pkg-{NAME}.tar.zst", archive_of(files))
        package.writestr(f"info-{NAME}.tar.zst", archive_of(info_files))
    for subdir, packages in [("linux-64", {file.name: INDEX | facts_of(file.read_bytes(), "size")}), ("noarch", {})]:
        listing = {"info": {"subdir": subdir}, "packages": {}, "packages.conda": packages}
        (channel / subdir / "repodata.json").write_text(json.dumps(listing))


if __name__ == "__main__":
    main()
