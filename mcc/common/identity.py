"""Keys and random seeds that come from what a thing is, never from its position."""

import hashlib
import json

import numpy as np


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray):
        content = hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()
        return [value.dtype.str, value.shape, content]
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"{type(value).__name__} has no stable identity")


def digest(*parts: object) -> str:
    """Return a hex key for JSON-like values and numeric arrays, the same in every process."""
    text = json.dumps(parts, sort_keys=True, default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def seed_of(*parts: object) -> int:
    """Return a seed in [0, 2**31) for the thing that `parts` identify."""
    return int(digest(*parts), 16) % 2**31
