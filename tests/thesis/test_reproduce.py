"""`mcc reproduce`, with small configs in place of the shipped ones."""

import pytest
import yaml

from mcc.experiment.workers import local
from mcc.experiment.workers.process import Worker
from mcc.results.folder import read_manifest, stored_runs

SMALL = {
    "datasets": ["thesis:vowel"],
    "fallback": ["builtin:iris"],
    "learners": {"knn": "knn"},
    "reductions": ["multi"],
    "metrics": ["accuracy"],
}
QUICKLY = ["--jobs", 1, "--set", "splits.repeats=1"]


@pytest.fixture
def configs(tmp_path, monkeypatch):
    paths = {name: tmp_path / f"{name}.yaml" for name in ("chapter5", "chapter5-classes", "kde")}
    for name, path in paths.items():
        path.write_text(yaml.safe_dump(SMALL | {"name": name}))
    monkeypatch.setattr("mcc.config.file.shipped_configs", lambda: paths)
    monkeypatch.setenv("MCC_OFFLINE", "1")
    monkeypatch.setenv("MCC_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("MCC_DATA", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def workers(monkeypatch):
    started = []
    monkeypatch.setattr(local, "Worker", lambda: started.append(Worker()) or started[-1])
    return started


def test_a_chapter_runs_its_studies_and_reports_on_the_folder_it_wrote(
    configs, cli, tmp_path, workers
):
    done, results = cli("reproduce", "chapter5", *QUICKLY), tmp_path / "results"
    assert done.exit_code == 0, done.stderr
    names = sorted(folder.name for folder in results.iterdir())
    assert names == ["chapter5-builtin", "chapter5-classes-builtin"]
    assert done.stderr.count("1 runs computed") == 2
    assert [worker._closed for worker in workers] == [True]  # One served both studies.
    assert done.stdout.count("chapter5-builtin ran on built-in data") == 2
    assert (results / "chapter5-builtin" / "report" / "index.html").is_file()


def test_kde_prints_its_statistics(configs, cli, tmp_path):
    done = cli("reproduce", "kde", "--out", "mine", *QUICKLY)
    assert cli("stats", tmp_path / "mine" / "kde").stdout in done.stdout
    assert "is the only method" in done.stdout


def test_each_further_seed_has_a_folder_and_other_splits(configs, cli, tmp_path):
    done = cli("reproduce", "chapter5", "--out", "mine", "--seeds", 3, *QUICKLY)
    assert done.exit_code == 0, done.stderr
    splits = set()
    for seed, place in enumerate(["mine", "mine/seed-1", "mine/seed-2"]):
        assert read_manifest(tmp_path / place / "chapter5-classes")["config"]["seed"] == seed
        (run,) = stored_runs(tmp_path / place / "chapter5")
        splits.add(run.record.rows.tobytes())
    assert len(splits) == 3


def test_a_dry_run_writes_nothing(configs, cli, tmp_path):
    done = cli("reproduce", "chapter5", "--dry-run")
    assert done.exit_code == 0
    assert "chapter5-classes" in done.stdout
    assert not (tmp_path / "results").exists()


def test_bad_input_exits_2_with_the_cause(configs, cli):
    for arguments, cause in [
        (["chapter6"], "chapter5"),
        (["kde", "--set", "sed=1"], "'seed'"),
        (["kde", "--seeds", 0], "--seeds"),
        (["kde", "--seeds", 2, "--set", "seed=7"], "Leave out either"),
    ]:
        done = cli("reproduce", *arguments)
        assert done.exit_code == 2
        assert cause in done.stderr
