"""Every built-in method becomes JSON and plain arrays, and comes back predicting the same.

format2/ holds models as the first release of that format wrote them. Never write one anew. For a
new part or field, add a model to `MODELS`, and run this file to store it.
"""

import copy
import json
import random
import zipfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest

import mcc
from mcc.config.build import build_object
from mcc.config.user_code import UserCode, stored_code
from mcc.data.features import Features
from mcc.estimators.built_in import BuiltInClassifier
from mcc.learners.base import ConstantModel, Query
from mcc.learners.learner import Learner
from mcc.learners.registry import LEARNERS, trainer_of
from mcc.learners.trees.extra import ExtraTreesTrainer
from mcc.model.file import About, Contents
from mcc.model.fitted import TrainedModel
from mcc.predictor.parts import PARTS
from mcc.predictor.stored import StoredPredictor
from mcc.predictor.tempered import Tempered
from mcc.reductions.registry import REDUCTIONS
from mcc.stacking.combiners.registry import COMBINERS

pytestmark = pytest.mark.filterwarnings("ignore::mcc.Notice")


FIXTURES = Path(__file__).parent / "format2"
OWN_CODE = """
import mcc

class Sharp(mcc.Reduction):
    power: int = 2

    def fit(self, training):
        return Decoder(training, training.scores(), self)

class Decoder:
    def __init__(self, *kept):
        self.training, self.scores, self.reduction = kept

    def __call__(self, scores, X):
        p, code = scores.probability + self.scores.probability[0], self.training.code
        return (p @ (code > 0).T + (2 - p) @ (code < 0).T) ** self.reduction.power

class Wrapper(mcc.C45Classifier):
    def fit(self, X, y):
        self.inner_ = mcc.PPCClassifier(mcc.LogisticClassifier()).fit(X, y)
        return super().fit(X, y)

    def predict_proba(self, X):
        return (super().predict_proba(X) + self.inner_.predict_proba(X)) / 2

def couple(r, counts):
    return r.sum(axis=2)

def combine(validation, labels, test):
    return test.max(axis=1)
"""


def table(n_rows, n_columns=3, has_text=False):
    rng, y = np.random.default_rng(n_rows), np.arange(n_rows) % 4
    X = pd.DataFrame(rng.normal(size=(n_rows, n_columns)) + y[:, None]).add_prefix("x").round(3)
    X = X.assign(kind=rng.choice(list("abc"), n_rows))
    X.iloc[::7, 0] = X.iloc[::9, -1] = np.nan
    if has_text:
        words = rng.choice(["red", "old", "wet", "tall", "flat"], (n_rows, 6))
        X["note"] = [
            " ".join([*each, "abcd"[label] * 3]) for each, label in zip(words, y, strict=True)
        ]
        X["day"] = [f"{13 + row % 15}/0{1 + label}/2020" for row, label in enumerate(y)]
        X["share"] = [f"{each:.1f}%" for each in rng.normal(y + 9)]
    return X, np.array(list("wxyz"), object)[y]


def built_in(kind, **params):
    return build_object(kind, params, UserCode(""))


def small(kind):
    settings = trainer_of(kind).settings_model.model_fields
    return built_in(kind, **{"n_estimators": 3} if "n_estimators" in settings else {})


class ExtraTrees(BuiltInClassifier):
    def _learner(self):
        return Learner(trainer=ExtraTreesTrainer)


TREE = mcc.C45Classifier()
MODELS = {
    **{kind: small(kind) for kind in LEARNERS},
    **{
        f"{k}-pairs": mcc.PPCClassifier(small(k)) for k in ("forest", "knn", "logistic", "boosting")
    },
    **{f"linear-{k}": built_in(k, kernel="linear") for k in ("svm", "rlsc", "kernel-svm")},
    **{name: mcc.ReductionClassifier(TREE, name) for name in REDUCTIONS.keys() - {"ecoc"}},
    **{f"stack-{c}": mcc.StackingCClassifier([TREE, built_in("lda")], c) for c in COMBINERS},
    "isotonic": mcc.ReductionClassifier(
        TREE, "ova", reduction_params={"decoding": "loss-weighted"}, calibration="isotonic"
    ),
    "nested": mcc.StackingCClassifier([mcc.PPCClassifier(built_in("lda")), TREE], "average"),
    "extra-trees": ExtraTrees(),
    "text": mcc.LogisticClassifier(),
}


