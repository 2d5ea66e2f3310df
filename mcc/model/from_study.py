"""From a results folder to a fitted model."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcc.common.errors import InputError, notice
from mcc.common.prose import listed
from mcc.config.code_keys import Package, source_key
from mcc.config.file import ConfigFile
from mcc.config.from_python import config_of
from mcc.config.notebook import PREFIX
from mcc.config.reductions import ReductionsConfig
from mcc.config.stacking import StackingConfig
from mcc.config.user_code import UserCode
from mcc.config.watch import content_key
from mcc.experiment.plan import study_class
from mcc.experiment.stacking.study import StackingStudy
from mcc.model.calibration import calibrated_on_study
from mcc.model.choice import Choice, choose
from mcc.model.fitted import TrainedModel
from mcc.model.inputs import Inputs
from mcc.model.packing import OwnFiles, about_of, packed
from mcc.model.recipe import Recipe
from mcc.model.training_rows import training_rows
from mcc.report.answer import expectation_lines
from mcc.results.folder import stored_modules
from mcc.results.loaded import files_read
from mcc.selection.fitting import Tuning
from mcc.stats.experiment import Experiment


def _variant(inputs: Inputs, choice: Choice, base: Path) -> ConfigFile:
    """Return the study's config at the chosen swept values."""
    source = config_of(inputs.config, base)
    for sweep, variant in source.variants(source.data.get("sweep") or {}):
        if sweep == choice.sweep:
            return variant
    raise InputError(f"{inputs.folder} has scores that its config did not ask for. Run it again.")


def _reduction_keys(source: ConfigFile, choice: Choice) -> dict[str, Any]:
    config = source.validate(ReductionsConfig)
    learner = config.learner(choice.learner)
    reduction = next(e for e in config.reductions_of(choice.learner) if e.name == choice.reduction)
    own = learner.model_dump(exclude={"repeats", "reductions", "selection"})
    return {
        "kind": "reductions",
        "seed": config.seed,
        "ties": config.ties,
        "learners": {choice.learner: own},
        "reductions": [reduction.model_dump()],
    }


def _stacking_keys(
    source: ConfigFile, choice: Choice, code: UserCode, manifest: dict[str, Any]
) -> dict[str, Any]:
    config = source.validate(StackingConfig)
    study = StackingStudy(config, source, code)
    members = study.library.members
    is_comparable = manifest.get("code", {}).get("mcc") == source_key() and not choice.sweep
    if config.library_from and is_comparable and study.learners != manifest["learners"]:
        notice(f"{config.library_from} changed since the study. The model has its new library.")
    return {
        "kind": "stacking",
        "seed": config.seed,
        "cv": config.cv,
        "ties": config.ties,
        "library": {
            name: {"kind": m.kind, "params": dict(m.params), "input": m.input}
            for name, m in members.items()
        },
        "combiners": [e.model_dump() for e in config.combiners if e.name == choice.reduction],
    }


def _method_config(inputs: Inputs, choice: Choice, base: Path) -> tuple[dict, UserCode]:
    """Return the method alone as a config, with its code."""
    # A notebook's classes are in no file.
    given = {k: v for k, v in stored_modules(inputs.folder).items() if k.startswith(PREFIX)}
    source, code = _variant(inputs, choice, base), UserCode(str(base.resolve()), given=given)
    if inputs.manifest["kind"] == "stacking":
        keys = _stacking_keys(source, choice, code, inputs.manifest)
    else:
        keys = _reduction_keys(source, choice)
    code.stamps_within(keys)
    return {"name": inputs.manifest["name"], "datasets": ["rows.npz"], **keys}, code


def _own_modules(code: UserCode) -> dict[str, bytes]:
    """Return the modules beside the config, and the user's lone files on Python's path."""
    modules = code.sources()
    for name in code.packages:
        package = Package(name)
        if package.is_users and not hasattr(sys.modules.get(name), "__path__"):
            files = package.files().items()
            modules |= {path: file.read_bytes() for path, file in files if path.endswith(".py")}
    return modules


def _side_files(inputs: Inputs, code: UserCode) -> dict[str, Path]:
    """Return the files under the config's folder that outside code read in the study, but data."""
    data = {Path(code.folder, each["source"]).resolve() for each in inputs.manifest["datasets"]}
    names = [name for name in files_read(inputs.folder) if not Path(name).is_absolute()]
    paths = {name: Path(code.folder, name).resolve() for name in names if code.stamps}
    return {
        name: path
        for name, path in paths.items()
        if path.is_file() and path.is_relative_to(code.folder) and path not in data
    }


def _report_doubts(inputs: Inputs, config: dict[str, Any], code: UserCode) -> None:
    then = inputs.manifest.get("code", {})
    if changed := [name for name, stamp in code.stamps.items() if then.get(name, stamp) != stamp]:
        notice(f"The code of {listed(changed)} changed since the study. The model uses the new.")
    for name, path in _side_files(inputs, code).items():
        if then.get(f"file {name}") not in (None, content_key(path)):
            notice(f"{name} changed since the study. Code that reads it now gets the new.")
    if not inputs.has_written_config and inputs.config.get("class_weight") == "balanced":
        notice(
            f"{inputs.folder} does not record whether {listed(list(config['learners']))} opted "
            "out of class_weight, so its classes are balanced. If it did, run the study again."
        )


def _search_lines(tuning: Tuning) -> list[str]:
    """Say what the search on all rows chose, as far as all subproblems share it."""
    tally = tuning.tally()
    is_shared = tuning.selected.validation is not None and len(tally) == 1
    chosen = (tally[0]["params"] if is_shared else {}) | tuning.reduction_params
    settings = listed([f"{name}={value}" for name, value in chosen.items()])
    return [f"Its search chose {settings}."] if chosen else []


def fit_model(
    experiment: Experiment,
    dataset: str | None = None,
    method: str | None = None,
    metric: str | None = None,
    data: Path | None = None,
    encoding: str | None = None,
    say: Callable[[list[str]], None] | None = None,
) -> TrainedModel:
    """Fit the winner, or a named method, to all rows of a data set or of the file `data`.

    `say` gets the sentences on what to expect of it. Without it, only open leaks are told.
    """
    assert experiment.folder is not None
    inputs = Inputs.read(experiment.folder)
    choice, answer = choose(experiment, dataset, method, metric)
    base = inputs.config_folder or (data.parent if data else Path())
    config, code = _method_config(inputs, choice, base)
    facts = next(
        each
        for each in inputs.manifest["datasets"]
        if each["name"] == choice.dataset and each.get("sweep", {}) == choice.sweep
    )
    source = _variant(inputs, choice, Path())
    study = source.validate(study_class(source)[1].config_model)
    rows, settings = training_rows(inputs, study, facts, data, encoding)
    _report_doubts(inputs, config, code)
    recipe = Recipe.of(choice, config)
    predictor, tuning = recipe.fit(rows, settings, code)
    if not study.splits.label_noise:  # The model's own labels are clean.
        predictor = calibrated_on_study(predictor, experiment.folder, choice)
    if say:
        score = f"Its {answer.metric} in the study was {choice.score:.4f}."
        say([*_search_lines(tuning), score, *expectation_lines(answer, choice.dataset)])
    for leak in () if say else facts.get("leaks", ()):
        notice(leak)
    label_type = "string" if data or rows.cuts else inputs.label_type(choice.dataset)
    about = about_of(recipe, rows, label_type)
    own = OwnFiles(code.folder, _own_modules(code), _side_files(inputs, code))
    return packed(about, predictor, rows, own)
