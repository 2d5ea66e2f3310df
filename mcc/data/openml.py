"""`openml:ID`, fetched and cached by scikit-learn."""

import re
import socket
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import pandas as pd

from mcc import folders
from mcc.data.network import UnavailableError, reaching
from mcc.data.table import Table, default_target
from mcc.errors import InputError

_SITE = "https://www.openml.org"
_TIMEOUT_SECONDS = 10


def openml_table(key: str) -> Table:
    where = f"openml:{key}"
    if not re.fullmatch(r"[0-9]{1,9}", key):
        raise InputError(f"{where}: name an OpenML data set by its number, as in openml:61.")
    home = folders.cache_folder() / "openml" / str(int(key))
    finished = home / "finished"
    cure = f"Check the number and the network, or download it from {_SITE}/d/{key}"
    with nullcontext() if finished.exists() else reaching(_SITE, where, cure):
        bunch = _fetch(int(key), home if _is_writable(home) else None, where)
    if _is_writable(home):
        finished.touch()
    frame = pd.DataFrame({str(name): _plain(column) for name, column in bunch.frame.items()})
    return Table(
        frame, bunch.target_names[-1] if bunch.target_names else default_target(list(frame))
    )


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "writable").touch()
    except OSError:
        return False
    return True


@contextmanager
def _impatient() -> Iterator[None]:
    """scikit-learn sets no timeout, and offers none."""
    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(_TIMEOUT_SECONDS)
    try:
        yield
    finally:
        socket.setdefaulttimeout(before)


def _fetch(number: int, home: Path | None, where: str) -> Any:
    from sklearn.datasets import fetch_openml

    try:
        with _impatient(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "A network error|Invalid cache")
            return fetch_openml(
                data_id=number,
                data_home=home and str(home),
                cache=home is not None,
                as_frame=True,
                n_retries=1,
                delay=0.1,
            )
    except (ValueError, KeyError) as error:
        raise UnavailableError(
            f"{where} is not available: {str(error).rstrip('.')}. Check the number, or download "
            f"its ARFF file from {_SITE}/d/{number}"
        ) from None


def _plain(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.rename_categories(str)
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    return column.map(str, na_action="ignore").astype("category")
