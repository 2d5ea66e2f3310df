"""A stored result belongs to the code that computed it, mcc's and the user's."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import mcc
from mcc.config import code_keys
from mcc.config.user_code import UserCode
from mcc.experiment.workers import cluster, process
from mcc.experiment.workers.job import Job
from mcc.results.folder import read_manifest, stored_runs

TABLES = ("scores.csv", "manifest.json", "index.json")
MINE = {"reductions": ["vpc", {"name": "mine", "kind": "rule.couple"}]}
RULE = "def couple(r, counts):\n    return r.sum(axis={})\n"


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def tables(folder):
    return [(folder / name).read_bytes() for name in TABLES]


@pytest.fixture
def package(tmp_path):
    """A copy of mcc, to edit."""
    return shutil.copytree(Path(mcc.__file__).parent, tmp_path / "copy" / "mcc")


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder on Python's path, away from the config."""
    (tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "site")
    yield tmp_path / "site"
    for name in [each for each in sys.modules if each.startswith("own_")]:
        del sys.modules[name]


def test_only_code_that_can_change_a_result_is_in_mccs_key(package, monkeypatch):
    original = code_keys.source_key()
    monkeypatch.setattr(code_keys, "__file__", str(package / "config" / "code_keys.py"))
    key_of_copy = code_keys.source_key.__wrapped__
    for folder in ("report", "stats", "thesis", "cli", "scaffold"):
        write(package / folder / "__init__.py", "# edited")
    write(package / "learners" / ".ipynb_checkpoints" / "knn-checkpoint.py", "")
    start = package / "__init__.py"
    start.write_bytes(start.read_bytes().replace(mcc.__version__.encode(), b"99.0"))
    for file in package.rglob("*.py"):
        file.write_bytes(b"".join(line + b"\r\n" for line in file.read_bytes().splitlines()))
    keys = [key_of_copy()]
    assert keys == [original]
    for name in ("learners/svm/__init__.py", "data/split.py", "metrics.py", "new/new.py"):
        write(package / name, "# edited")
        keys.append(key_of_copy())
    assert len(set(keys)) == 5


def test_inverting_a_built_in_decoder_changes_its_scores(project, package):
    keys = {"reductions": ["nd"], "splits": {"repeats": 1}}
    keys["learners"] = {"nb": "sklearn.naive_bayes.GaussianNB"}
    project.run(**keys)
    assert project.scores["accuracy"].item() > 0.8
    # Whatever the decoder computes, it now sees every pair's probability the wrong way round.
    file = next(f for f in package.rglob("*.py") if b"class NonDominance(" in f.read_bytes())
    inverted = (
        "\n_couple = NonDominance.couple\n"
        "NonDominance.couple = lambda self, r, counts: _couple(self, r.swapaxes(1, 2), counts)\n"
    )
    file.write_bytes(file.read_bytes() + inverted.encode())
    command = [sys.executable, "-m", "mcc", "run", project.config, "--out", project.out]
    done = subprocess.run(command, cwd=package.parent, capture_output=True, text=True, check=True)
    assert "results of other code: mcc changed" in done.stderr.splitlines()[0]
    assert "1 runs computed and 0 reused" in done.stderr
    assert project.scores["accuracy"].item() < 0.3


@pytest.mark.parametrize("kind", ["own_rules.couple", "beside.couple"])
def test_every_module_that_a_users_package_reaches_is_in_the_key(tmp_path, site, kind):
    write(tmp_path / "beside.py", "from own_rules import couple\n")
    write(site / "own_rules" / "__init__.py", "from .deep.rule import couple\n")
    write(site / "own_rules" / "deep" / "rule.py", "def couple(r, counts):\n    import own_tools\n")
    write(site / "own_tools.py", "import numpy\n")
    write(site / "own_unrelated.py", "")
    stamps = [UserCode(str(tmp_path)).stamp(kind)]
    for name in ("own_unrelated.py", "own_rules/deep/rule.py", "own_tools.py"):
        write(site / name, (site / name).read_text() + "# edited\n")
        stamps.append(UserCode(str(tmp_path)).stamp(kind))
    assert stamps[0] == stamps[1]
    assert len(set(stamps)) == 3


