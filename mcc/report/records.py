"""Comparisons for other programs: JSON, and CSV with a row for each pair. Nothing is rounded."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from mcc.results.spreadsheet import csv_text
from mcc.stats.analysis import Analysis
from mcc.stats.compare import Comparison, Pair
from mcc.stats.verdicts import overall_verdict, pair_verdict

_CSV_COLUMNS = """experiment group metric higher_is_better test n_datasets friedman_p a b
    a_saw_test_rows b_saw_test_rows a_mean b_mean a_mean_rank b_mean_rank wins ties losses
    effect_estimate effect_low effect_high effect_confidence p p_adjusted posterior_a_better
    posterior_equivalent posterior_b_better significant winner verdict notes"""


def _pair_record(pair: Pair, comparison: Comparison) -> dict[str, Any]:
    record = asdict(pair) | {"n": pair.wins + pair.losses, "winner": pair.winner}
    del record["ahead"]
    return record | {"verdict": pair_verdict(pair, comparison)}


def _by_dataset(table: pd.DataFrame) -> dict[str, Any]:
    return table.astype(object).where(table.notna(), None).to_dict("index")


def _comparison_record(name: str, comparison: Comparison) -> dict[str, Any]:
    panel = comparison.panel
    friedman = asdict(comparison.friedman) if comparison.friedman else {"p": None}
    return {
        "experiment": name,
        "group": panel.group,
        "learner": panel.learner or None,
        "sweep": panel.sweep,
        "metric": panel.metric,
        "higher_is_better": panel.higher_is_better,
        **asdict(comparison.options),
        "n_datasets": len(panel.datasets),
        "saw_test_rows": panel.oracles,
        "mean_ranks": panel.mean_ranks,
        "means": panel.means.mean().to_dict(),
        "friedman": {key: None if value == math.inf else value for key, value in friedman.items()},
        "critical_difference": comparison.critical_difference,
        "datasets_needed": comparison.datasets_needed,
        "verdict": overall_verdict(comparison),
        "pairs": [_pair_record(pair, comparison) for pair in comparison.pairs],
        "repeats": panel.repeats.to_dict(),
        "scores": _by_dataset(panel.means),
        "deviations": _by_dataset(panel.deviations),
        "notes": panel.notes,
    }


def as_json(analyses: Sequence[Analysis]) -> str:
    content = {
        "comparisons": [
            _comparison_record(analysis.experiment.name, comparison)
            for analysis in analyses
            for comparison in analysis.comparisons
        ],
        "notes": [note for analysis in analyses for note in analysis.notes],
    }
    return json.dumps(content, indent=2, allow_nan=False) + "\n"


def _flat_rows(record: dict[str, Any]) -> list[dict[str, Any]]:
    rows = []
    # A lone method has no pair, but still has a mean.
    for pair in record["pairs"] or [{"a": next(iter(record["means"]))}]:
        row = record | pair | {"friedman_p": record["friedman"]["p"]}
        row["notes"] = " ".join(record["notes"])
        for part in ("effect", "posterior"):
            row |= {f"{part}_{key}": value for key, value in (pair.get(part) or {}).items()}
        for side in pair.keys() & {"a", "b"}:
            row[f"{side}_saw_test_rows"] = pair[side] in record["saw_test_rows"]
            row[f"{side}_mean"] = record["means"][pair[side]]
            row[f"{side}_mean_rank"] = record["mean_ranks"][pair[side]]
        rows.append(row)
    return rows


def as_csv(analyses: Sequence[Analysis]) -> str:
    columns = _CSV_COLUMNS.split()
    rows = [
        [row.get(column) for column in columns]
        for analysis in analyses
        for comparison in analysis.comparisons
        for row in _flat_rows(_comparison_record(analysis.experiment.name, comparison))
    ]
    return csv_text([columns, *rows])
