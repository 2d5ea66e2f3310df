"""The program of a worker process: tasks in on stdin, replies out on stdout."""

import gc
import io
import os
import pickle
import queue
import threading
import warnings
from functools import cache
from typing import BinaryIO

from mcc.common.errors import InputError, Notice
from mcc.common.threads import using_threads
from mcc.config.code_keys import Package, mcc_key


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Take over stdin and stdout, so that a learner that prints cannot garble a reply."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _listen(pipe: BinaryIO, inbox: "queue.SimpleQueue[bytes]") -> None:
    try:
        while True:
            inbox.put(pickle.load(pipe))
    finally:
        # The pipe closes however the parent dies, so no worker is ever left behind.
        os._exit(0)


def _describe(warning: warnings.WarningMessage) -> str:
    if issubclass(warning.category, Notice):
        return str(warning.message)
    first_line = str(warning.message).strip().partition("\n")[0]
    return f"A learner gave a {warning.category.__name__}: {first_line}"


@cache
def _key_here(package: str) -> str:
    return mcc_key() if package == "mcc" else Package(package).key()


def _check_code(keys: dict[str, str]) -> None:
    """Refuse to compute a result that would be stored under the key of other code."""
    if others := [package for package, key in keys.items() if _key_here(package) != key]:
        raise InputError(
            f"A worker has other code of {', '.join(others)} than this run began with. "
            "Install the same code there, or finish editing it, and start again."
        )


def main() -> None:
    requests, replies = _private_pipes()
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    gc.disable()  # The libraries' objects live for good, so searching them for garbage is waste.
    # Imported before the worker says that it is ready, so as not to count against a timeout.
    import mcc.experiment.reductions.task  # noqa: F401
    from mcc.experiment.workers.job import Reply, failed

    gc.freeze()
    gc.enable()
    reply = Reply()
    while True:
        pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()
        request = io.BytesIO(inbox.get())
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("default", Notice)
            try:
                _check_code(pickle.load(request))
                task, threads, code = pickle.load(request)
                with using_threads(threads):
                    reply = Reply(task(threads, code))
            except (Exception, SystemExit) as error:
                reply = failed(error)
        reply = reply._replace(notices=list(dict.fromkeys(map(_describe, caught)))[:20])


if __name__ == "__main__":
    main()
