"""Results folders of made-up predictions, written without fitting anything."""

import itertools
import json
import zlib

import numpy as np

from mcc.common.spreadsheet import csv_text
from mcc.results.folder import IDENTITY_COLUMNS, record_path
from mcc.results.record import Outcome, Record

SWEPT = "learners.rf.params.n_estimators"


def _seed(*identity):
    return zlib.crc32(repr(identity).encode())


def _outcome(identity, labels, n_classes, skill):
    rng = np.random.default_rng(_seed(*identity))
    ease = 1 + _seed(identity[0]) % 100 / 50
    odds = np.exp(rng.normal(size=(len(labels), n_classes)))
    odds[np.arange(len(labels)), labels] *= np.exp(ease + skill)
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    return Outcome(odds.argmax(axis=1), probabilities, {"seconds": rng.uniform(0.01, 2) * ease})


def write_results(
    folder,
    datasets=("a", "b", "c", "d", "e", "f", "g", "h"),
    learners=(("j48", 3),),
    methods=("vpc", "ht", "ppc"),
    sweep=(),
    classes=("x", "y", "z"),
    predictions=False,
    leave_out=lambda dataset, repeat, learner, method: False,
    **manifest,
):
    """Later methods are better. A method is `reduction` or `(reduction, selection)`."""
    methods = [(each, "none") if isinstance(each, str) else each for each in methods]
    labels = np.arange(max(60, 2 * len(classes))) % len(classes)
    rows, index, expected = [], [], 0
    header = [*IDENTITY_COLUMNS, *([SWEPT] if sweep else []), "accuracy", "log_loss"]
    (folder / "predictions" if predictions else folder).mkdir(parents=True, exist_ok=True)
    for dataset, (learner, repeats), value in itertools.product(datasets, learners, sweep or [""]):
        swept = {SWEPT: str(value)} if sweep else {}
        for repeat in range(repeats):
            record, entries = Record(list(classes), np.arange(len(labels)), labels), []
            timed = [[*header, "seconds"]]
            for place, method in enumerate(methods):
                expected += 1
                if leave_out(dataset, repeat, learner, method[0]):
                    continue
                identity = (dataset, repeat, learner, *method, *swept.values())
                outcome = _outcome(identity, labels, len(classes), 0.8 * place / len(methods))
                loss = -np.log(outcome.probabilities[np.arange(len(labels)), labels]).mean()
                rows.append([*identity, float((outcome.predicted == labels).mean()), float(loss)])
                timed.append([*rows[-1], outcome.info["seconds"]])
                record.outcomes[f"m{place}"] = outcome
                entries.append({"reduction": method[0], "selection": method[1], "key": f"m{place}"})
            if predictions:
                run = {"dataset": dataset, "repeat": repeat, "learner": learner, "sweep": swept}
                index.append(run | {"file": f"run{len(index)}", "methods": entries})
                record_path(folder, index[-1]["file"]).write_bytes(record.to_bytes())
                (folder / "runs").mkdir(exist_ok=True)
                (folder / "runs" / f"{index[-1]['file']}.csv").write_bytes(csv_text(timed).encode())
    (folder / "scores.csv").write_bytes(csv_text([header, *sorted(rows)]).encode())
    if predictions:
        (folder / "index.json").write_text(json.dumps(index))
    facts = {"rows": 300, "classes": len(classes), "numeric": 4, "nominal": 0}
    facts |= {"sweep": {}, "train": 240, "test": 60}
    splits = [f"split{repeat}" for repeat in range(max(repeats for _, repeats in learners))]
    defaults = {
        "format": 1,
        "name": "study",
        "mcc": "1.0.0",
        "config": {"reductions": [{"name": name} for name in {m[0]: 0 for m in methods}]},
        "sweep": [SWEPT] if sweep else [],
        "metrics": {
            "accuracy": {"higher_is_better": True},
            "log_loss": {"higher_is_better": False},
        },
        "datasets": [facts | {"name": each, "digest": each, "splits": splits} for each in datasets],
        "learners": {learner: learner for learner, _ in learners},
        "failed": [],
        "expected_rows": expected,
        "complete": expected == len(rows),
    }
    (folder / "manifest.json").write_text(json.dumps(defaults | manifest))
    return folder
