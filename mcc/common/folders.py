"""Where mcc finds the files that it ships, and where it keeps what it caches."""

import os
import re
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped(name: str) -> Path:
    """Return the `configs` or `datasets` folder, of the wheel or else of the checkout."""
    in_wheel = _PACKAGE / "shipped" / name
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parent / name


def cache_folder() -> Path:
    """Return the user's cache, which may be neither present nor writable."""
    return Path(os.environ.get("MCC_CACHE") or platformdirs.user_cache_dir("mcc", appauthor=False))


def safe_name(text: str) -> str:
    """Return `text` as part of a file name that is valid everywhere. Not unique: add a key."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", text)[:48] or "_"
    is_windows_device = re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", name)
    return f"{name}_" if is_windows_device else name
