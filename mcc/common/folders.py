"""Where mcc finds the files that it ships, and where it keeps what it caches."""

import os
import re
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parents[1]
_WINDOWS_DEVICE = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)[0-9¹²³]")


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
    return f"{name}_" if _WINDOWS_DEVICE.fullmatch(name) else name


def is_portable(name: str) -> bool:
    """Say whether every system takes `name` as it is, for a file or a folder."""
    is_plain = name.isalnum() or re.fullmatch(r"[A-Za-z0-9_. -]{0,47}[A-Za-z0-9_-]", name)
    return bool(is_plain) and not _WINDOWS_DEVICE.fullmatch(name.partition(".")[0].rstrip())
