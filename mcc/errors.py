"""How mcc tells a user that something is wrong, or worth knowing."""

import difflib
import warnings
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the cure; the command exits 2."""


class Notice(UserWarning):
    """Something that the user should know, though the work goes on."""


def notice(message: str) -> None:
    """Warn in Python; the command line prints each distinct message once, to stderr."""
    warnings.warn(message, Notice, stacklevel=2)


def suggest(wrong: object, valid: Iterable[object]) -> str:
    """Return a sentence that offers the nearest valid name, or else lists them."""
    names = [str(name) for name in valid]
    by_lowercase = {name.lower(): name for name in names}
    nearest = difflib.get_close_matches(str(wrong).lower(), by_lowercase, n=1)
    if nearest:
        return f"Did you mean '{by_lowercase[nearest[0]]}'?"
    return f"Choose from: {', '.join(names[:40])}{', ...' if len(names) > 40 else ''}."
