"""From a path as the user wrote it to the single data sets that it stands for."""

import glob
import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from mcc.common.errors import InputError
from mcc.data.formats.archive import member_names

_SCHEME = re.compile(r"(builtin|public|thesis|openml|memory):\s*(.*)", re.IGNORECASE | re.DOTALL)
_DATA_SUFFIX = re.compile(
    r"(?i)\.(arff|csv|tsv|tab|txt|data?|xls[xm]|npz|parquet|pq|libsvm|svm(light)?)(\.(gz|bz2|xz))?$"
)
_PAPERWORK = re.compile(r"(?i)(read_?me|licen[cs]e|copying|changelog|requirements|notes)\b.*\.txt")
_ARCHIVE_SUFFIXES = (".zip", ".jar")


@dataclass(frozen=True)
class DataSource:
    """Where one data set is: a name such as `builtin:iris`, a file, or a member of an archive."""

    label: str
    """How the user would write it. Absolute only if the user's own path was."""
    scheme: str = "file"
    key: str = ""
    path: Path = Path()
    member: str | None = None

    @property
    def stem(self) -> str:
        if self.scheme != "file":
            return f"openml-{self.key}" if self.scheme == "openml" else self.key
        name = PurePosixPath(self.label)
        return _DATA_SUFFIX.sub("", name.name) if _DATA_SUFFIX.search(name.name) else name.stem

    @property
    def identity(self) -> tuple[str, ...]:
        """The same for two spellings of one path."""
        return (self.scheme, self.key, os.path.realpath(self.path), self.member or "")


def find_sources(written: str, base: Path) -> list[DataSource]:
    """Expand a name, file, glob, folder or archive, in an order that is the same everywhere."""
    if match := _SCHEME.fullmatch(written):
        scheme = match[1].lower()
        home = "public" if scheme == "thesis" else scheme  # Two names for the catalogue.
        return [DataSource(f"{scheme}:{match[2]}", home, match[2])]
    if re.match(r"(?i)(https?|ftp|s3)://", written):
        raise InputError(f"{written} is a URL. Download the file, and give its path.")
    try:
        return _find_files(written, base)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"Cannot read {written}: {cause}. Check the path.") from None


def find_one_source(written: str, base: Path) -> DataSource:
    first, *others = find_sources(written, base)
    if others:
        raise InputError(
            f"{written} stands for {len(others) + 1} data sets. Name one, such as {first.label}."
        )
    return first


def _located(label: str, base: Path) -> Path:
    return base / os.path.expanduser(label)  # noqa: PTH111 (Path's version raises on ~nobody)


def _find_files(written: str, base: Path) -> list[DataSource]:
    # A config written on Windows should work elsewhere too.
    label = Path(written if _located(written, base).exists() else written.replace("\\", "/"))
    path = _located(str(label), base)
    if path.is_dir():
        found = [each.relative_to(path) for each in path.rglob("*") if each.is_file()]
        files = [label / each for each in found if _is_data(each.as_posix(), or_archive=True)]
    elif path.exists():
        return _in_file(label, path)
    elif inside := _archive_member(label, path):
        return [inside]
    elif re.search(r"[*?[]", written):
        files = _matches(label, base)
    else:
        return [DataSource(label.as_posix(), path=path)]
    if not files:
        raise InputError(
            f"{written} holds or matches no data file (such as .csv or .arff). Check the path; "
            "in a config, it is relative to the config's folder."
        )
    files.sort(key=Path.as_posix)
    return [source for file in files for source in _in_file(file, _located(str(file), base))]


def _matches(pattern: Path, base: Path) -> list[Path]:
    expanded = str(_located(str(pattern), Path()))
    found = [Path(each) for each in glob.glob(expanded, root_dir=base, recursive=True)]  # noqa: PTH207
    files = [each for each in found if (base / each).is_file() and not each.name.startswith("~$")]
    if pattern.suffix in ("", ".*"):
        files = [each for each in files if _is_data(each.name, or_archive=True)]
    if pattern.parts[0] == "~":
        return ["~" / each.relative_to(Path.home()) for each in files]
    return files


def _is_data(name: str, or_archive: bool = False) -> bool:
    parts = name.replace("\\", "/").split("/")
    is_hidden = any(re.match(r"\.[^.]|~\$|__MACOSX|META-INF", part) for part in parts)
    is_archive = or_archive and name.lower().endswith(_ARCHIVE_SUFFIXES)
    is_table = _DATA_SUFFIX.search(name) and not _PAPERWORK.fullmatch(parts[-1])
    return not is_hidden and bool(is_archive or is_table)


def _in_file(label: Path, path: Path) -> list[DataSource]:
    where = label.as_posix()
    if path.suffix.lower() not in _ARCHIVE_SUFFIXES:
        return [DataSource(where, path=path)]
    members = [name for name in member_names(path, where) if _is_data(name)]
    if not members:
        raise InputError(f"{where} holds no data file (such as .csv or .arff). Check the path.")
    return [DataSource(f"{where}/{member}", path=path, member=member) for member in members]


def _archive_member(label: Path, path: Path) -> DataSource | None:
    """Understand a path such as `uci.jar/nominal/iris.arff`."""
    for parent in path.parents:
        if parent.suffix.lower() in _ARCHIVE_SUFFIXES and parent.is_file():
            member = path.relative_to(parent).as_posix()
            return DataSource(label.as_posix(), path=parent, member=member)
    return None
