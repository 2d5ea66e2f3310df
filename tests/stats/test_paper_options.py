"""The options that make a comparison ready for a paper."""

import re
from itertools import combinations, product

import numpy as np
import pytest

from mcc.stats.corrections import holm, shaffer
from tests.stats.folders import write_results


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return write_results(tmp_path_factory.mktemp("study"), learners=(("j48", 2), ("svm", 2)))


@pytest.fixture
def table(tmp_path):
    rows = "x,1,.5,.25,\nx,2,.7,.25,\ny,1,.9,.125,.3\ny,2,.9,.375,.3\n"
    (tmp_path / "accuracy.csv").write_text(f"dataset,run,a,b,c\n{rows}")
    return tmp_path / "accuracy.csv"


@pytest.mark.parametrize("k", range(2, 7))
def test_shaffer_against_every_way_for_methods_to_be_equal(k):
    pairs = list(combinations(range(k), 2))
    possible = {sum(each[a] == each[b] for a, b in pairs) for each in product(range(k), repeat=k)}
    p = np.random.default_rng(k).uniform(0, 0.6, len(pairs)) ** 3
    steps = [
        value * max(n for n in possible if n <= len(pairs) - rejected)
        for rejected, value in enumerate(sorted(p))
    ]
    expected = [min(max(steps[: sorted(p).index(value) + 1]), 1) for value in p]
    assert shaffer(p, k) == pytest.approx(expected)
    assert (np.array(shaffer(p, k)) <= holm(p)).all()


def test_shaffer_is_for_all_pairs_and_gives_way_to_holm_with_a_control(study, cli, comparisons):
    found = comparisons(study, "--metric", "accuracy", "--correction", "shaffer")[0]
    low, middle, _ = sorted(pair["p"] for pair in found["pairs"])
    adjusted = sorted(pair["p_adjusted"] for pair in found["pairs"])
    assert adjusted[:2] == pytest.approx([3 * low, max(3 * low, middle)])
    printed = cli(
        "stats", study, "--correction", "shaffer", "--control", "ppc", "--format", "latex"
    )
    assert "Holm's correction against" in printed.stdout
    assert "no effect" in printed.stderr


def test_methods_are_chosen_before_data_sets_are_dropped(table, comparisons):
    (found,) = comparisons(table, "--method", "b", "--method", "a", "--rename", "a", "C=1")
    assert list(found["means"].items()) == [("b", 0.25), ("C=1", 0.75)]


def test_a_part_of_a_name_chooses_and_renames_across_learners(study, comparisons):
    options = ["--method", "ppc", "--method", "svm/ht", "--rename", "ppc", "PPC"]
    options += ["--metric", "accuracy", "--control", "j48/ppc"]
    (found,) = comparisons(study, *options, "--across-learners")
    assert (list(found["means"]), found["control"]) == (["j48/PPC", "svm/PPC", "svm/ht"], "j48/PPC")
    assert [list(each["means"]) for each in comparisons(study, *options[:-2])] == [
        ["PPC"],
        ["PPC", "ht"],
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--method", "pcc"], "Choose from: j48/vpc"),
        (["--rename", "nope", "x"], "no method is named 'nope'"),
        (["--rename", "ht", "ppc"], "two methods would be named 'ppc'"),
        (["--lower-is-better", "--higher-is-better"], "not both"),
        (["--ignore", "a"], "do not apply to a results folder"),
    ],
)
def test_a_wrong_option_is_refused(study, cli, options, words):
    result = cli("stats", study, *options)
    assert result.exit_code == 2
    assert words in result.stderr


def test_digits_percent_deviations_caption_and_label(table, cli):
    def latex(*options):
        return cli("stats", table, "--ignore", "c", "--format", "latex", *options).stdout

    assert r"x & \textbf{60.0$\pm$14.1} & 25.0$\pm$0.0 \\" in latex("--percent", "--digits", 1)
    bare = latex("--no-deviations", "--digits", 2, "--caption", "5% & more", "--label", "tab:mine")
    assert r"x & \textbf{0.60} & 0.25 \\" in bare
    assert "\\caption{5\\% \\& more}\n\\label{tab:mine}" in bare
    assert r"\label{tab:mine-pairs}" in bare


def test_percent_changes_no_p_value_and_no_metric_with_a_unit(study, comparisons):
    for plain, shown in zip(comparisons(study), comparisons(study, "--percent"), strict=True):
        factor = {"accuracy": 100, "log_loss": 1}[plain["metric"]]
        assert shown["means"]["ht"] == pytest.approx(factor * plain["means"]["ht"])
        assert [pair["p"] for pair in shown["pairs"]] == [pair["p"] for pair in plain["pairs"]]


def test_the_answer_follows_the_choices(study, cli):
    options = ["--method", "j48/ht", "--method", "j48/vpc", "--rename", "ht", "HT", "--percent"]
    opening = " ".join(cli("stats", study, *options, "--digits", 1).stdout.split())
    assert re.search(r"of 2 methods: j48/HT, with .*? mean accuracy \d\d\.\d on", opening)
    assert "ppc" not in opening


def test_a_method_may_take_the_name_of_a_key(table, comparisons):
    (found,) = comparisons(table, "--ignore", "c", "--rename", "a", "dataset")
    assert found["means"] == {"dataset": 0.75, "b": 0.25}
