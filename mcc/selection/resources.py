"""What a fit may use besides its rows. None of it changes a result."""

from typing import NamedTuple

from mcc.selection.memo import Memo
from mcc.selection.prefixes import Prefixes


class Resources(NamedTuple):
    """The methods of one run have the same resources, and so share their fits."""

    memo: Memo
    threads: int = 1
    prefixes: Prefixes | None = None
    """Set if the run shares its ensembles with runs of other sizes."""
