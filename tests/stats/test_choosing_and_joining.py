"""Choosing data sets, joining published means, times as metrics, and marks in tables."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mcc
from mcc.report.document import Strong
from mcc.report.sections.comparison import posterior_figure
from mcc.report.sections.gains import gain_figures
from mcc.report.sections.recall import recall_blocks
from mcc.report.tables import best_marked, score_table
from mcc.stats.conclusions import describe_tests
from mcc.stats.dataset_choice import properties
from tests.stats.folders import write_results

pytestmark = pytest.mark.filterwarnings("ignore::mcc.common.errors.Notice")
NAMES = ["page-blocks", "b1", "b2", "d"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    facts = [
        {
            "name": name,
            "rows": 100 * n,
            "classes": n,
            "numeric": n,
            "nominal": 1,
            "train": 4,
            "test": 1,
        }
        for n, name in enumerate(NAMES, 3)
    ]
    folder = tmp_path_factory.mktemp("study")
    write_results(folder, NAMES, [("j48", 6)], predictions=True)
    manifest = pd.read_json(folder / "manifest.json", typ="series")
    manifest["datasets"] = facts
    manifest.to_json(folder / "manifest.json")
    return mcc.open_results(folder)


def analysis(study, **options):
    return mcc.compare(study, **options)._analyses[0]


def means(study):
    return study.scores.pivot_table("accuracy", "dataset", "reduction")


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"dataset": ["b*", "d"]}, ["b1", "b2", "d"]),
        ({"where": ["classes >= 4", "columns<7"]}, ["b1", "b2"]),
        ({"dataset": "b*", "where": "rows=500"}, ["b2"]),
    ],
)
def test_data_sets_are_chosen_by_name_and_property(study, options, kept):
    found = analysis(study, **options)
    assert found.panels[0].datasets == list(found.answers["accuracy"].by_dataset["dataset"]) == kept


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"dataset": "pageblocks"}, "Did you mean 'page-blocks'"),
        ({"where": "clases>3"}, "Did you mean 'classes'"),
        ({"where": "classes"}, "cannot read"),
        ({"where": "classes>99"}, "no data set has"),
        ({"where": "imbalance>2"}, "does not record"),
        ({"metric": "fit_seconds"}, "does not record"),
        ({"rename": {"accuracy": "log_loss"}}, "another column's name"),
        ({"published": pd.DataFrame({"dataset": ["z"], "x": [0.9]})}, "none of the data sets"),
        ({"published": pd.DataFrame({"dataset": ["b1", "d"], "x": [0.1, 0.1]})}, "the opposite"),
    ],
)
def test_bad_options_are_refused(study, options, words):
    with pytest.raises(mcc.InputError, match=words):
        mcc.compare(study, **options)


def test_published_means_join_by_data_set_and_are_marked(study):
    names = ["Page Blocks", "B1", "b2", "other"]
    table = pd.DataFrame({"dataset": names, "Smith": [99.5, 71, 82, 50], "ppc": [90, 91, 92, 50]})
    view = mcc.compare(study, published=table, control="ppc")
    (panel,) = view._analyses[0].panels
    assert panel.means["Smith"].to_dict() == pytest.approx(
        {"page-blocks": 0.995, "b1": 0.71, "b2": 0.82}
    )
    assert panel.means["ppc"].to_dict() == pytest.approx(means(study)["ppc"].drop("d").to_dict())
    assert panel.published == ["Smith", "ppc (published)"]
    assert panel.deviations["Smith"].isna().all()
    assert "Smith‡" in repr(view) and "made on other splits" in view.to_latex()
    assert set(view._analyses[0].answers["accuracy"].by_dataset["learner"]) == {"j48"}


def test_seconds_are_ranked_like_any_metric(study):
    runs = pd.concat(map(pd.read_csv, study.path.glob("runs/*.csv")))
    ranks = runs.pivot_table("seconds", "dataset", "reduction").rank(axis=1).mean()
    found = mcc.compare(study, metric="seconds").ranks.set_index("method")["mean_rank"]
    assert found.to_dict() == ranks.to_dict()


def test_significant_wins_and_losses_against_the_control_are_marked(study):
    scores, marks = study.scores.set_index(["dataset", "reduction"]).sort_index()["accuracy"], []
    table = score_table(analysis(study, control="vpc", method=["vpc", "ppc"]).comparisons[0])
    for dataset, control, other in table.rows:
        gaps = scores[dataset, "ppc"].to_numpy() - scores[dataset, "vpc"].to_numpy()
        t = gaps.mean() / gaps.std(ddof=1) / np.sqrt(1 / 6 + 1 / 4)
        marks.append(2 * stats.t.sf(t, 5) <= 0.05)
        assert (control[0], other[0]) == ("0", "∘" if marks[-1] else "0")
    assert any(marks) and "worse than vpc" in table.caption


def test_nothing_is_bold_where_all_tie():
    assert [type(cell) for cell in best_marked("ab", [1, 1], True)] == [str, str]
    assert [type(cell) for cell in best_marked("abc", [1, 1, 0], True)] == [Strong, Strong, str]


def test_only_formulas_that_were_asked_for_are_mathematics(study):
    names = {"ppc": r"$\alpha_1$-PPC", "accuracy": "Hits & $x^2$"}
    plain, typeset = (mcc.compare(study, rename=names, math=each) for each in (False, True))
    assert r"\alpha" not in plain.to_latex() and "<img" not in plain._repr_html_()
    assert r"$\alpha_1$-PPC" in typeset.to_latex() and r"Hits \& $x^2$" in typeset.to_latex()
    assert r'alt="$\alpha_1$"' in typeset._repr_html_() and "Hits &amp; " in typeset._repr_html_()
    expected = typeset._analyses[0].answers[names["accuracy"]].by_dataset["expected"]
    assert list(expected) == pytest.approx(list(study.best()["expected"]))


def test_a_caption_names_its_test_once(study):
    both = [analysis(study, method=each).comparisons[0] for each in (["ppc", "ht"], [])]
    assert describe_tests(both).count("Wilcoxon") == 1


def test_gains_and_the_posterior_are_drawn_from_the_scores(study):
    found = analysis(study, test="bayes")
    (comparison,), facts = found.comparisons, properties(found.experiment)
    (figure,) = gain_figures(comparison.panel, "ppc", ["vpc"], facts)
    points = dict(figure.draw().axes[0].lines[1].get_xydata())
    gains = means(study).eval("ppc - vpc")[NAMES]
    assert [points[n] for n in range(3, 7)] == pytest.approx(list(gains))
    texts = [each.get_text() for each in posterior_figure(comparison).draw().axes[0].texts]
    assert f"ppc\n{comparison.pairs[0].posterior.a_better:.3f}" in texts


def test_predictions_give_the_scores_and_the_recalls(study):
    rows = study.predictions("d", study.best().set_index("dataset")["method"]["d"])
    is_right = rows["true"] == rows["predicted"]
    assert is_right.mean() == pytest.approx(means(study).loc["d"].max())
    assert rows.filter(like="probability_").sum(axis=1).to_numpy() == pytest.approx(1)
    found = analysis(study, dataset="d")
    (table,) = recall_blocks(found.experiment, found.answers["accuracy"])
    assert dict(table.rows) == is_right.groupby(rows["true"]).mean().map("{:.1%}".format).to_dict()
    assert re.search(r"<table>.*Expected", study._repr_html_(), re.DOTALL)
