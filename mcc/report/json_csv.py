"""Comparisons for other programs: JSON, and CSV with a row for each pair. Nothing is rounded."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from mcc.common.spreadsheet import csv_text
from mcc.stats.analysis import Analysis
from mcc.stats.answer import Answer
from mcc.stats.compare import Comparison, Pair
from mcc.stats.conclusions import overall_conclusion, pair_conclusion

_TEST_OPTIONS = ("test", "control", "alpha", "rope", "test_fraction", "correction")
_CSV_COLUMNS = """experiment group metric higher_is_better test n_datasets friedman_p a b
    a_saw_test_rows b_saw_test_rows a_mean b_mean a_mean_rank b_mean_rank wins ties losses
    effect_estimate effect_low effect_high effect_confidence p p_adjusted posterior_a_better
    posterior_equivalent posterior_b_better significant winner verdict notes"""


def _pair_fields(pair: Pair, comparison: Comparison) -> dict[str, Any]:
    fields = asdict(pair) | {"n": pair.wins + pair.losses, "winner": pair.winner}
    del fields["ahead"]
    return fields | {"verdict": pair_conclusion(pair, comparison)}


def _by_dataset(table: pd.DataFrame) -> dict[str, Any]:
    return table.astype(object).where(table.notna(), None).to_dict("index")


def _comparison_fields(name: str, comparison: Comparison) -> dict[str, Any]:
    panel = comparison.panel
    friedman = asdict(comparison.friedman) if comparison.friedman else {"p": None}
    return {
        "experiment": name,
        "group": panel.group,
        "learner": panel.learner or None,
        "sweep": panel.sweep,
        "metric": panel.metric,
        "higher_is_better": panel.higher_is_better,
        "percent": panel.in_percent,
        **{name: getattr(comparison.options, name) for name in _TEST_OPTIONS},
        "n_datasets": len(panel.datasets),
        "n_families": len(panel.independent),
        "saw_test_rows": panel.oracles,
        "published": panel.published,
        "labels_only": [m for m in panel.methods if panel.parts.get(m) in panel.labels_only],
        "mean_ranks": panel.mean_ranks,
        "means": panel.means.mean().to_dict(),
        "friedman": {key: None if value == math.inf else value for key, value in friedman.items()},
        "critical_difference": comparison.critical_difference,
        "datasets_needed": comparison.datasets_needed,
        "verdict": overall_conclusion(comparison),
        "pairs": [_pair_fields(pair, comparison) for pair in comparison.pairs],
        "repeats": panel.repeats.to_dict(),
        "scores": _by_dataset(panel.means),
        "deviations": _by_dataset(panel.deviations),
        "notes": panel.notes,
    }


def _comparisons(analyses: Sequence[Analysis]) -> list[dict[str, Any]]:
    return [_comparison_fields(a.experiment.name, each) for a in analyses for each in a.comparisons]


def _answer_fields(name: str, answer: Answer) -> dict[str, Any]:
    return {
        "experiment": name,
        "metric": answer.metric,
        "higher_is_better": answer.higher_is_better,
        "overall": answer.overall
        and {
            key: None if isinstance(value, float) and math.isnan(value) else value
            for key, value in answer.overall.items()
        },
        "datasets": list(_by_dataset(answer.by_dataset).values()),
        "no_estimate": answer.no_estimate or None,
        "leaks": answer.leaks,
        "notes": answer.notes,
    }


def as_json(analyses: Sequence[Analysis]) -> str:
    notes = [note for analysis in analyses for note in analysis.notes]
    answers = [
        _answer_fields(a.experiment.name, each) for a in analyses for each in a.answers.values()
    ]
    content: dict[str, Any] = {
        "comparisons": _comparisons(analyses),
        "notes": notes,
        "answers": answers,
    }
    content["readings"] = [analysis.reading for analysis in analyses if analysis.reading]
    return json.dumps(content, indent=2, allow_nan=False) + "\n"


def _flat_rows(fields: dict[str, Any]) -> list[dict[str, Any]]:
    rows = []
    # A lone method has no pair, but still has a mean.
    for pair in fields["pairs"] or [{"a": next(iter(fields["means"]))}]:
        row = fields | pair | {"friedman_p": fields["friedman"]["p"]}
        row["notes"] = " ".join(fields["notes"])
        for part in ("effect", "posterior"):
            row |= {f"{part}_{key}": value for key, value in (pair.get(part) or {}).items()}
        for side in pair.keys() & {"a", "b"}:
            row[f"{side}_saw_test_rows"] = pair[side] in fields["saw_test_rows"]
            row[f"{side}_mean"] = fields["means"][pair[side]]
            row[f"{side}_mean_rank"] = fields["mean_ranks"][pair[side]]
        rows.append(row)
    return rows


def pair_rows(analyses: Sequence[Analysis]) -> list[list[Any]]:
    """Return the header, and then a row for each pair."""
    columns = _CSV_COLUMNS.split()
    rows = [row for fields in _comparisons(analyses) for row in _flat_rows(fields)]
    return [columns, *([*map(row.get, columns)] for row in rows)]


def as_csv(analyses: Sequence[Analysis]) -> str:
    return csv_text(pair_rows(analyses))
