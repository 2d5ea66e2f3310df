"""Tables whose statistics are known: made-up traps, worked examples, and the thesis."""

import json
from pathlib import Path

import pandas as pd
import pytest

from mcc.stats.compare import compare
from mcc.stats.options import Options
from mcc.stats.panels import Panel
from mcc.stats.ranks import critical_difference, friedman

CASES = Path(__file__).parent / "cases"


def expectations(folder):
    return json.loads((folder / "expected.json").read_bytes())


def check(cli, path, expected):
    flags = [] if expected["higher_is_better"] else ["--lower-is-better"]
    result = cli("stats", path, "--format", "json", *flags)
    for word in expected.get("error_contains", []) + expected.get("notice_contains", []):
        assert word in result.stderr.lower()
    assert result.exit_code == (2 if "error_contains" in expected else 0)
    if result.exit_code:
        return
    (found,) = json.loads(result.stdout)["comparisons"]
    assert found["n_datasets"] == expected["n_datasets"]
    assert found["mean_ranks"] == pytest.approx(expected["mean_ranks"])
    assert found["friedman"]["p"] == pytest.approx(expected["friedman_p"])
    pairs = {frozenset((p["a"], p["b"])): [p["n"], p["p"], p["p_adjusted"]] for p in found["pairs"]}
    assert pairs == {
        frozenset((p["a"], p["b"])): pytest.approx([p["n"], p["p"], p["p_holm"]])
        for p in expected["pairs"]
    }


@pytest.mark.parametrize("name", expectations(CASES))
def test_made_up_table(cli, name):
    check(cli, CASES / name, expectations(CASES)[name])


def test_worked_examples(cli, shared):
    folder = shared / "stats" / "reference"
    for name, expected in expectations(folder).items():
        check(cli, folder / name, expected)


@pytest.mark.parametrize("name", ["demsar-2006-table6.csv", "garcia-herrera-2008.csv"])
def test_rank_statistics_as_their_authors_printed_them(shared, name):
    folder = shared / "stats" / "reference"
    printed = expectations(folder)[name]["published"]
    panel = Panel.from_means(pd.read_csv(folder / name, index_col=0))
    result = friedman(panel.ranks.to_numpy(), correct_ties=False)
    assert result.chi2 == pytest.approx(printed["friedman_chi2_uncorrected"], abs=0.005)
    assert result.iman_davenport_f == pytest.approx(printed["iman_davenport_f"], abs=0.005)
    comparison = compare(panel, Options("rank-z"))
    for pair in printed["rank_z_p"]:
        tolerance = {"abs": 0.0015} if "demsar" in name else {"rel": 1e-5}
        assert comparison.pair(pair["a"], pair["b"]).p == pytest.approx(pair["p"], **tolerance)


def test_critical_difference_of_demsars_example():
    assert critical_difference(4, 14, 0.05) == pytest.approx(1.25, abs=0.005)
    assert critical_difference(4, 14, 0.10) == pytest.approx(1.12, abs=0.005)


def thesis_panel(shared, table):
    scores = pd.read_csv(shared / "published" / "scores.csv", dtype={"table": str})
    rows = scores[scores["table"] == table]
    return Panel.from_means(rows.pivot(index="dataset", columns="method", values="mean"))


@pytest.mark.parametrize(
    ("table", "printed", "exact"),
    [
        ("4.7", 0.0663, 0.06482),
        ("4.8", 0.0027, 0.00271),
        ("4.9", 0.0027, 0.00262),
        ("4.10", 0.0028, 0.00295),
    ],
)
def test_thesis_table_4_2(shared, table, printed, exact):
    panel = thesis_panel(shared, table)
    (pair,) = compare(panel, Options("wilcoxon-tie-free")).pairs
    assert "shared" in pair.ahead
    assert round(pair.p, 4) == printed
    assert round(compare(panel).pairs[0].p, 5) == exact


def test_thesis_table_5_7(shared):
    pairs = compare(thesis_panel(shared, "5.6"), Options("rank-z")).pairs
    printed = [2.25e-10, 6.87e-5, 7.49e-4, 0.012, 0.04693, 0.540291]
    assert sorted(pair.p_adjusted for pair in pairs) == pytest.approx(printed, rel=0.01)
