"""How well each data set's winner finds each class."""

from collections import Counter

import numpy as np
import pandas as pd

from mcc.common.prose import listed
from mcc.report.document import Block, Name, Paragraph, Table
from mcc.stats.answer import Answer
from mcc.stats.experiment import Experiment
from mcc.stats.predictions import runs_of

_MOST_CLASSES_IN_LINE = 10


def _recalls(experiment: Experiment, answer: Answer) -> dict[str, pd.Series]:
    """By data set, over the test rows of the repeats that count."""
    assert answer.panel
    winners = answer.by_dataset.set_index("dataset", drop=False)
    rows = winners[[key for key in experiment.keys if key != "repeat"]].reset_index(drop=True)
    rows = rows.merge(answer.panel.scores.index.to_frame(index=False))
    tested: Counter[tuple[str, str]] = Counter()
    found: Counter[tuple[str, str]] = Counter()
    for run in runs_of(experiment, rows):
        winner, labels = winners.loc[run.dataset], run.record.labels
        if outcome := run.methods.get((winner["reduction"], winner["selection"])):
            for tally, among in ((tested, labels), (found, labels[labels == outcome.predicted])):
                counts = zip(run.record.classes, np.bincount(among), strict=False)
                tally.update({(run.dataset, name): n for name, n in counts if n})
    recalls: dict[str, dict[str, float]] = {}
    for (dataset, name), n in tested.items():
        recalls.setdefault(dataset, {})[name] = found[dataset, name] / n
    return {name: pd.Series(recalls[name]) for name in winners.index if name in recalls}


def recall_blocks(experiment: Experiment, answer: Answer) -> list[Block]:
    """A row for each class of a lone data set, or else a line for each set."""
    if answer.panel is None or not (recalls := _recalls(experiment, answer)):
        return []
    winners = answer.by_dataset.set_index("dataset")["method"]
    meaning = "the share of its test rows that were found, lowest first"
    shown = {
        dataset: [(name, f"{share:.1%}") for name, share in own.sort_values(kind="stable").items()]
        for dataset, own in recalls.items()
    }
    if len(shown) == 1:
        ((dataset, cells),) = shown.items()
        text = f"The recall of each class under {winners[dataset]}: {meaning}."
        table = Table(text, ["Class", "Recall"], cells)
    else:
        table = Table(
            f"The recall of each class under its data set's best method: {meaning}.",
            ["Data set", "Best"],
            [[dataset, Name(winners[dataset])] for dataset in shown],
            label_columns=2,
            remarks=[
                listed([f"{name} ({share})" for name, share in cells], _MOST_CLASSES_IN_LINE)
                for cells in shown.values()
            ],
            remarks_title="Recall",
        )
    warnings = [
        Paragraph(f"On {dataset}, {winners[dataset]} never finds {listed(lost, 4, 'or')}.", True)
        for dataset, own in recalls.items()
        if len(recalls) == 1 and (lost := [f"'{name}'" for name in own.index[own == 0]])
    ]
    return [table, *warnings]