def stored(model, *shape):
    fitted = copy.deepcopy(model).fit(*table(*shape))
    parts = StoredPredictor.of(fitted._predictor)
    assert not parts.pickles
    return fitted, StoredPredictor(json.loads(json.dumps(parts.nodes)), parts.arrays)


def fixture(name):
    return mcc.load_model(FIXTURES / f"{name}.mcc", trust=name == "own-code")


@cache
def pinned():
    """Return some rows, and each stored model's probabilities for them."""
    expected = json.loads((FIXTURES / "expected.json").read_text())
    return pd.read_csv(FIXTURES / "rows.csv"), expected


def damaged(parts, rng):
    """Change one array, or one value in one node."""
    nodes, arrays = copy.deepcopy(parts.nodes), list(parts.arrays)
    if arrays and rng.random() < 0.5:
        old = arrays[place := rng.randrange(len(arrays))]
        new = [old[:-1], old[:0], old[..., :-1], np.concatenate([old, old]), np.zeros_like(old)]
        new += [old[::-1], np.empty((0, 10**9), old.dtype)]
        if old.dtype.kind in "iuf" and old.size:
            new += [old + 1, old - 1, old.copy(), old.copy()]
            extremes = np.finfo if old.dtype.kind == "f" else np.iinfo
            new[-1].flat[rng.randrange(old.size)] = extremes(old.dtype).max
            new[-2].flat[rng.randrange(old.size)] = extremes(old.dtype).min
        arrays[place] = rng.choice(new)
    else:
        holder = rng.choice([node for node in nodes if "array" not in node])
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (old := holder[key]) or not isinstance(old, dict | list) or rng.random() < 0.15:
                break
            holder = old
        new = [0, -1, 10**5, 10**9, None, rng.randrange(len(nodes))]
        holder[key] = rng.choice([old[:-1], old * 2, old[:1] * 2] if isinstance(old, list) else new)
    return StoredPredictor(nodes, arrays)


@pytest.mark.parametrize("name", sorted(MODELS))
def test_it_predicts_the_same_once_stored(name):
    fitted, parts = stored(MODELS[name], 48, 3, name == "text")
    new, _ = table(30, 3, name == "text")
    expected = fitted.predict_proba(new)
    np.testing.assert_allclose(parts.predictor().probabilities(new), expected, atol=1e-7)


@pytest.mark.parametrize("name", sorted(each.stem for each in FIXTURES.glob("*.mcc")))
def test_format_2_predicts_as_it_always_did_and_damage_never_crashes(name):
    (rows, expected), model, rng = pinned(), fixture(name), random.Random(name)
    np.testing.assert_allclose(model.predict_proba(rows), expected[name], atol=1e-6)
    parts, rows = model._contents.stored, rows[model.feature_names_in_]
    for _ in range(0 if parts.pickles else 6):
        changed = damaged(parts, rng)
        with suppress(Exception), np.errstate(all="ignore"):
            changed.predictor().probabilities(rows)


def test_every_part_and_field_is_pinned_by_a_stored_model():
    found = defaultdict(set)
    for path in FIXTURES.glob("*.mcc"):
        with zipfile.ZipFile(path) as archive:
            for node in json.loads(archive.read("parts.json"))["nodes"]:
                found[node.get("part") or node.get("function")] |= set(node.get("fields", ()))
            assert b"mcc." not in b"".join(
                archive.read(n) for n in archive.namelist() if "pickle" in n
            )
    assert PARTS.keys() - found.keys() == set()
    for name, path in PARTS.items():
        if is_dataclass(part := resolve_name(f"mcc.{path}")):
            assert {each.name for each in fields(part)} == found[name], name


