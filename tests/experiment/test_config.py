import json
import random
import re
import subprocess
import sys

import pytest

from mcc.common.errors import InputError
from mcc.common.folders import shipped
from mcc.config.file import ConfigFile, shipped_configs
from mcc.config.schema import schema_text
from mcc.config.yaml_reader import read_yaml
from mcc.experiment.plan import make_plan, study_class

GOOD = """\
name: trial
datasets: [builtin:iris]
splits: {repeats: 2}
learners:
  tree: {kind: c45}
  svm:
    kind: svm
    search: {C: [1e-1, 1]}
reductions:
  - vpc
  - {name: coupled, kind: ht, params: {tolerance: 1e-3}}
metrics: [accuracy]
sweep: {ties: [first, random]}
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("splits:", "split:", 3, "Did you mean 'splits'"),
        ("repeats", "repeets", 3, "Did you mean 'repeats'"),
        ("repeats: 2", "repeats: 0", 3, "greater than or equal to 1"),
        ("repeats: 2", "repeats: true", 3, "valid integer"),
        ("kind: c45", "kind: c4.5", 5, "c45"),
        ("kind: c45", "kind: forrest", 5, "Did you mean 'forest'"),
        ("kind: c45", "kind: c45, params: {confidance: 1}", 5, "Did you mean 'confidence'"),
        ("kind: c45", "kind: c45, params: {confidence: 7}", 5, "between 0 and 1"),
        ("kind: c45", "kind: sklearn.svm.SVCC", 5, "Did you mean 'SVC'"),
        ("kind: c45", "kind: sklearn.svm.SVC, params: {C: -1}", 5, "'C' parameter"),
        ("kind: c45", "kind: sklearn.linear_model.Ridge", 5, "not a scikit-learn classifier"),
        ("kind: c45", "kind: nowhere.Model", 5, "put nowhere.py beside the config"),
        ("    search:", "    serch:", 8, "Did you mean 'search'"),
        ("{C: [1e-1, 1]}", "svm12", 8, "Did you mean 'svm121'"),
        ("{C: [1e-1, 1]}", "{gama: [1]}", 8, "Did you mean 'gamma'"),
        ("- vpc", "- vcp", 10, "Did you mean 'vpc'"),
        ("- vpc", "- ecoc", 10, "matrix"),
        ("- vpc", "- {kind: ecoc, params: {matrix: [[1], [-1]]}}", 10, "3 classes"),
        ("- vpc", "- coupled", 9, "listed twice"),
        ("tolerance", "tolerence", 11, "Did you mean 'tolerance'"),
        ("[accuracy]", "[acuracy]", 12, "Did you mean 'accuracy'"),
        ("[first, random]", "[first, rondom]", 13, "Did you mean 'random'"),
        ("{ties:", "{learners.tre.params.min_leaf:", 13, "required"),
        ("metrics: [accuracy]", "name: again", 12, "duplicate key 'name', first given on line 1"),
        ("builtin:iris", "absent.csv", 2, "absent.csv"),
        ("[builtin:iris]", "\n  - builtin:iris\n  - absent.csv", 4, "absent.csv"),
        ("search: {C: [1e-1, 1]}", "params:\n      C: 1\n      gama: 1", 10, "'gamma'"),
        ("name: trial", "name: ../up", 1, "cannot be a path"),
        ("name: trial", "name: !!python/object/apply:os.getcwd []", 1, "not allowed"),
        ("  tree", "\ttree", 5, "not valid YAML"),
        ("name: trial", "name: &a [*a]", 1, "no finished &a"),
    ],
)
def test_a_mistake_exits_2_with_its_line_and_cure(project, old, new, line, words):
    project.config.write_text(GOOD.replace(old, new, 1), encoding="utf-8")
    result = project.cli("run", project.config, "--out", project.out)
    assert result.exit_code == 2
    assert re.search(rf"config\.yaml, line {line}\b", result.stderr), result.stderr
    assert words in result.stderr
    assert not project.out.exists()


def test_scalars_mean_what_they_say():
    data, _ = read_yaml("{a: 1e-3, no: no, on: 007, t: True, d: 2020-01-02, q: '1', z: ~}", "")
    assert data == {
        "a": 0.001,
        "no": "no",
        "on": "007",
        "t": True,
        "d": "2020-01-02",
        "q": "1",
        "z": None,
    }


def test_an_override_reaches_only_its_own_key(tmp_path):
    path = tmp_path / "c.yaml"
    path.write_text("learners: {a: &a {params: {C: 1}}, b.c: {<<: *a}, d: knn}\nreductions: [ht]")
    overrides = ["learners.b.c.params.C=1e2", "reductions.ht.params.x=[1]", "learners.d.cv=3"]
    assert ConfigFile.read(path, [*overrides, "sweep.splits.repeats=[1]"]).data == {
        "learners": {
            "a": {"params": {"C": 1}},
            "b.c": {"params": {"C": 100}},
            "d": {"kind": "knn", "cv": 3},
        },
        "reductions": [{"kind": "ht", "params": {"x": [1]}}],
        "sweep": {"splits.repeats": [1]},
    }


@pytest.mark.parametrize(
    ("written", "key", "expected"),
    [
        (
            "library: {tree: c45}",
            "library.tree.grid.x",
            {"tree": {"kind": "c45", "grid": {"x": 1}}},
        ),
        ("reductions: ht", "reductions.ht.params.x", [{"kind": "ht", "params": {"x": 1}}]),
        ("metrics: [my.loss]", "metrics.my.loss.x", [{"kind": "my.loss", "x": 1}]),
        ("search_metric: log_loss", "search_metric.x", {"kind": "log_loss", "x": 1}),
        ("datasets: [a.csv, b.csv]", "datasets.b.csv.x", ["a.csv", {"path": "b.csv", "x": 1}]),
    ],
)
def test_an_override_reaches_into_every_short_form(tmp_path, written, key, expected):
    (tmp_path / "c.yaml").write_text(written)
    assert list(ConfigFile.read(tmp_path / "c.yaml", [f"{key}=1"]).data.values()) == [expected]


def test_a_name_is_the_same_however_its_accents_are_typed(project):
    plans = []
    for name in ("Caf\u00e9 trial", "Cafe\u0301 trial"):
        project.cli("datasets", "export", "iris", "--out", project.folder / f"{name}.csv")
        config = project.write(name=name, datasets=[f"{name}.csv"])
        plans.append(project.cli("run", config, "--dry-run").stdout)
    assert plans[0] == plans[1]
    assert "Caf\u00e9 trial" in plans[1]


def test_a_wrong_override_is_blamed_and_not_the_file(project):
    assert "--set splits.repets" in project.run("--set", "splits.repets=1", status=2).stderr


@pytest.mark.parametrize(
    ("text", "variable"),
    [
        ("a: " + "[" * 5000 + "]" * 5000, "MCC_MAX_YAML_DEPTH"),
        (
            "a0: &a0 [1]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "MCC_MAX_YAML_NODES",
        ),
        (
            GOOD.replace("[1e-1, 1]", f"{list(range(1, 200))}, gamma: {list(range(1, 200))}"),
            "MCC_MAX_GRID",
        ),
        (GOOD.replace("repeats: 2", "repeats: 1000000000"), "MCC_MAX_RUNS"),
    ],
    ids=["nesting", "aliases", "grid", "runs"],
)
def test_an_absurd_config_is_refused_with_a_way_to_raise_the_limit(project, text, variable):
    project.config.write_text(text, encoding="utf-8")
    result = project.cli("run", project.config, "--dry-run")
    assert result.exit_code == 2
    assert variable in result.stderr


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")]
)
def test_a_resaved_config_is_the_same_config(tmp_path, encoding, line_end):
    text, path = GOOD.replace("trial", "año"), tmp_path / "c.yaml"
    path.write_bytes(text.replace("\n", line_end).encode(encoding))
    assert ConfigFile.read(path).data == read_yaml(text, "")[0]


def test_no_break_spaces_from_a_web_page_are_spaces():
    pasted = GOOD.replace(": ", ":\xa0").replace("\n  ", "\n\xa0\xa0")
    assert read_yaml(pasted, "") == read_yaml(GOOD, "")


@pytest.mark.filterwarnings("ignore::mcc.Notice")
def test_a_garbled_config_ends_in_a_plan_or_a_clear_error(tmp_path):
    rng, path, n_planned = random.Random(0), tmp_path / "c.yaml", 0
    junk = [
        "null",
        "[]",
        "{}",
        "-1",
        "0",
        "1.5",
        "''",
        "true",
        "[[1]]",
        "{kind: 1}",
        "{kind: svm}",
        ".inf",
        "a.b",
    ]
    junk += ["*x", "&x", "?", "\x00", "é", ":", "- ", "\n", "<<", '"\\U99999999"', "1" * 400]
    tokens = re.findall(r"[\w.:-]*[\w]|\{[^{}]*\}|\[[^\[\]]*\]|.|\n", GOOD)
    for _ in range(600):
        garbled = list(tokens)
        for _ in range(rng.choice([1, 1, 2])):
            words = [
                at for at, token in enumerate(garbled) if token.strip(" :\n") or rng.random() < 0.1
            ]
            garbled[rng.choice(words)] = rng.choice(junk + tokens[::3])
        path.write_text("".join(garbled), encoding="utf-8")
        try:
            n_planned += bool(make_plan(ConfigFile.read(path)).entries)
        except InputError as error:
            assert "c.yaml" in str(error)
    assert n_planned > 5


@pytest.mark.parametrize("name", shipped_configs())
def test_every_shipped_config_is_valid(name):
    source = ConfigFile.read(name)
    model = study_class(source)[1].config_model
    config = source.validate(model)
    assert all(variant.validate(model) for _, variant in source.variants(config.sweep))
    assert config.name == name.replace("/", "-")


def test_the_shipped_schema_is_current():
    """If this fails, run `make schema`."""
    schema = json.loads((shipped("configs") / "schema.json").read_text(encoding="utf-8"))
    assert schema == json.loads(schema_text())


def test_help_loads_no_heavy_library():
    program = (
        "import sys; from mcc.cli import main; main(['--help'], standalone_mode=False); "
        "print({'numpy', 'pandas', 'numba', 'sklearn', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).endswith("set()\n")


def test_list_names_everything(cli):
    text = cli("list").stdout
    for name in (
        "c45",
        "kde-global",
        "Friedman 1996",
        "full-joint",
        "sg-ridge",
        "macro_f1",
        "chapter5",
    ):
        assert name in text
