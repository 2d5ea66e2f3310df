"""Code in a model that is not mcc's: naming it, asking for trust, and letting it find its files."""

import atexit
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from platform import python_version

import mcc
from mcc.common.errors import InputError
from mcc.common.prose import listed
from mcc.config.user_code import stored_code
from mcc.model.file import About, Contents
from mcc.predictor.predictor import Predictor

NO_FOLDER = "<model>"


def require_trust(where: str, names: Sequence[str], trust: bool) -> None:
    if not trust:
        shown = listed([re.sub(r"[^\w.:/-]", "?", str(name))[:100] for name in names])
        raise InputError(
            f"{where} runs code from outside mcc: {shown}. Opening it can do anything that you "
            "can. If you trust its source, give --trust, or in Python trust=True."
        )


def versions(names: Iterable[str]) -> dict[str, str]:
    """Return the versions of mcc, Python and the imported libraries behind some outside code."""
    found = {"mcc": mcc.__version__, "Python": python_version().rpartition(".")[0]}
    libraries = {name.split(".")[0] for name in names}
    for name in sorted(libraries and libraries | {"numpy", "sklearn"}):
        if isinstance(version := getattr(sys.modules.get(name), "__version__", None), str):
            found[name] = version
    return found


def _folder_with(files: dict[str, bytes]) -> str:
    """Write the files into a folder that lasts as long as the process."""
    folder = Path(tempfile.mkdtemp(prefix="mcc-model-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, content in files.items():
        path = folder / (folder / name).resolve().relative_to(folder)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return str(folder)


def trusted_predictor(contents: Contents) -> Predictor:
    """Rebuild a predictor with the model's own copy of the user's code. This runs that code."""
    modules = {name: source for name, source in contents.files.items() if name.endswith(".py")}
    folder = NO_FOLDER if modules == contents.files else _folder_with(contents.files)
    with stored_code(modules, folder):
        return contents.stored.predictor(folder)


def check_python(contents: Contents, where: str) -> None:
    """A closure is pickled as bytecode, which another version of Python could crash on."""
    then = contents.about.made_by.get("Python")
    has_bytecode = any(b"CodeType" in each for each in contents.stored.pickles)
    if has_bytecode and then != versions([])["Python"]:
        raise InputError(
            f"{where} holds a function of its outside code that only Python {then} can run. "
            "Open it with that version, or run `mcc fit` again."
        )


def other_versions(about: About) -> str:
    """Name the libraries that it was saved with, of which this process has others or none."""
    now = versions(about.outside)
    other = {name: then for name, then in about.made_by.items() if now.get(name) != then}
    return listed([f"{name} {other[name]}" for name in other if name not in ("mcc", "Python")])
