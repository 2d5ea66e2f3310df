"""`mcc init` and `mcc datasets`."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from mcc import load_dataset
from mcc.config.file import ConfigFile
from mcc.data.collect import collect
from mcc.data.spec import DatasetEntry
from mcc.experiment.plan import make_plan
from mcc.scaffold import sizing


@pytest.fixture
def plants():
    rng = np.random.default_rng(0)
    species = np.arange(90) % 3
    sizes = rng.normal(species[:, None], 1, (90, 2)).round(2)
    table = pd.DataFrame(sizes, columns=["height", "girth"])
    return table.assign(species=np.array(["oak", "elm", "ash"])[species])


@pytest.fixture
def init(cli, write):
    """Save a table, run `mcc init` on it, and return the config and the notices."""

    def run(table, *options):
        write("plants.csv", table.to_csv(index=False))
        result = cli("init", "plants.csv", *options)
        assert result.exit_code == 0, result.stderr
        return yaml.safe_load(Path("mcc.yaml").read_text(encoding="utf-8")), result.stderr

    return run


def test_a_clean_file_gets_a_config_and_no_warning(init, plants):
    config, said = init(plants)
    assert config["datasets"] == [{"path": "plants.csv", "target": "species"}]
    assert config["metrics"][0] == "accuracy"
    assert "took 'species' for the target" in said and "Notice" not in said


def test_identifiers_and_leaks_are_dropped_and_patients_grouped(init, plants):
    suspects = {
        "n": np.random.default_rng(1).permutation(90),
        "tag": [f"t{n}" for n in range(90)],
        "plant_id": np.arange(90) * 37,
        "code": np.arange(90) % 3,
        "patient": np.arange(90) // 5,
    }
    config, said = init(plants.assign(**suspects), "--target", "species")
    assert config["datasets"][0]["drop"] == ["n", "tag", "plant_id", "code"]
    assert config["datasets"][0]["group"] == "patient"
    assert "'tag' looks like an identifier" in said and "'code' gives the class away" in said


def test_a_measurement_that_separates_the_classes_is_dropped(init, plants):
    config, said = init(plants.assign(girth=plants["girth"] / 100 + np.arange(90) % 3))
    assert config["datasets"][0]["drop"] == ["girth"] and "delete the line `- girth`" in said


def test_dates_and_free_text_stay_and_later_rows_are_tested(init, plants):
    table = pd.concat([plants] * 3, ignore_index=True)
    days = pd.date_range("2020-01-01", periods=270).strftime("%d/%m/%Y")
    notes = [f"found by the gate, {n} steps from the wall" for n in range(270)]
    species = np.array(["ash", "elm", "oak"])[np.arange(270) // 20 % 3]
    config, said = init(table.assign(seen=days, note=notes, species=species), "--target=species")
    assert config["datasets"] == [{"path": "plants.csv", "target": "species", "time": "seen"}]
    assert "delete the line `time: seen`" in said


def test_imbalance_puts_balanced_accuracy_first(init, plants):
    config, said = init(plants[(plants["species"] == "oak") | (plants.index < 15)])
    assert config["metrics"][0] == "balanced_accuracy" and "imbalanced" in said
    assert config["class_weight"] == "balanced"


def test_a_continuous_target_is_binned(init, plants):
    config, said = init(plants[["species", "height", "girth"]])
    assert config["datasets"][0]["prepare"] == {"bins": 4}
    assert "'girth' looks continuous" in said and "such as 'species'" in said


@pytest.mark.parametrize("names", [["label", "age"], ["kind", "comment"]])
def test_the_last_column_is_not_always_the_target(init, plants, names):
    last = np.arange(90) % 7 if names[1] == "age" else [f"note {n}" for n in range(90)]
    table = plants.rename(columns={"species": names[0]}).assign(**{names[1]: last})
    assert init(table)[0]["datasets"][0]["target"] == names[0]


@pytest.mark.parametrize("name", ["no", "1e3", "a: b #c", "größe", "007", 'say "x"'])
def test_awkward_names_stay_text_and_paths_follow_the_config(cli, write, plants, name):
    write("my data/ü [1].csv", plants.rename(columns={"species": name}).to_csv(index=False))
    assert cli("init", "my data", "--out", "configs/a.yaml").exit_code == 0
    [entry] = yaml.safe_load(Path("configs/a.yaml").read_text(encoding="utf-8"))["datasets"]
    assert entry == {"path": "../my data/ü [1].csv", "target": name}
    found = collect([DatasetEntry(**entry)], Path("configs"), None, strict=True)
    assert found.datasets[0][0].y.name == name


def test_train_and_test_files_are_paired_and_broken_ones_left_out(cli, write, plants):
    write("d/p_train.csv", plants[:60].to_csv(index=False))
    write("d/p_test.csv", plants[60:].to_csv(index=False))
    write("d/empty.csv", "")
    result = cli("init", "d")
    expected = {"path": "d/p_train.csv", "target": "species", "test": "d/p_test.csv"}
    assert yaml.safe_load(result.stdout)["datasets"] == [expected]
    assert "d/empty.csv is empty" in result.stderr
    assert cli("init", "d/empty.csv", "--force").exit_code == 2


@pytest.mark.parametrize(
    ("last", "flaw"),
    [
        (["seen", "lost", *[None] * 7] * 10, "mostly empty"),
        ([f"found by the gate on day {n % 30}" for n in range(90)], "free text"),
        ([f"note {n}" if n % 3 else None for n in range(90)], "free text"),
    ],
)
def test_a_column_of_remarks_is_not_the_target(init, cli, write, plants, last, flaw):
    config, said = init(plants.assign(remark=last))
    assert config["datasets"][0]["target"] == "species" and f"'remark', is {flaw}" in said
    write("bare.csv", plants.assign(species=last).to_csv(index=False))
    assert "Name them with --target" in cli("init", "bare.csv", "--force").stderr


@pytest.mark.parametrize(("index", "target"), [("first", "a"), ("2", "b"), ("none specific", "c")])
def test_init_takes_the_class_that_an_arff_comment_states(cli, write, index, target):
    declared = "".join(f"@attribute {name} {{0,1}}\n" for name in "abc")
    rows = "".join(f"{n % 2},{n // 2 % 2},{n // 4 % 2}\n" for n in range(24))
    write("a.arff", f"% CLASSINDEX: {index}\n@relation r\n{declared}@data\n{rows}")
    assert yaml.safe_load(cli("init", "a.arff").stdout)["datasets"][0]["target"] == target
    assert ("CLASSINDEX" in cli("datasets", "show", "a.arff").stderr) == (target != "c")


@pytest.mark.parametrize(("label", "warns"), [("NA", True), ("null", True), ("none", False)])
def test_a_class_that_may_mean_missing_gets_a_warning(init, plants, label, warns):
    _, said = init(plants.replace("oak", label))
    assert (f"'{label}' counts as a class, of 30 rows" in said) == warns


@pytest.mark.parametrize(
    "targets", [["d/a.csv=species", "b=kind"], ["species", "b.csv=kind"], ["species", "kind"]]
)
def test_each_file_can_have_its_own_target(cli, write, plants, targets):
    table = plants.assign(plot=np.arange(90) % 2)
    write("d/a.csv", table.to_csv(index=False))
    write("d/b.csv", table.rename(columns={"species": "kind"}).to_csv(index=False))
    result = cli("init", "d", "--drop=a.csv=girth", *(f"--target={each}" for each in targets))
    assert yaml.safe_load(result.stdout)["datasets"] == [
        {"path": "d/a.csv", "target": "species", "drop": ["girth"]},
        {"path": "d/b.csv", "target": "kind"},
    ]


def test_keel_s_fold_files_are_the_repeats_of_one_set(cli, write, plants):
    write("d/moss.dat", plants.to_csv(index=False))
    for name, n_folds in ("ferns", 10), ("moss", 2), ("moss", 3):
        for fold in range(n_folds):
            is_test = plants.index // 3 % n_folds == fold
            for part, rows in ("tra", plants[~is_test]), ("tst", plants[is_test]):
                write(f"d/{name}-{n_folds}-{fold + 1}{part}.dat", rows.to_csv(index=False))
    result = cli("init", "d")
    entries = [DatasetEntry(**each) for each in yaml.safe_load(result.stdout)["datasets"]]
    assert [pair.test for pair in entries[0].pairs] == [
        f"d/ferns-10-{fold}tst.dat" for fold in range(1, 11)
    ]
    found = collect(entries, Path(), None, strict=True).datasets
    assert [(each.name, each.given.shape) for each, _ in found] == [
        ("ferns", (90, 10)),
        ("moss", (90, 2)),
    ]
    assert "7 such files" in result.stderr


def test_a_small_table_gets_the_whole_study(init, plants):
    config, said = init(plants)
    assert list(config["learners"]) == ["tree", "knn", "forest", "boosting", "svm", "auto"]
    assert config["learners"]["svm"] == {
        "kind": "svm",
        "calibration": "as-needed",
    }
    assert config["splits"]["repeats"] == 10 and "To save time" not in said


def test_many_classes_get_linear_learners_and_a_study_cut_to_minutes(cli):
    labels = np.arange(3600) % 120
    np.savez("a.npz", X=np.random.default_rng(0).normal(size=(3600, 256)), y=labels)
    result = cli("init", "a.npz")
    config = yaml.safe_load(result.stdout)
    assert {"logistic", "linear-svm"} < set(config["learners"])
    assert "ppc" not in config["learners"]["forest"]["reductions"]
    assert "prepare" not in config["datasets"][0]
    assert re.search("leaves out ppc for .*forest", result.stderr)
    plan = make_plan(ConfigFile.read("mcc.yaml"))
    assert 30 < sum(each.run.cost for each in plan.entries) <= 540


def test_where_all_rows_would_take_long_the_best_on_a_sample_get_them(init, plants, monkeypatch):
    monkeypatch.setattr(sizing, "_CPU_SECONDS", 1e-6)
    monkeypatch.setattr(sizing, "_TRIAL_ROWS", (60,))
    config, said = init(plants)
    assert sum(len(each["reductions"]) for each in config["learners"].values()) == 3
    assert "prepare" not in config["datasets"][0] and "did best on 60" in said


def test_init_never_overwrites_unasked(cli, write):
    config = write("mcc.yaml", "mine")
    result = cli("init", "builtin:iris")
    assert (result.exit_code, config.read_text()) == (2, "mine") and "--force" in result.stderr
    assert cli("init", "builtin:iris", "--force").exit_code == 0
    assert yaml.safe_load(config.read_text())["name"] == "iris"


def test_the_config_for_a_messy_file_passes_a_dry_run(cli, init, plants):
    messy = plants.assign(id=range(90), patient=np.arange(90) // 5, label=np.arange(90) % 9 // 4)
    init(messy.drop(columns="species"))
    result = cli("run", "mcc.yaml", "--dry-run")
    assert result.exit_code == 0 and "plants" in result.stdout, result.stderr


def test_list_and_show(cli):
    listed = cli("datasets", "list").stdout
    assert "builtin:led" in listed and "thesis:vowel" in listed and "non-commercial" in listed
    shown = [line.split() for line in cli("datasets", "show", "iris").stdout.splitlines()]
    assert ["rows", "150"] in shown and ["setosa", "50"] in shown
    assert "builtin:waveform or thesis:waveform" in cli("datasets", "show", "waveform").stderr


@pytest.mark.parametrize("name", ["wine.csv", "wine.arff"])
def test_an_export_reads_back_the_same(cli, name):
    assert cli("datasets", "export", "wine", "--out", name).exit_code == 0
    (X, y), (original_X, original_y) = load_dataset(name), load_dataset("builtin:wine")
    pd.testing.assert_frame_equal(X, original_X)
    assert list(y) == list(original_y)
    printed = cli("datasets", "export", "wine", "--format", Path(name).suffix[1:]).stdout
    assert printed == Path(name).read_text()
