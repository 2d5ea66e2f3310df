"""`mcc init` and `mcc datasets`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from mcc import load_dataset
from mcc.data.collect import collect
from mcc.data.spec import DatasetEntry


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


def test_a_measurement_that_separates_the_classes_is_kept_with_a_warning(init, plants):
    config, said = init(plants.assign(girth=plants["girth"] / 100 + np.arange(90) % 3))
    assert "drop" not in config["datasets"][0] and "'girth' alone separates" in said


def test_imbalance_puts_balanced_accuracy_first(init, plants):
    config, said = init(plants[(plants["species"] == "oak") | (plants.index < 15)])
    assert config["metrics"][0] == "balanced_accuracy" and "imbalanced" in said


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
