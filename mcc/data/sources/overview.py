"""What `mcc datasets` lists and shows."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from mcc.common.errors import InputError
from mcc.common.prose import shortened
from mcc.data.dataset import Dataset, is_nominal
from mcc.data.kinds import kind_of
from mcc.data.sources import builtin
from mcc.data.sources.catalogue import catalogue, catalogue_row, local_copy
from mcc.data.spec import DatasetEntry

_MOST_LINES = 40


def _aligned(rows: Sequence[Sequence[object]]) -> str:
    return tabulate(rows, tablefmt="plain", disable_numparse=True)


def listing() -> str:
    generated = [(f"builtin:{name}", about) for name, about in builtin.DESCRIPTIONS.items()]
    fetched = [("name", "rows", "columns", "chapters", "copy", "terms")]
    for row in catalogue().values():
        path = local_copy(row)
        copy = "none" if path is None else "cache" if path == row.cached_path else "MCC_DATA"
        terms = row.terms.partition(";")[0]
        fetched.append((row.label, row.rows, row.columns, row.chapters, copy, terms))
    return f"{_aligned([('name', 'origin'), *generated])}\n\n{_aligned(fetched)}"


def entry_for(written: str, target: str | None, encoding: str | None = None) -> DatasetEntry:
    """Let a command say `iris` for `builtin:iris`, where that can mean nothing else."""
    if not written:
        raise InputError("The name is empty. `mcc datasets list` shows the names.")
    meanings = [f"builtin:{written}"] if written in builtin.DESCRIPTIONS else []
    # The catalogue's iris and wine are copies of built-in sets, so those names are not in doubt.
    if (row := catalogue().get(written)) and (row.chapters or not meanings):
        meanings.append(row.label)
    if meanings and not Path(written).exists():
        if len(meanings) > 1:
            raise InputError(f"Two data sets are called {written}. Say {' or '.join(meanings)}.")
        written = meanings[0]
    return DatasetEntry(path=written, target=target or None, encoding=encoding or None)


def _column_row(name: object, column: pd.Series) -> tuple[object, ...]:
    if is_nominal(column):
        present = column.cat.remove_unused_categories().cat.categories
        kind = kind_of(column).replace("category", "nominal")
        values = shortened(f"{len(present)}: {', '.join(present[:30])}")
    else:
        kind, values = "numeric", f"{column.min():g} to {column.max():g}" if column.count() else ""
    return name, kind, column.isna().sum(), values


def _first_lines(header: tuple[str, ...], rows: Sequence[Sequence[object]]) -> str:
    more = f"\n... and {len(rows) - _MOST_LINES:,} more" if len(rows) > _MOST_LINES else ""
    return _aligned([header, *rows[:_MOST_LINES]]) + more


def description(dataset: Dataset) -> str:
    facts: list[tuple[str, object]] = [("source", dataset.source), ("target", dataset.y.name)]
    facts += dataset.describe().items()
    if dataset.source.startswith(("public:", "thesis:")):
        row = catalogue_row(dataset.source)
        notes = {"dropped": row.drop, "credit": row.credit, "terms": row.terms}
        facts += [(key, value) for key, value in (notes | {"url": row.url}).items() if value]
    classes = list(dataset.y.cat.remove_unused_categories().value_counts().items())
    columns = [_column_row(name, column) for name, column in dataset.X.items()]
    return "\n\n".join(
        [
            _aligned(facts),
            _first_lines(("class", "rows"), classes),
            _first_lines(("column", "type", "missing", "values"), columns),
        ]
    )
