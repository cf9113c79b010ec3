#!/usr/bin/env python3
"""Installs packages from conda-forge in a folder. It needs no conda."""
import argparse
import asyncio
from pathlib import Path

import rattler


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channel", type=Path, help="a folder with more packages")
    parser.add_argument("--runs-in", help="the prefix that the files will have, if that is another")
    parser.add_argument("--cache", type=Path, help="where the packages are unpacked")
    parser.add_argument("prefix", type=Path)
    parser.add_argument("specs", nargs="+")
    asked = parser.parse_args()
    channels = [asked.channel.resolve().as_uri()] if asked.channel else []
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve([*channels, "conda-forge"], asked.specs, virtual_packages=machine)
    await rattler.install(
        records, asked.prefix.resolve(), asked.cache, show_progress=False, alternative_target_prefix=asked.runs_in
    )


asyncio.run(main())
