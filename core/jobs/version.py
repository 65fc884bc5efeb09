"""The version of Gaitsmith that stamps reports, labels and done markers."""

import tomllib
from functools import cache
from pathlib import Path


@cache
def product_version() -> str:
    """From the manifest, which both the extension and the pip package carry."""
    manifest = Path(__file__).parents[2] / "blender_manifest.toml"
    return str(tomllib.loads(manifest.read_text(encoding="utf-8"))["version"])
