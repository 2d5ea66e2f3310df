"""The answer as it is shown, in a terminal and in the summary figure."""

import numpy as np
import pandas as pd
import pytest
import yaml

from mcc.report.sections.overview import differences_figure
from mcc.report.summary import summary_text
from mcc.stats.answer import find_answer
from mcc.stats.results_folder import read_results
from tests.stats.folders import write_results

LEARNERS = [(name, 2) for name in ("j48", "knn", "rf", "svm")]
METHODS = ["multi", "vpc", "ht", "wlw", "ppc"]


@pytest.mark.parametrize("n_datasets", [1, 5, 13])
def test_the_default_text_opens_with_the_answer_and_fits(tmp_path, cli, n_datasets):
    names = [f"data-set-{n}" for n in range(n_datasets)]
    folder = write_results(tmp_path, names, LEARNERS, METHODS, predictions=True)
    for text in (
        cli("stats", folder).stdout.removeprefix("study\n=====\n\n"),
        summary_text(folder),
    ):
        lines = text.splitlines()
        assert lines[0].startswith("Best overall, of 20 methods: ")
        assert max(map(len, lines)) <= 100 and len(lines) <= 80
        assert sum(line.startswith("data-set-") and " to " in line for line in lines) == n_datasets
        assert "95% interval" in " ".join(lines[:4])
        assert text.lower().count("too few") == (n_datasets == 5)


def test_long_names_split_the_table_and_still_fit(tmp_path, cli):
    methods = [f"a-method-with-quite-a-long-name-{n}" for n in range(5)]
    text = cli("stats", write_results(tmp_path, methods=methods, predictions=True)).stdout
    assert max(map(len, text.splitlines())) <= 100
    assert "Cheapest" in text


def test_all_pairs_come_on_request_and_too_few_is_still_said_once(tmp_path, cli):
    folder = write_results(tmp_path, "ab", LEARNERS, METHODS)
    assert "W/T/L" not in cli("stats", folder).stdout
    for flags in (["--full"], ["--format", "markdown"], ["--format", "latex"]):
        text = " ".join(cli("stats", folder, "--metric", "accuracy", *flags).stdout.split())
        assert text.count("W/T/L counts") == 4
        assert text.lower().count("too few") == 1
        # 10 pairs need 9 sets, and the best of 20, with 190, which LaTeX omits, needs 13.
        assert ("need at least 9," if "latex" in flags else "need 9 to 13,") in text


def test_a_tie_for_the_first_rank_is_said(tmp_path, cli):
    (tmp_path / "t.csv").write_text("dataset,a,b,c\nx,0.5,0.6,0.6\n")
    text = " ".join(cli("stats", tmp_path / "t.csv").stdout.split())
    assert "methods: b, with mean score 0.6000 on x. It shares the first rank with c." in text


def test_no_conclusion_in_text_has_an_oracle_rank_first(tmp_path, cli):
    methods = [("ova", "shared"), ("ova", "shared-oracle")]
    folder = write_results(tmp_path, learners=LEARNERS[:2], methods=methods)
    assert cli("stats", folder).stdout.count("Oracles aside, shared ranks first.") == 2


def test_the_figure_draws_each_data_sets_difference_from_the_best(tmp_path):
    folder = write_results(tmp_path)
    means = pd.read_csv(folder / "scores.csv").pivot_table("accuracy", "dataset", "reduction")
    axes = differences_figure(find_answer(read_results(folder)).comparison).draw().axes[0]
    names = [label.get_text().removeprefix("j48/") for label in axes.get_yticklabels()]
    assert names == ["ppc", "ht", "vpc"]
    for row, name in enumerate(names[1:], 1):
        own = [line for line in axes.lines if set(np.round(line.get_ydata())) == {row}]
        dots = [x for line in own if line.get_marker() in "<o>" for x in line.get_xdata()]
        gaps = (means[name] - means["ppc"]).clip(*axes.get_xlim())
        assert sorted(dots) == pytest.approx(sorted(gaps))
        (estimate,) = [line.get_xdata()[0] for line in own if line.get_marker() == "D"]
        assert gaps.min() < estimate < min(gaps.max(), 0)


def test_the_first_run_has_enough_data_sets_for_its_own_tests(tmp_path, cli, request):
    config = yaml.safe_load((request.config.rootpath / "configs" / "ppc.yaml").read_text())
    learners = [(name, 1) for name in config["learners"]]
    folder = write_results(tmp_path, config["datasets"], learners, config["reductions"])
    text = cli("stats", folder).stdout
    assert "significantly better" in text and "too few" not in text
