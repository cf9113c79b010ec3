#!/usr/bin/env python3
"""Prints the licences of all that is linked into the driver and the command."""
import json
import subprocess
from collections import defaultdict
from pathlib import Path

# Each with the Debian package whose copyright file holds its terms.
NATIVE = {
    "LLVM, clang and lld": "llvm-22-dev",
    "libclc": "libclc-22",
    "zlib": "zlib1g-dev",
    "Zstandard": "libzstd-dev",
    "libstdc++": "libstdc++6",
}


def output_of(command: str) -> str:
    return subprocess.run(command.split(), check=True, stdout=subprocess.PIPE, text=True).stdout


def crates() -> dict[str, list[str]]:
    """The names of the crates, by the text of their licence."""
    tree = output_of("cargo tree -p ferricl-icd -p ferricl-cli --edges normal,no-proc-macro --prefix none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    users = defaultdict(list)
    for crate in json.loads(output_of("cargo metadata --format-version 1 --filter-platform host-tuple"))["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            files = sorted(Path(crate["manifest_path"]).parent.iterdir())
            texts = [file.read_text() for file in files if file.name.upper().startswith(("LICEN", "COPYING", "NOTICE"))]
            notice = f"By {', '.join(crate['authors']) or 'its authors'}, under {crate['license']}: {crate['repository']}"
            for text in texts or [notice]:
                users[text].append(f"{crate['name']} {crate['version']}")
    return users


def main() -> None:
    sections = {name: Path(f"/usr/share/doc/{package}/copyright").read_text() for name, package in NATIVE.items()}
    sections["Rust's standard library"] = "By the Rust Project Developers, under MIT OR Apache-2.0."
    sections["The Apache License 2.0"] = Path("/usr/share/common-licenses/Apache-2.0").read_text()
    for title, text in [*sections.items(), *((", ".join(names), text) for text, names in crates().items())]:
        print(f"{'=' * 80}\n{title}\n{'=' * 80}\n{text}")


if __name__ == "__main__":
    main()
