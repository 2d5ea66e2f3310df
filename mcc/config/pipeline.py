"""Taking a method out of a config, into one's own code."""

from pathlib import Path

from sklearn.pipeline import Pipeline

from mcc.common.errors import InputError, suggest
from mcc.config.file import ConfigFile
from mcc.config.methods import MethodSpec
from mcc.config.reductions import ReductionsConfig
from mcc.config.user_code import UserCode
from mcc.data.spec import DatasetEntry
from mcc.estimators.columns import DropColumns
from mcc.estimators.reduction import ReductionClassifier
from mcc.selection.strategies import check_selection, is_oracle


def _column_steps(entries: list[DatasetEntry]) -> list[tuple[str, DropColumns]]:
    """Return the step that leaves out the columns that are no features, if the config names any."""
    unused = [set(each.non_features) for each in entries]
    if not any(unused):
        return []
    by_all = set.intersection(*unused)
    targets = set.intersection(*({each.target} if each.target else set() for each in entries))
    return [("columns", DropColumns(sorted(by_all | targets), sorted(set.union(*unused) - by_all)))]


def from_config(
    path: str | Path, learner: str, reduction: str, selection: str | None = None
) -> Pipeline:
    """Return an unfitted Pipeline that is just what `mcc run` evaluates under these names.

    `selection` defaults to the config's first. A `sweep` is not applied. Columns that the config
    drops or groups by are left out.
    """
    source = ConfigFile.read(path)
    if source.data.get("kind") == "stacking":
        raise InputError(f"{path} is a stacking experiment. Use mcc.StackingCClassifier instead.")
    config, code = source.validate(ReductionsConfig), UserCode(str(source.path.resolve().parent))
    if learner not in config.learners:
        raise InputError(f"{path} has no learner {learner!r}. {suggest(learner, config.learners)}")
    entry = config.learner(learner)
    reductions = {each.name: each for each in [*config.reductions, *config.reductions_of(learner)]}
    if reduction not in reductions:
        raise InputError(f"{path} has no reduction {reduction!r}. {suggest(reduction, reductions)}")
    if selection is None:
        selection = entry.selection[0] if entry.selection and entry.search is not None else "none"
    check_selection(selection)
    if is_oracle(selection):
        raise InputError(f"{selection} needs the test rows. Choose another selection.")
    spec = MethodSpec(entry, reductions[reduction], selection, config.ties, config.seed)
    classifier = ReductionClassifier._of(spec.build(code), entry.cv or config.cv, config.seed)
    return Pipeline([*_column_steps(config.datasets), ("classifier", classifier)])
