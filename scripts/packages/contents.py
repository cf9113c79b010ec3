"""What the packages have in common."""
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_WORKSPACE = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]
VERSION: str = _WORKSPACE["version"]
LICENCE: str = _WORKSPACE["license"]
SUMMARY = "OpenCL driver for AMD GPUs, NVIDIA GPUs and the CPU"


def files_in(prefix: Path) -> dict[str, bytes]:
    """By their paths below it."""
    return {str(file.relative_to(prefix)): file.read_bytes() for file in sorted(prefix.rglob("*")) if file.is_file()}


def mode_of(path: str) -> int:
    return 0o755 if path.endswith(("bin/ferricl", "scripts/ferricl")) else 0o644
