"""What the benchmarks share: timing the command, and printing tables."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float
    peak_mb: float
    """Of the largest process."""


def mcc_command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "mcc", *map(str, arguments)]


def megabytes(max_rss: int) -> float:
    return max_rss / (2**20 if sys.platform == "darwin" else 2**10)


def run_mcc(*arguments: object, **variables: str) -> Usage:
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    command = mcc_command(*arguments)
    process = subprocess.Popen(command, env=os.environ | variables, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"This failed; run it to see why: {' '.join(command)}")
    return Usage(time.perf_counter() - start, megabytes(usage.ru_maxrss))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def sections_asked_for(known: Sequence[str]) -> Sequence[str]:
    if not set(sys.argv[1:]) <= set(known):
        raise SystemExit(f"Name any of: {', '.join(known)}")
    return sys.argv[1:] or known
