"""Outside code can raise anything, and a user should get a refusal instead."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcc.common.errors import InputError


@contextmanager
def as_refusal(fault: str, cure: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = f"{type(error).__name__}: {error}".rstrip(".")
        raise InputError(f"{fault}, with {reason}. {cure}.") from error
