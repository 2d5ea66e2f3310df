"""Each split's row numbers as CSV, for a rival that runs outside mcc."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from mcc.common.spreadsheet import csv_text
from mcc.data.split import training_labels
from mcc.experiment.plan import Plan, PlannedRun
from mcc.results.folder import folder_name


def _lines(planned: PlannedRun, swept: list[str], has_noise: bool) -> Iterator[list[Any]]:
    run, data, config = planned.run, planned.run.data, planned.study.config
    for part, rows in run.parts.items():
        noise = 0 if part == "test" else config.splits.label_noise
        taught = training_labels(data.dataset, rows, noise, config.seed)
        for row, label, true in zip(
            data.row_numbers[rows], taught, data.dataset.labels[rows], strict=True
        ):
            changed = [data.classes[label] if label != true else ""]
            yield [
                *(planned.sweep[key] for key in swept),
                run.repeat,
                part,
                row,
                *changed * has_noise,
            ]


def split_tables(plan: Plan) -> Iterator[tuple[str, str]]:
    """Yield a file's name and text for each data set."""
    # A sweep over learners or reductions leaves the splits alone.
    fitted = ("learners", "reductions", "library", "combiners", "selection", "ties", "cv")
    swept = [key for key in plan.config.sweep if not key.startswith(fitted)]
    has_noise = any(planned.study.config.splits.label_noise for planned in plan.entries)
    by_name: dict[str, dict[Any, PlannedRun]] = {}
    for planned in plan.entries:
        which = *(planned.sweep[key] for key in swept), planned.run.repeat
        by_name.setdefault(planned.run.data.dataset.name, {})[which] = planned
    for name, splits in by_name.items():
        header = [*swept, "repeat", "part", "row", *["noisy_label"] * has_noise]
        lines = (line for planned in splits.values() for line in _lines(planned, swept, has_noise))
        yield f"splits/{folder_name(name)}.csv", csv_text(chain([header], lines))
