"""Where balanced accuracy picks the winner, training is balanced."""

import pytest
import yaml

import mcc

OWN = {"kind": "sklearn.svm.SVC", "params": {"class_weight": "balanced"}}


@pytest.mark.parametrize(
    ("learner", "keys", "is_balanced"),
    [
        ("forest", {}, True),
        ("sklearn.svm.SVC", {}, True),
        ("forest", {"metrics": ["accuracy", "balanced_accuracy"]}, False),
        ("forest", {"class_weight": None}, False),
        ("sklearn.neighbors.KNeighborsClassifier", {}, False),
        (OWN, {}, False),
    ],
)
def test_the_first_metric_decides_unless_the_config_does(tmp_path, learner, keys, is_balanced):
    config = {"name": "a", "datasets": ["builtin:iris"], "metrics": ["balanced_accuracy"]}
    config |= {"learners": {"it": learner}, "reductions": ["wlw"], **keys}
    (tmp_path / "a.yaml").write_text(yaml.safe_dump(config))
    assert mcc.from_config(tmp_path / "a.yaml", "it", "wlw")[-1].balanced is is_balanced
