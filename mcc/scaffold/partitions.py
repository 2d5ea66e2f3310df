"""Which of a user's files belong together, as the training and test rows of one data set."""

import re
from collections import defaultdict
from pathlib import PurePosixPath
from typing import NamedTuple

from mcc.common.errors import notice
from mcc.data.sources.paths import DataSource

_KEEL_FOLD = re.compile(r"(?i)(?P<name>.+)-(?P<scheme>\d\w*)-(?P<fold>\d+)(?P<part>tra|tst)")


class FileSet(NamedTuple):
    """The files of one data set: a single one, or (training, test) pairs that start with it."""

    name: str
    first: DataSource
    pairs: tuple[tuple[DataSource, DataSource], ...] = ()

    @property
    def files(self) -> list[DataSource]:
        return [file for pair in self.pairs for file in pair] or [self.first]


def file_sets(sources: list[DataSource]) -> list[FileSet]:
    """Group the files, and keep their order."""
    folded = _keel_sets(sources)
    names, used = {each.name for each in folded}, {file for each in folded for file in each.files}
    others = [source for source in sources if source not in used]
    if surplus := [source for source in others if _set_name(source) in names]:
        notice(
            f"Left out {surplus[0].label}, whose data set is in the config by other fold files "
            f"({len(surplus):,} such files in all)."
        )
    found = folded + _paired([source for source in others if source not in surplus])
    return sorted(found, key=lambda each: sources.index(each.first))


def _set_name(source: DataSource) -> str:
    match = _KEEL_FOLD.fullmatch(source.stem)
    return match["name"] if match else source.stem


def _keel_sets(sources: list[DataSource]) -> list[FileSet]:
    """Join `iris-5-1tra.dat`, `iris-5-1tst.dat` and so on. Of several schemes, take the first."""
    schemes: dict[tuple, dict[int, dict[str, DataSource]]] = defaultdict(lambda: defaultdict(dict))
    for source in sources:
        if match := _KEEL_FOLD.fullmatch(source.stem):
            key = match["name"], match["scheme"], PurePosixPath(source.label).parent
            schemes[key][int(match["fold"])][match["part"].lower()] = source
    found: dict[str, FileSet] = {}
    for (name, scheme, _), folds in schemes.items():
        whole = [folds[number] for number in sorted(folds) if len(folds[number]) == 2]
        if whole and name not in found:
            pairs = tuple((fold["tra"], fold["tst"]) for fold in whole)
            found[name] = FileSet(name, pairs[0][0], pairs)
            if scheme.isdecimal() and len(pairs) < int(scheme):
                notice(f"{name} has both files of only {len(pairs)} of its {scheme} folds.")
    return list(found.values())


def _paired(sources: list[DataSource]) -> list[FileSet]:
    """Pair files whose paths differ only in saying train and test."""
    by_label = {source.label.lower(): source for source in sources}
    tests = {}
    for label, source in by_label.items():
        twin = re.sub(r"(?<![a-z])train(ing)?(?![a-z])", "test", label)
        if twin != label and twin in by_label:
            tests[source] = by_label[twin]
    return [
        FileSet(source.stem, source, ((source, tests[source]),) if source in tests else ())
        for source in sources
        if source not in tests.values()
    ]
