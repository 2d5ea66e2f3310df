"""`mcc report`, from a folder to its files."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix, recall_score

from mcc.report.document import Figure, Paragraph, Section
from mcc.report.figures.plots import Series, curves
from mcc.report.page import write_report
from mcc.report.sections.sweep import sweep_figures
from mcc.report.writer import write_document
from mcc.results.folder import stored_runs
from mcc.stats.options import Options
from mcc.stats.panels import panels
from mcc.stats.results_folder import read_results
from tests.stats.folders import SWEPT, write_results

BEST = ("$x$", "shared")


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def study(tmp_path_factory, cli):
    folder = write_results(
        tmp_path_factory.mktemp("study"),
        datasets=["<b>a_b&c%", "=1+1"],
        methods=[("=1+1", "shared"), BEST, ("$x$", "shared-oracle")],
        classes=["NA", "01", "=1+1"],
        predictions=True,
    )
    assert cli("report", folder).stdout.strip() == str(folder / "report" / "index.html")
    return folder


def saved(study, name):
    return pd.read_csv(study / "report" / "data" / f"{name}.csv", keep_default_na=False)


def test_the_page_needs_no_other_file_and_its_links_work(study):
    written = files(study / "report")
    page = written["index.html"].decode()
    assert not re.search(r"<script|<link|<img|<b>|url\((?!#)|href=\"http", page)
    links = re.findall(r'<a href="([^#"]+)"', page)
    assert sorted(links) == sorted(name for name in written if name.startswith("figures/"))
    assert page.count("<svg") == len(links) / 2
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:url\(|href=")#([\w-]+)', page)) <= set(ids)
    images = re.findall(r"\]\((figures/.+?)\)", written["README.md"].decode())
    assert images == links[::2]
    kinds = {re.match(r"figures/([a-z]+)", name)[1] for name in images}
    assert kinds == {"differences", "ranks", "scatter", "time", "reliability", "confusion"}


def test_an_oracle_is_marked_in_every_file(study):
    for name, content in files(study / "report").items():
        if not name.endswith(".pdf"):
            assert not re.search(r"-oracle(?!†|\$\^\\dagger)", content.decode()), name


def test_a_published_copy_gives_the_same_figures_and_no_estimate(study, tmp_path):
    for name in ("scores.csv", "manifest.json"):
        shutil.copy(study / name, tmp_path)
    shutil.copytree(study / "report" / "data", tmp_path / "report" / "data")
    write_report(tmp_path)
    copy, whole = files(tmp_path / "report"), files(study / "report")
    assert copy.keys() == whole.keys()
    assert all(copy[name] == whole[name] for name in whole if "/" in name)
    assert b"There is no estimate" in copy["index.html"] and b"rows of these" in whole["index.html"]


def test_confusion_and_recall_are_scikit_learns_for_the_best_fair_method(study):
    runs = [run for run in stored_runs(study) if run.dataset == "=1+1"]
    labels = np.concatenate([run.record.labels for run in runs])
    predicted = np.concatenate([run.methods[BEST].predicted for run in runs])
    expected = confusion_matrix(labels, predicted)
    mine = 'dataset == "\'=1+1" and method == "$x$/shared"'
    assert list(saved(study, "confusion").query(mine)["rows"]) == list(expected[expected > 0])
    recall = saved(study, "recall").query(mine)
    assert list(recall["class"]) == ["NA", "01", "'=1+1"]
    assert list(recall["recall"]) == pytest.approx(
        recall_score(labels, predicted, average=None), abs=1e-3
    )


def test_reliability_is_scikit_learns_calibration_curve(study):
    runs = list(stored_runs(study))
    right = np.concatenate([run.methods[BEST].predicted == run.record.labels for run in runs])
    sureness = np.concatenate([run.methods[BEST].probabilities.max(axis=1) for run in runs])
    bins = saved(study, "reliability").query("method == '$x$/shared'")
    expected = calibration_curve(right, sureness, n_bins=10)
    np.testing.assert_allclose(bins[["accuracy", "confidence"]].T, expected, atol=1e-5)


def test_a_curve_uses_only_the_data_sets_that_every_value_has(tmp_path):
    folder = write_results(tmp_path, sweep=[10, 100, 1000])
    scores = pd.read_csv(folder / "scores.csv")
    scores[(scores["dataset"] != "a") | (scores[SWEPT] < 1000)].to_csv(folder / "scores.csv")
    figure, by_dataset = sweep_figures(panels(read_results(folder), "accuracy"))
    axes = figure.draw().axes[0]
    expected = scores.query("dataset != 'a' and reduction == 'vpc'").groupby(SWEPT)["accuracy"]
    np.testing.assert_allclose(axes.lines[0].get_xydata(), expected.mean().reset_index())
    assert axes.get_xscale() == "log"
    assert sorted(each.get_title() for each in by_dataset.draw().axes) == list("abcdefgh")
    own = scores.query(f"dataset == 'b' and reduction == 'ht' and `{SWEPT}` == 100")["accuracy"]
    error = own.std() * np.sqrt(1 / 3 + 60 / 240)
    row = figure.numbers[1].query("dataset == 'b' and method == 'ht' and value == '100'").iloc[0]
    interval = np.clip(stats.t.interval(0.95, 2, own.mean(), error), 0, 1)
    assert [row["low"], row["high"]] == pytest.approx(interval)


def test_a_long_sweep_is_a_curve_and_not_a_section_for_each_value(tmp_path):
    folder = write_results(tmp_path, datasets="ab", sweep=[f"v{n}" for n in range(20)])
    write_report(folder, options=Options(metrics=["accuracy"]))
    drawn = sorted(path.name.partition("-")[0] for path in folder.glob("report/figures/*.svg"))
    assert drawn == ["differences", "ranks", "scatter", "sweep", "sweep"]


def test_a_table_of_scores_gets_a_report_beside_it_and_leading_sections_come_first(tmp_path):
    (tmp_path / "mine.csv").write_text("dataset,a,b\nx,0.6,0.7\ny,0.7,0.9\n")
    page = write_report(tmp_path / "mine.csv", [Section("Claims", [Paragraph("All hold.")])])
    assert page == tmp_path / "mine-report" / "index.html"
    assert re.findall("<h2>(.*)</h2>", page.read_text("utf-8"))[:2] == ["Claims", "Summary"]


def test_a_parent_folder_gets_one_page_and_its_experiments_stay_untouched(tmp_path, cli):
    for name in ("one", "two"):
        write_results(tmp_path / "reference" / name, methods=["ppc"], predictions=True, name=name)
    before = files(tmp_path / "reference")
    assert cli("report", tmp_path).exit_code == 0
    page = (tmp_path / "report" / "index.html").read_text("utf-8")
    assert re.findall("<h2>(.*)</h2>", page) == ["one", "two"]
    assert files(tmp_path / "reference") == before


def test_file_names_are_safe_and_only_our_stale_figures_go(tmp_path):
    def document(*names):
        line = Series("", [0, 1], [0, 1])
        return Section("t", [Figure(name, "", lambda: curves([line], "", "")) for name in names])

    write_document(document("../A:b", "a/B", "CON"), tmp_path)
    figures = tmp_path / "figures"
    assert {path.stem for path in figures.iterdir()} == {"a-b", "a-b-2", "con-2"}
    (figures / "mine.svg").write_text("")
    write_document(document(), tmp_path)
    assert [path.name for path in figures.iterdir()] == ["mine.svg"]
