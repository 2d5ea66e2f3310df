"""Opening a model of format 1, by fitting it again from its recipe and rows.

Its pickle is never read.
"""

import json
import re
from contextlib import nullcontext
from contextvars import copy_context

import numpy as np
import pandas as pd

from mcc.common import limits
from mcc.common.errors import notice
from mcc.common.threads import using_threads
from mcc.config.migration import migrated
from mcc.config.user_code import UserCode, stored_code
from mcc.config.yaml_reader import read_yaml
from mcc.data.dataset import Dataset
from mcc.data.formats.files import refusing_damage
from mcc.data.formats.numerals import NumberFormat
from mcc.data.formats.stored import table_from
from mcc.data.notation import Notation
from mcc.estimators.base import AS_VERSION_1
from mcc.model.choice import Choice
from mcc.model.file import ABOUT, code_in
from mcc.model.fitted import TrainedModel
from mcc.model.outside_code import NO_FOLDER, require_trust
from mcc.model.packing import OwnFiles, about_of, packed
from mcc.model.recipe import Recipe
from mcc.predictor.predictor import Predictor


def _notation(X: pd.DataFrame, y: pd.Series) -> Notation:
    """Format 1 has no record of how numbers were written, and only its names show a header."""
    numbers = dict.fromkeys([*X, str(y.name)], NumberFormat(unit=None))
    places = [re.fullmatch(r"column(\d+)", name) for name in numbers]
    unnamed = []
    if all(places[:-1]):
        known = [int(each[1]) for each in places if each]
        limits.COLUMNS.check(max(known), "The model")
        unnamed = [f"column{n}" for n in range(min(1, *known), max(known) + 1)]
        unnamed += [] if places[-1] else [str(y.name)]
    return Notation(numbers=numbers, target=str(y.name), unnamed=unnamed)


def _fit_as_version_1(recipe: Recipe, dataset: Dataset, code: UserCode) -> Predictor:
    # Like this setting, version 1 kept the declared categories that no row has.
    settings = recipe.config.prepare.model_copy(update={"impute": "before-split"})
    AS_VERSION_1.set(True)  # For mcc's classifiers within a learner. Other threads would miss it.
    with using_threads(1) if recipe.dotted_paths else nullcontext():
        return recipe.fit(dataset, settings, code)[0]


def fitted_again(members: dict[str, bytes], where: str, trust: bool) -> TrainedModel:
    with refusing_damage(where):
        then, rows = json.loads(members[ABOUT]), table_from(members["rows.npz"])
        config, _ = read_yaml(members["config.yaml"].decode(), where)
        recipe = Recipe.of(Choice(**then["choice"]), migrated(config, "1.1"))
        groups = None if then["groups"] is None else np.array(then["groups"], dtype=np.int64)
        X, y = rows.iloc[:, :-1], rows.iloc[:, -1]
        name, notation = recipe.choice.dataset, _notation(X, y)
        dataset = Dataset(name, where, X, y, groups, notation=notation, cuts=then["cuts"])
        if dataset.labels.min() < 0 or (groups is not None and groups.shape != (len(rows),)):
            raise ValueError("a row lacks its class or its group")
        about = about_of(recipe, dataset, then["label_type"])
    if about.outside:
        require_trust(where, about.outside, trust)
    notice(
        f"{where} has model format 1 and holds its {len(rows):,} training rows, so it is fitted "
        "again at each load. To end both, call "
        f"mcc.load_model(path{', trust=True' * bool(about.outside)}).save(path)."
    )
    modules = code_in(members) if about.outside else {}
    with stored_code(modules, NO_FOLDER) as code:
        predictor = copy_context().run(_fit_as_version_1, recipe, dataset, code)
        return packed(about, predictor, dataset, OwnFiles(NO_FOLDER, modules, {}))
