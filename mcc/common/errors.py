"""How mcc tells a user that something is wrong, or worth knowing."""

import difflib
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_IS_CALLED_FROM_PYTHON = ContextVar("is_called_from_python", default=False)
_FLAG = re.compile(r"(?<![\w'`-])(?<!mcc stats )--([a-z][a-z-]*[a-z])")
_ONLY_IN_COMMANDS = {
    "data": "`mcc fit --data FILE`",
    "force": "`mcc run --force`",
    "full": "`mcc stats --full`",
}


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the cure; the command exits 2."""


class Notice(UserWarning):
    """Something that the user should know, though the work goes on."""


def without_flags(message: str) -> str:
    return _FLAG.sub(
        lambda flag: _ONLY_IN_COMMANDS.get(flag[1], f"`{flag[1].replace('-', '_')}`"), message
    )


@contextmanager
def in_pythons_terms() -> Iterator[None]:
    """Have errors and notices name the argument `test_fraction`, not the flag --test-fraction."""
    token = _IS_CALLED_FROM_PYTHON.set(True)
    try:
        yield
    except InputError as error:
        error.args = (without_flags(str(error)),)
        raise
    finally:
        _IS_CALLED_FROM_PYTHON.reset(token)


def notice(message: str) -> None:
    """Warn in Python; the command line prints each distinct message once, to stderr."""
    warnings.warn(
        without_flags(message) if _IS_CALLED_FROM_PYTHON.get() else message, Notice, stacklevel=2
    )


def suggest(wrong: object, valid: Iterable[object]) -> str:
    """Return a sentence that offers the nearest valid name, or else lists them."""
    names = [str(name) for name in valid]
    by_lowercase = {name.lower(): name for name in names}
    nearest = difflib.get_close_matches(str(wrong).lower(), by_lowercase, n=1)
    if nearest:
        return f"Did you mean '{by_lowercase[nearest[0]]}'?"
    return f"Choose from: {', '.join(names[:40])}{', ...' if len(names) > 40 else ''}."
