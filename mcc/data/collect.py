"""A config's `datasets`, expanded, named, loaded and filtered."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from mcc.common.errors import InputError, notice
from mcc.data.dataset import Dataset
from mcc.data.load import load
from mcc.data.sources.downloads import UnavailableError
from mcc.data.sources.paths import DataSource, find_sources
from mcc.data.spec import DatasetEntry, Filter


@dataclass
class Collection:
    """The data sets of a config that were loaded, and those left out, with the reasons."""

    datasets: list[tuple[Dataset, DatasetEntry]] = field(default_factory=list)
    """Loaded but not prepared, each with the entry that named it."""
    skipped: list[dict[str, str]] = field(default_factory=list)
    unavailable: int = 0
    """How many of the thesis's sets could not be had."""

    def skip(self, what: str, reason: str) -> None:
        self.skipped.append({"what": what, "reason": reason})
        notice(f"Left out {what}: {reason}")


@dataclass(frozen=True)
class _Item:
    """A data set to load, with its config entry, which may be a glob, a folder or an archive."""

    source: DataSource
    entry: DatasetEntry
    is_one_of_many: bool


def collect(
    entries: Iterable[DatasetEntry], base: Path, filter: Filter | None, strict: bool
) -> Collection:
    """Load every set that `entries` name, with paths relative to `base`.

    Unless `strict`, a set that cannot be had is skipped, as is a broken member of an archive.
    Any other unreadable file is an error.
    """
    items = _expanded(entries, base)
    collection = Collection()
    for item, name in zip(items, _unique_names(items), strict=True):
        try:
            dataset = load(item.source, item.entry, base, name)
        except InputError as error:
            is_absent = isinstance(error, UnavailableError)
            if strict or not (is_absent or (item.source.member and item.is_one_of_many)):
                raise
            collection.skip(name, str(error))
            collection.unavailable += is_absent and item.source.scheme == "public"
            continue
        if filter and (reason := _reason_to_leave_out(dataset, filter)):
            collection.skip(name, reason)
        else:
            collection.datasets.append((dataset, item.entry))
    return collection


def _expanded(entries: Iterable[DatasetEntry], base: Path) -> list[_Item]:
    """List each set once. A file's own entry takes the place of a glob's or a folder's."""
    items: dict[object, _Item] = {}
    for entry in entries:
        sources = find_sources(entry.path, base)
        if entry.file_pairs and len(sources) > 1:
            raise InputError(
                f"{entry.path} stands for {len(sources)} data sets, but test files belong to one. "
                "Give each pair of files an entry."
            )
        settings = entry.model_dump_json(exclude={"path"})
        for source in sources:
            items.setdefault((source.identity, settings), _Item(source, entry, len(sources) > 1))
    singled_out = {item.source.identity for item in items.values() if not item.is_one_of_many}
    for item in items.values():
        for path in (each for pair in item.entry.file_pairs for each in (pair.train, pair.test)):
            singled_out.update(each.identity for each in find_sources(path, base))
    return [
        item
        for item in items.values()
        if not (item.is_one_of_many and item.source.identity in singled_out)
    ]


def _possible_names(item: _Item) -> list[str]:
    """List names from the plainest to the fullest."""
    source, entry = item.source, item.entry
    if entry.name and not item.is_one_of_many:
        return [entry.name]
    *folders, file = source.label.split("/")
    names = [source.stem]
    if entry.target:
        names.append(f"{source.stem}-{entry.target}")
    for depth in range(1, len(folders) + 1):
        names.append("/".join([*folders[-depth:], source.stem]))
    names += [file, source.label]
    return [f"{entry.name}/{name}" for name in names] if entry.name else names


def _unique_names(items: list[_Item]) -> list[str]:
    """Give each set its plainest name that no other could claim, whatever their order."""
    # A file's accents are composed or not, depending on the system that named it.
    choices = [[unicodedata.normalize("NFC", n) for n in _possible_names(item)] for item in items]
    claims = Counter(name for names in choices for name in {name.casefold() for name in names})
    exact_claims = Counter(name for names in choices for name in set(names))
    chosen = []
    for item, names in zip(items, choices, strict=True):
        free = [name for name in names if claims[name.casefold()] == 1]
        free += [name for name in names if exact_claims[name] == 1]
        chosen.append(free[0] if free else names[-1])
        if chosen[-1] in chosen[:-1]:
            raise InputError(
                f"Two data sets would be called '{chosen[-1]}', one of them {item.source.label}. "
                "Give each its own `name`."
            )
    return chosen


def _reason_to_leave_out(dataset: Dataset, filter: Filter) -> str | None:
    facts = dataset.describe()
    reasons = []
    if filter.min_classes and facts["classes"] < filter.min_classes:
        reasons.append(f"{facts['classes']} classes, but min_classes is {filter.min_classes}")
    if filter.min_rows and facts["rows"] < filter.min_rows:
        reasons.append(f"{facts['rows']} rows, but min_rows is {filter.min_rows}")
    if filter.numeric_attributes:
        lowest, highest = filter.numeric_attributes
        if not lowest <= facts["numeric"] <= highest:
            reasons.append(
                f"{facts['numeric']} numeric attributes, but numeric_attributes is "
                f"[{lowest}, {highest}]"
            )
    return f"it has {'; and '.join(reasons)} in the filter." if reasons else None
