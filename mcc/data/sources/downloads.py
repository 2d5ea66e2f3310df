"""Downloads, of which only whole files reach the cache."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from mcc.common.atomic import write_atomically
from mcc.common.errors import InputError, notice

_CONNECT_AND_READ_SECONDS = (5, 30)
_BUSY = (408, 429, 500, 502, 503, 504)


class UnavailableError(InputError):
    """A data set is named correctly, but cannot be had just now."""


def _get(url: str) -> bytes:
    from requests import Session
    from requests.adapters import HTTPAdapter, Retry

    retry = Retry(
        3, connect=0, status_forcelist=_BUSY, backoff_factor=1, retry_after_max=60,
        raise_on_status=False,
    )  # fmt: skip
    with Session() as session:
        session.mount(url, HTTPAdapter(max_retries=retry))
        reply = session.get(url, timeout=_CONNECT_AND_READ_SECONDS)
    reply.raise_for_status()
    return reply.content


def download(
    url: str, path: Path, is_whole: Callable[[bytes], bool], what: str, cure: str
) -> bytes:
    """Return the file cached at `path`, first downloading it unless it is there and whole."""

    def unavailable(cause: object) -> UnavailableError:
        return UnavailableError(f"{what} is not available: {cause}. {cure}")

    with suppress(OSError):
        if is_whole(content := path.read_bytes()):
            return content
    if os.environ.get("MCC_OFFLINE", "").lower() not in ("", "0", "false", "no"):
        raise unavailable("there is no local copy, and MCC_OFFLINE is set")
    try:
        content = _get(url)
    except OSError as error:
        reply = getattr(error, "response", None)
        fault = "cannot be reached, or its reply was cut short"
        fault = fault if reply is None else f"answered with HTTP status {reply.status_code}"
        raise unavailable(f"{urlsplit(url).netloc} {fault}") from None
    if not is_whole(content):
        raise unavailable("the download is incomplete or has the wrong hash")
    try:
        write_atomically(path, content)
    except InputError:
        notice(f"Downloads cannot be kept in {path.parent}. Set MCC_CACHE to a writable folder.")
    return content
