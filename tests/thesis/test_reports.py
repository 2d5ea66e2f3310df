"""Small real runs under the chapters' names, reported and published."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from mcc.common.errors import Notice
from mcc.report.document import Figure, Section
from mcc.report.formats import markdown
from mcc.results.folder import stored_runs
from mcc.thesis.chapter4.curves import SUBPROBLEMS
from mcc.thesis.evidence import Evidence
from mcc.thesis.report import compared, leading_blocks, load_chapter
from mcc.thesis.setups import SETUPS
from mcc.thesis.sources import read_chapter
from scripts.publish import publish

CONFIGS = Path(__file__).resolve().parents[2] / "configs"
LIBRARY = {"knn": {"kind": "knn", "grid": {"n_neighbors": [1, 2, 4, 8, 16]}}}
PENALTY = "combiners.sg-elastic-net.params.penalty"
ALPHA = "combiners.sg-elastic-net.params.alpha"
STACKING = {"library": LIBRARY, "library_from": None}
SMALL = {
    "chapter3": (["glass", "vehicle"], STACKING),
    "chapter3-ridge": (
        ["sat-image"],
        STACKING | {"sweep": {"combiners.sg-ridge.params.penalty": [1e-8, 10, 1000, 1e8]}},
    ),
    "chapter3-elastic-net": (
        ["sat-image"],
        STACKING | {"sweep": {ALPHA: [0.05, 0.5, 0.95, 1], PENALTY: [0.001, 0.01, 1]}},
    ),
    "chapter4": (["anneal", "vehicle"], {"metrics": ["accuracy"]}),
    "chapter5": (["vehicle"], {"learners": {"j48": "c45"}, "metrics": ["accuracy"]}),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory, cli):
    """The shipped configs, on one split of invented files that bear the thesis's names."""
    root, rng = tmp_path_factory.mktemp("thesis"), np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], [36, 24, 24])
    for name in ("glass", "vehicle", "sat-image", "anneal"):
        points = pd.DataFrame(rng.normal(3 * np.eye(3)[labels]), columns=["x", "y", "z"])
        points["class"] = np.array(["a", "b", "c"])[labels]
        points.to_csv(root / f"{name}.csv", index=False)
    for name, (sets, changes) in SMALL.items():
        config = yaml.safe_load((CONFIGS / f"{name}.yaml").read_text()) | changes
        config |= {"datasets": [f"{each}.csv" for each in sets], "splits": {"repeats": 1}}
        (root / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        done = cli("run", root / "config.yaml", "--out", root / "results" / name, "--jobs", 1)
        assert done.exit_code == 0, done.stderr
    # The main run's PPC serves for a study too, which saves starting another worker.
    study = shutil.copytree(root / "results" / "chapter5", root / "results" / "chapter5-ablations")
    edit_manifest(study, name=study.name)
    return root / "results"


def copied(results, into, *names, without=()):
    for name in names:
        shutil.copytree(results / name, into / name, ignore=shutil.ignore_patterns(*without))
    return into / names[0]


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_every_study_has_a_config_that_sweeps_what_the_claims_read():
    for name, setup in SETUPS.items():
        config = yaml.safe_load((CONFIGS / f"{name}.yaml").read_text())
        paths = [each["path"] if isinstance(each, dict) else each for each in config["datasets"]]
        assert config["name"] == name
        assert sorted(path.partition(":")[2] for path in paths) == sorted(setup.datasets)
        swept = [key for key in config.get("sweep", {}) if key not in setup.named_by]
        assert tuple(key.rpartition(".")[2] for key in swept) == setup.sweep
        assert ("fallback" in config) == paths[0].startswith(("thesis:", "public:"))


def test_a_partial_run_prints_its_tables_and_tests_no_claim(results):
    printed = compared(results / "chapter5").text()
    assert "Table 5.8. Mean accuracy" in printed
    assert "Table 5.6. Mean accuracy" in printed
    assert "Table 5.9 is left out" in printed
    assert "0 contradicted, 15 not testable" in " ".join(printed.split())


@pytest.mark.parametrize(
    ("chapter", "figures"),
    [("chapter3", ["3-2c", "3-3b", "3-4"]), ("chapter4", ["4-4", "4-8", "4-15", "4-17"])],
)
def test_the_saved_extracts_stand_in_for_the_predictions(results, tmp_path, chapter, figures):
    before = Section("", leading_blocks(results / chapter))
    names = [name for name in SMALL if name.startswith(chapter)]
    copy = copied(results, tmp_path, *names, without=["predictions", "runs", "index.json"])
    after = Section("", leading_blocks(copy))
    assert markdown.render(after) == markdown.render(before)
    assert contents(copy / "report") == contents(results / chapter / "report")
    drawn = {block.name: block for _, block in after.walk() if isinstance(block, Figure)}
    assert all(drawn[f"figure-{number}"].draw().axes for number in figures)


def test_the_sat_image_rules_read_the_stored_runs(results):
    evidence, rules = read_chapter(results / "chapter3", "chapter3"), load_chapter("chapter3").rules
    evidence = Evidence.pooled([evidence, evidence])  # An interval needs two splits.
    for claim in ("c3-05", "c3-07"):
        collapse = rules[claim].checks(evidence)[-1]
        assert collapse.verdict.value == "confirmed"
        assert "the largest class's 42.86%" in collapse.figures
    assert "of the 5 members with weight" in rules["c3-08"].checks(evidence)[0].figures


def test_the_loss_at_the_shared_gamma_is_read_from_the_curves(results):
    run = next(stored_runs(results / "chapter4"))
    outcome = run.methods["all-pairs", "shared"]
    chosen = outcome.info["subproblems"][0]["params"]
    points = pd.DataFrame(outcome.arrays["curves"]).query("stage == 1 and subproblem >= 0")
    at_chosen = points[[outcome.info["candidates"][at] == chosen for at in points["candidate"]]]
    expected = points.groupby("subproblem")["score"].max().mean() - at_chosen["score"].mean()
    evidence = read_chapter(results / "chapter4", "chapter4")
    losses = evidence.extract(SUBPROBLEMS).set_index(["dataset", "reduction"])["loss"]
    assert losses[run.dataset, "all-pairs"] == pytest.approx(100 * expected, abs=1e-3)


def test_oracles_are_marked(results):
    printed = compared(results / "chapter4").text()
    assert "ova/shared-oracle†" in printed
    assert "-oracle" not in printed.replace("-oracle†", "")
    assert "† has seen the test rows" in printed


def test_a_published_chapter_gives_the_same_report_again(results, tmp_path, cli):
    copied(results, tmp_path, "chapter5", "chapter5-ablations", "chapter4")
    edit_manifest(tmp_path / "chapter4", complete=False)
    with pytest.warns(Notice, match="chapter4 is not published. It is incomplete"):
        publish(tmp_path)
    reference = tmp_path / "reference"
    assert sorted(path.name for path in reference.iterdir()) == ["chapter5", "chapter5-ablations"]
    study = contents(reference / "chapter5-ablations")
    assert {Path(name).suffix for name in study} == {".csv", ".json", ".md"}
    assert b"figures/" not in study["report/README.md"]
    first = contents(reference / "chapter5")
    assert {name.split("/")[0] for name in first} == {"scores.csv", "manifest.json", "report"}
    assert "report/data/table-5-6.csv" in first
    assert first["report/README.md"].index(b"## Claims") < first["report/README.md"].index(
        b"## Sum"
    )
    assert {Path(name).suffix for name in first} == {".csv", ".json", ".md", ".svg"}
    shown = re.findall(r"\]\((figures/.*)\)", first["report/README.md"].decode())
    assert {f"report/{each}" for each in shown} == {n for n in first if n.endswith(".svg")}
    assert cli("report", reference / "chapter5").exit_code == 0
    again = contents(reference / "chapter5")
    # The summary's score on new rows needs the predictions, which are not published.
    before, after = (each.pop("report/README.md").split(b"## Sum")[0] for each in (first, again))
    assert before == after
    assert first.items() < again.items()


def test_further_seeds_are_read_and_published_unless_they_are_of_another_experiment(
    results, tmp_path
):
    chapter = copied(results, tmp_path, "chapter5")
    config = json.loads((chapter / "manifest.json").read_text())["config"]
    for seed, changes in enumerate([{}, {"ties": "first"}, {"seed": 0}, {}], 1):
        its = copied(results, tmp_path / f"seed-{seed}", "chapter5")
        edit_manifest(its, config=config | {"seed": seed} | changes)
    edit_manifest(its, code={"mcc": "older"})
    with pytest.warns(Notice) as caught:
        compared(chapter)
    notices = " ".join(str(each.message) for each in caught)
    assert notices.count("Its config is not the first seed's") == 2
    assert "Other code made it" in notices
    assert [len(read_chapter(chapter, "chapter5", n).seeds) for n in (None, 1)] == [2, 1]
    publish(tmp_path)
    assert len(read_chapter(tmp_path / "reference" / "chapter5", "chapter5").seeds) == 2


def test_an_incomplete_study_is_left_out(results, tmp_path):
    chapter = copied(results, tmp_path, "chapter5", "chapter5-ablations")
    edit_manifest(tmp_path / "chapter5-ablations", complete=False)
    with pytest.warns(Notice, match="chapter5-ablations is left out"):
        assert "Table 5.6 is left out" in compared(chapter).text()


def test_a_fallback_run_is_not_compared(results, tmp_path):
    fallback = copied(results, tmp_path, "chapter5").rename(tmp_path / "chapter5-builtin")
    edit_manifest(fallback, name="chapter5-builtin")
    assert "not compared with the thesis" in compared(fallback).text()
