"""The config keys of an experiment on reductions."""

from typing import Annotated, Any, Literal

from pydantic import Field

from mcc.config.common import Config, Distinct, MetricEntry, NamedSpec, OneOrMore, Spec
from mcc.config.yaml_reader import KeyPath
from mcc.data.spec import Name, Positive, Several
from mcc.learners.learner import Calibration
from mcc.learners.outside_input import Input
from mcc.reductions.decoding import Ties
from mcc.selection.criterion import SearchTies

Selection = Literal[
    "none", "shared", "shared-sub", "independent",
    "shared-oracle", "independent-oracle", "full-joint",
]  # fmt: skip
Selections = Annotated[list[Selection], OneOrMore, Field(min_length=1), Distinct]
ClassWeight = Literal["auto", "balanced"]

INHERITED = ("cv", "search_metric", "search_ties", "class_weight", "selection")
"""Top-level keys that a learner may override."""
_BALANCED_METRICS = ("balanced_accuracy", "g_mean")


class SearchedSpec(Spec):
    """A classifier, and optionally a search over its settings."""

    search: Any = Field(
        None, description="svm121, or a grid such as {C: [0.1, 1]}, or a list of grids."
    )
    n_candidates: Positive | None = Field(
        None, description="Draw this many candidates at random from the search."
    )


class LearnerEntry(SearchedSpec):
    """A base learner: a name from `mcc list`, or a scikit-learn classifier's dotted path."""

    calibration: Calibration = Field(
        "auto", description="auto: Platt's method for a learner that gives no probabilities."
    )
    input: Input = Field(
        "auto", description="What an outside learner gets: your table, or one-hot numbers."
    )
    repeats: Positive | None = Field(None, description="Overrides splits.repeats.")
    reductions: Annotated[list[Name], OneOrMore] | None = Field(
        None, description="Run only the reductions of these names."
    )
    selection: Selections | None = Field(None, description="Overrides the top-level key.")
    cv: Several | None = Field(None, description="Overrides the top-level key.")
    search_metric: MetricEntry | None = Field(None, description="Overrides the top-level key.")
    search_ties: SearchTies | None = Field(None, description="Overrides the top-level key.")
    class_weight: ClassWeight | None = Field(None, description="Overrides the top-level key.")


class ReductionEntry(NamedSpec):
    """A reduction from `mcc list`, or the dotted path of your own class or function."""

    search: Any = Field(
        None, description="A grid over its params, such as {power: [1, 2]}, for the inner folds."
    )
    rest_learner: SearchedSpec | None = Field(
        None, description="For ppc: another learner for the pair-against-rest models."
    )


class ReductionsConfig(Config):
    """An experiment that compares reductions, learners and selection strategies."""

    kind: Literal["reductions"] = "reductions"
    learners: dict[Name, LearnerEntry] = Field(min_length=1, description="By their names.")
    reductions: Annotated[list[ReductionEntry], OneOrMore, Distinct] = Field(
        min_length=1, description="Ways to build a multiclass classifier from binary ones."
    )
    selection: Selections = Field(["shared"], description="For the learners that have a search.")
    ties: Ties = Field("larger-class", description="How a decoder's tied classes are settled.")
    cv: Several = Field(5, description="Inner folds, for searches, calibration and KDE.")
    search_metric: MetricEntry = Field(
        "accuracy",
        validate_default=True,
        description="What a search optimises.",
    )
    search_ties: SearchTies = Field(
        "brier", description="Of tied candidates, take the first or the best by Brier score."
    )
    class_weight: ClassWeight | None = Field(
        "auto",
        description="balanced: weigh rows so that all classes count equally. "
        "auto: do so where the first metric counts them equally, for the learners that can.",
    )

    def metric_entries(self) -> list[tuple[KeyPath, MetricEntry]]:
        entries = [*super().metric_entries(), (("search_metric",), self.search_metric)]
        return entries + [
            (("learners", name, "search_metric"), entry.search_metric)
            for name, entry in self.learners.items()
            if entry.search_metric
        ]

    def learner(self, name: str) -> LearnerEntry:
        """Return a learner with what it inherits filled in."""
        entry = self.learners[name]
        own = {key for key in entry.model_fields_set if getattr(entry, key) is not None}
        own |= entry.model_fields_set & {"class_weight"}
        inherited = {key: getattr(self, key) for key in INHERITED if key not in own}
        if (
            inherited.get("class_weight") == "auto"
            and self.metrics[0].kind not in _BALANCED_METRICS
        ):
            inherited["class_weight"] = None
        return entry.model_copy(update=inherited)

    def reductions_of(self, name: str) -> list[ReductionEntry]:
        """Return what a learner runs under. `auto` is a whole recipe, so it runs once."""
        entry = self.learners[name]
        if entry.kind == "auto" and not entry.reductions:
            return [ReductionEntry.model_validate("multi")]
        return [each for each in self.reductions if each.name in (entry.reductions or [each.name])]
