"""Downloads that fail quickly: a host that does not answer is asked once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from urllib.parse import urlsplit

from mcc.errors import InputError

_silent_hosts: set[str] = set()


class UnavailableError(InputError):
    """A data set is named correctly, but cannot be had just now."""


def is_offline() -> bool:
    return os.environ.get("MCC_OFFLINE", "").lower() not in ("", "0", "false", "no")


@contextmanager
def reaching(url: str, what: str, cure: str) -> Iterator[None]:
    """Guard a block that downloads `what`, turning its failures into UnavailableError."""
    host = urlsplit(url).netloc

    def unavailable(cause: str) -> UnavailableError:
        return UnavailableError(f"{what} is not available: {cause}. {cure}")

    if is_offline():
        raise unavailable("there is no local copy, and MCC_OFFLINE is set")
    if host in _silent_hosts:
        raise unavailable(f"{host} cannot be reached")
    try:
        yield
    except (OSError, HTTPException) as error:
        # urllib and requests keep the status in different places.
        response = getattr(error, "response", None)
        if status := getattr(error, "code", None) or getattr(response, "status_code", None):
            raise unavailable(f"{host} answered with HTTP status {status}") from None
        _silent_hosts.add(host)
        raise unavailable(f"{host} cannot be reached") from None