def test_nodes_that_double_at_each_level_are_refused():
    parts = fixture("stack-average")._contents.stored
    *nodes, whole = parts.nodes
    place, stack = next((n, each) for n, each in enumerate(nodes) if each.get("part") == "stack")
    for _ in range(60):
        nodes.append(stack | {"fields": stack["fields"] | {"models": [{"node": place}] * 2}})
        place = len(nodes) - 1
    whole["fields"]["model"] = {"node": place}
    with pytest.raises(ValueError, match="do not fit"):
        StoredPredictor([*nodes, whole], parts.arrays).predictor()


def test_a_stack_keeps_no_member_without_weight():
    members = [built_in("lda"), mcc.NeighborsClassifier(40)]
    fitted, parts = stored(mcc.StackingCClassifier(members, "select-best"), 48)
    assert not fitted.weights_[1].any()
    assert not parts.rows_kept


@pytest.mark.parametrize(
    "name", ["lda", "logistic-pairs", "linear-svm", "linear-rlsc", "linear-kernel-svm"]
)
def test_a_linear_models_size_does_not_follow_its_rows(name):
    few, many = (sum(a.size for a in stored(MODELS[name], n, 30)[1].arrays) for n in (40, 200))
    assert many == pytest.approx(few, rel=0.05)


def test_a_cycle_of_tests_is_refused():
    _, parts = stored(TREE, 48)
    (tree,) = (node["fields"] for node in parts.nodes if node.get("part") == "c45")
    parts.arrays[parts.nodes[tree["links"]["node"]]["array"]][:] = 0
    with pytest.raises(ValueError, match="do not fit"):
        parts.predictor()


def test_extra_trees_predict_as_scikit_learn_does():
    from sklearn.ensemble import ExtraTreesClassifier

    rng, y = np.random.default_rng(0), np.arange(200) % 3 * 2
    X = (rng.normal(size=(200, 3)) + y[:, None] / 3).round()
    ours = ExtraTreesTrainer(Features.numeric(X[:150])).fit(y[:150], 5, {}, 7)
    scaled = (X - X[:150].mean(axis=0)) / X[:150].std(axis=0)
    theirs = ExtraTreesClassifier(30, max_features=0.5, random_state=7).fit(scaled[:150], y[:150])
    shares = ours.probabilities(Query(Features.numeric(X)))
    np.testing.assert_allclose(shares[:, ::2], theirs.predict_proba(scaled), atol=1e-12)


def predictors_to_store(code):
    for name, model in MODELS.items():
        yield name, stored(model, 120 if name == "text" else 48, 3, name == "text")[0]._predictor
    X, y = table(48)
    few = mcc.C45Classifier().fit(X, y, sample_weight=y != "x")._predictor
    yield "tempered", replace(few, model=Tempered(few.model, 0.5, 0.1))
    yield "constant", replace(few, model=ConstantModel((0.1, 0.2, 0.3, 0.4)))
    yield "two-classes", mcc.PPCClassifier(built_in("lda")).fit(X, y == "x")._predictor
    members = [mcc.ReductionClassifier(TREE, code.load(f"own.{n}")) for n in ("Sharp", "couple")]
    stack = mcc.StackingCClassifier(
        [*members, code.load("own.Wrapper")()], code.load("own.combine")
    )
    yield "own-code", stack.fit(X, y)._predictor


def add_fixtures():
    if not FIXTURES.exists():
        FIXTURES.mkdir()
        table(8, has_text=True)[0].to_csv(FIXTURES / "rows.csv", index=False)
        (FIXTURES / "expected.json").write_text("{}")
    (rows, expected), modules = pinned(), {"own.py": OWN_CODE.encode()}
    with stored_code(modules, "<model>") as code:
        for name, predictor in predictors_to_store(code):
            if name not in expected:
                parts, made_by = StoredPredictor.of(predictor), {"mcc": mcc.__version__}
                outside = ["own"] * bool(parts.pickles)
                about = About(
                    name, "made up", 48, "accuracy", "y", None, "string", made_by, outside
                )
                contents = Contents(about, parts, modules if outside else {})
                (model := TrainedModel(about, predictor, contents)).save(FIXTURES / f"{name}.mcc")
                expected[name] = model.predict_proba(rows).round(8).tolist()
    lines = (f"{json.dumps(name)}: {json.dumps(each)}" for name, each in sorted(expected.items()))
    (FIXTURES / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    add_fixtures()
