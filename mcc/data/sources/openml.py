"""`openml:ID`: a data set's ARFF file, with the roles that OpenML gives its columns."""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import partial

from mcc.common import folders
from mcc.common.errors import InputError, notice
from mcc.data.formats.arff.reader import read_arff
from mcc.data.formats.table import ParsedFile, default_target, find_column
from mcc.data.formats.text import decode
from mcc.data.sources.downloads import download

_SITE = "https://www.openml.org"


def openml_table(key: str, target: str | None, named: Sequence[str]) -> ParsedFile:
    """Leave out identifiers, ignored columns and further targets, unless they are `named`."""
    where = f"openml:{key}"
    if not re.fullmatch(r"[0-9]{1,9}", key):
        raise InputError(f"{where}: name an OpenML data set by its number, as in openml:61.")
    number = int(key)
    folder = folders.cache_folder() / "openml" / str(number)
    cure = f"Check the number and the network, or get its ARFF file from {_SITE}/d/{number}"
    get = partial(download, what=where, cure=cure)

    def ask(route: str, field: str) -> dict:
        url = f"{_SITE}/api/v1/json/{route}/{number}"
        return json.loads(get(url, folder / f"{field}.json", partial(_has_field, field)))[field]

    about = ask("data", "data_set_description")
    columns = ask("data/features", "data_features")["feature"]
    content = get(about["url"], folder / "data.arff", partial(_has_md5, about["md5_checksum"]))
    if about["status"] != "active":
        notice(f"{where} is marked '{about['status']}' on OpenML, so it may have known faults.")
    frame = read_arff(decode(content, where), where).frame

    def marked(*flags: str) -> list[str]:
        names = {each["name"] for each in columns if "true" in map(each.get, flags)}
        return [name for name in frame if name in names]

    targets = marked("is_target")
    ignored = {*marked("is_ignore", "is_row_identifier")} - {*targets}
    usable = [name for name in frame if name not in ignored]
    target = target or (targets[-1] if targets else default_target(usable))
    target, *kept = (find_column(name, frame.columns, where) for name in [target, *named])
    frame = frame.drop(columns=list(ignored - {target, *kept}))
    others = [name for name in targets if name not in (target, *kept)]
    if len(targets) > 1 and others:
        notice(f"{where} has several targets: took '{target}', and left out {', '.join(others)}.")
        frame = frame.drop(columns=others)
    return ParsedFile(frame, target)


def _has_field(field: str, content: bytes) -> bool:
    try:
        return field in json.loads(content)
    except ValueError:
        return False


def _has_md5(expected: str, content: bytes) -> bool:
    return hashlib.md5(content, usedforsecurity=False).hexdigest() == expected