READER = """
from pathlib import Path
from sklearn.naive_bayes import GaussianNB

class Picky(GaussianNB):
    def fit(self, X, y):
        here = Path(__file__).parent
        with open(here / "fits.log", "a") as log:
            log.write("fit")
        self.at_ = [int(each.read_text()) for each in sorted((here / "columns").glob("*.txt"))]
        return super().fit(X[:, self.at_], y)

    def predict_proba(self, X):
        return super().predict_proba(X[:, self.at_])
"""


@pytest.mark.parametrize("kind", ["reductions", "stacking"])
def test_files_that_the_code_reads_are_in_the_key_and_no_others(project, kind):
    def run(name, text):
        write(project.folder / name, text)
        said = project.cli("run", project.config, "--out", project.out).stderr
        scores = project.scores[project.scores["learner"] != "tree"]
        return re.search(r"(\d+) runs computed", said)[1], scores["accuracy"].mean() > 0.85

    keys = "learners: {tree: c45, mine: reader.Picky}\nreductions: multi"
    if kind == "stacking":
        keys = "kind: stacking\nlibrary: {mine: reader.Picky}\ncombiners: average"
    write(
        project.config, f"name: a\ndatasets: builtin:iris\nsplits: {{repeats: 1, folds: 2}}\n{keys}"
    )
    write(project.folder / "reader.py", READER)
    assert not run("columns/a.txt", "1")[1]
    assert run("notes.txt", "unrelated") == ("0", False)
    assert run("columns/a.txt", "3") == ("2", True)
    assert run("columns/a.txt", "1") == ("0", False)
    assert run("columns/b.txt", "3") == ("2", True)


def test_a_file_that_compiled_code_reads_is_in_the_key(project):
    def run(axis):
        with closing(sqlite3.connect(project.folder / "axis.db")) as database:
            database.execute(f"pragma user_version = {axis}")
        project.run(**MINE)
        return project.scores.query("reduction == 'mine'")["accuracy"].mean()

    database = "sqlite3.connect(Path(__file__).with_name('axis.db'))"
    axis = f"{database}.execute('pragma user_version').fetchone()[0]"
    source = "import sqlite3\nfrom pathlib import Path\n" + RULE.format(axis)
    write(project.folder / "rule.py", source)
    assert run(2) > 0.8 > 0.2 > run(1)


def test_a_new_version_of_a_library_is_computed_again(project, site, monkeypatch):
    def run(version):
        write(site / "own_lib-1.dist-info/METADATA", f"Name: own-lib\nVersion: {version}\n")
        code_keys._releases_in.cache_clear()
        return project.run(**MINE).stderr

    write(site / "own_lib.py", "")
    write(site / "own_lib-1.dist-info/RECORD", "own_lib.py,,\n")
    write(project.folder / "rule.py", RULE.format(2) + "__import__('own_lib')\n")
    run(1)
    assert "0 runs computed" in run(1)
    assert re.search("own-lib changed.*2 runs computed", run(2), re.DOTALL)
    project.run()
    monkeypatch.setattr("mcc.experiment.runner.compiling_jobs", lambda _: [])
    monkeypatch.setitem(code_keys.versions(), "numpy", "99")
    assert re.search("numpy changed.*2 runs computed", project.run().stderr, re.DOTALL)


def test_code_that_a_setting_names_is_found_and_is_in_the_key(project):
    params = {"estimator": {"kind": "c45"}, "reduction": "named.couple"}
    keys = {"learners": {"own": {"kind": "mcc.ReductionClassifier", "params": params}}}
    for axis, is_right in [(2, True), (1, False)]:
        write(project.folder / "named.py", RULE.format(axis))
        project.run(**keys, reductions=["multi"])
        assert (project.scores["accuracy"].mean() > 0.5) == is_right


def test_a_large_library_is_keyed_without_reading_its_modules(tmp_path, monkeypatch):
    code = UserCode(str(tmp_path))
    monkeypatch.delattr(Path, "read_bytes")
    code.stamp("sklearn.naive_bayes.GaussianNB")
    assert list(code.packages) == ["sklearn"]


