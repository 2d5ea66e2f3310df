"""Results folders that released versions wrote open whole. Never write these fixtures again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize(("name", "n_scores"), [("format1", 16), ("format1-stacking", 12)])
def test_a_folder_of_format_1_opens_whole(cli, tmp_path, name, n_scores):
    folder = shutil.copytree(Path(__file__).parent / name, tmp_path / name)
    scores = pd.read_csv(folder / "scores.csv")
    assert len(scores) == n_scores
    manifest = json.loads((folder / "manifest.json").read_bytes())
    stats = cli("stats", folder, "--metric", "accuracy", "--format", "json")
    assert stats.exit_code == 0
    for comparison in json.loads(stats.stdout)["comparisons"]:
        assert len(comparison["mean_ranks"]) == scores["reduction"].nunique()
    report = cli("report", folder, "--metric", "accuracy")
    assert report.exit_code == 0
    assert "damaged" not in report.stderr
    assert (folder / "report" / "index.html").is_file()
    # The report takes these numbers from the stored predictions, not from scores.csv.
    bins = pd.read_csv(folder / "report" / "data" / "reliability.csv")
    n_test = {each["name"]: each["test"] for each in manifest["datasets"]}
    n_rows = scores["dataset"].map(n_test)
    assert bins["rows"].sum() == pytest.approx(n_rows.sum(), abs=len(scores))
    share_right = np.average(bins["accuracy"], weights=bins["rows"])
    assert share_right == pytest.approx(np.average(scores["accuracy"], weights=n_rows), abs=1e-3)
