"""The class entropy of each data set as sampled, which is what Tables 4.1 and 5.2 print."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mcc.results.folder import StoredRun
from mcc.thesis.evidence import Evidence, Extract
from mcc.thesis.exhibits import Shown
from mcc.thesis.tables import dataset_table


def _entropy_rows(runs: Iterator[StoredRun]) -> list[tuple[object, ...]]:
    by_split: dict[str, dict[int, float]] = defaultdict(dict)
    for run in runs:
        shares = np.unique(run.record.labels, return_counts=True)[1] / len(run.record.labels)
        entropy = -(shares @ np.log(shares)) / np.log(max(len(shares), 2))
        by_split[run.dataset][run.repeat] = entropy
    return [(name, float(np.mean([*each.values()]))) for name, each in sorted(by_split.items())]


def entropies(study: str) -> Extract:
    return Extract("entropies", study, {"dataset": str, "entropy": float}, _entropy_rows)


def sampled_dataset_table(table: str, study: str, evidence: Evidence) -> Shown:
    sampled = evidence.extract(entropies(study)).set_index("dataset")["entropy"]
    note = "Rows are counted before sampling. Entropy is the mean over our test sets."
    return dataset_table(table, evidence.study(study).facts.assign(entropy=sampled), note)