def test_a_worker_with_other_code_is_refused_until_it_has_the_same(tmp_path, site, monkeypatch):
    def reply(code):
        job = Job("", 1, lambda: slice, print, print)
        return cluster._run_remotely(process.request_for(job, 1, code), None, str(code.packages))

    def stamped():
        code = UserCode(str(tmp_path))
        code.stamp("own_rule.couple")
        return code

    monkeypatch.setattr(cluster, "_THIS_THREAD", type(cluster._THIS_THREAD)())
    write(site / "own_rule.py", RULE.format(2))
    before = stamped()
    write(site / "own_rule.py", RULE.format(1))
    try:
        with monkeypatch.context() as patch:
            patch.setattr(process, "mcc_key", lambda: "other")
            assert "A worker has other code of own_rule, mcc" in reply(before).failure
        write(site / "own_rule.py", RULE.format(-1))
        assert reply(stamped()).failure is None
    finally:
        cluster._THIS_THREAD.worker.close()


@pytest.mark.parametrize(("stop", "status"), [("KeyboardInterrupt", 130), ("RuntimeError", 1)])
def test_old_tables_stay_until_the_new_ones_are_complete(project, stop, status):
    write(project.folder / "rule.py", RULE.format(2))
    project.run(**MINE)
    old = tables(project.out)
    write(
        project.folder / "rule.py",
        "import os\ndef couple(r, counts):\n"
        f"    if len(r) > 20 and os.path.exists(__file__ + '.stop'): raise {stop}\n"
        "    return r.sum(axis=1)\n",
    )
    write(project.folder / "rule.py.stop", "")
    for flags, expected in [(["--dry-run"], 0), ([], status), ([], status)]:
        said = project.run(*flags, status=expected, **MINE).stderr
        assert "other code: rule.couple changed" in said.splitlines()[0]
        assert tables(project.out) == old
    assert [len(run.methods) for run in stored_runs(project.out)] == [2, 2]
    assert not read_manifest(project.out / "unfinished")["complete"]
    (project.folder / "rule.py.stop").unlink()
    project.run(**MINE)
    assert project.scores.groupby("reduction")["accuracy"].mean()["mine"] < 0.3
    assert not (project.out / "unfinished").exists()
    assert "other code" not in project.run(**MINE).stderr


def test_parts_pool_only_if_the_same_code_made_them(project):
    def part(name, axis, dataset):
        write(project.folder / "rule.py", RULE.format(axis))
        project.out = project.folder / name
        project.run(datasets=[f"builtin:{dataset}"], **MINE)
        return project.out

    def as_of_1_0(folder):
        manifest = read_manifest(folder)
        del manifest["code"], manifest["methods"]
        write(folder / "manifest.json", json.dumps(manifest))

    first, same, edited = part("a", 2, "iris"), part("b", 2, "wine"), part("c", 1, "wine")
    assert project.cli("stats", first, same).exit_code == 0
    assert "differ in the code of rule.couple" in project.cli("stats", first, edited).stderr
    as_of_1_0(first)
    assert "differ in the code of mcc" in project.cli("stats", first, same).stderr
    as_of_1_0(same)
    assert project.cli("stats", first, same).exit_code == 0


def test_a_borrowed_library_runs_the_code_beside_its_own_config(tmp_path, project):
    start = "kind: stacking\ndatasets: [builtin:iris]\nsplits: {repeats: 1}\ncombiners: [average]\n"
    write(tmp_path / "a/lent.py", "from sklearn.naive_bayes import GaussianNB as M\n")
    write(tmp_path / "b/lent.py", "from sklearn.dummy import DummyClassifier as M\n")
    write(tmp_path / "a/a.yaml", f"name: a\n{start}library: {{m: {{kind: lent.M}}}}\n")
    write(tmp_path / "b/b.yaml", f"name: b\n{start}library_from: ../a/a.yaml\n")
    assert project.cli("run", tmp_path / "b/b.yaml", "--out", project.out).exit_code == 0
    assert project.scores["accuracy"].min() > 0.8
    clash = project.cli("run", tmp_path / "b/b.yaml", "--dry-run", "--set", "combiners=[lent.f]")
    assert "are both the module lent. Rename one" in clash.stderr
