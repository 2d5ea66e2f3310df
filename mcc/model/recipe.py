"""All that is needed, beside the training rows, to fit a model in any release."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcc.config.build import plain_learner
from mcc.config.from_python import config_of
from mcc.config.methods import MethodSpec
from mcc.config.reductions import ReductionsConfig
from mcc.config.stacking import StackingConfig
from mcc.config.user_code import UserCode
from mcc.experiment.stacking.tasks import build_combiner
from mcc.model.choice import Choice
from mcc.selection.method import Method
from mcc.stacking.stack import StackLearner


@dataclass(frozen=True)
class Recipe:
    """A method as config data, which later releases keep reading, and what its labels mean."""

    choice: Choice
    config: dict[str, Any]
    """The study's config, cut down to this method, with the swept values set."""
    modules: dict[str, bytes]
    """The source of the user's own code, by paths such as `mine.py`."""
    packages: list[str]
    """The installed packages that the config names."""
    cuts: list[float] | None
    """The values between the bins of a numeric target."""
    label_type: str
    """`integer`, `floating` or `boolean` where Python gave such labels. Any other means text."""

    def method(self, code: UserCode) -> tuple[Method, int, int]:
        """Return the method, its number of inner folds, and its seed."""
        source, choice = config_of(self.config, Path()), self.choice
        if self.config["kind"] == "reductions":
            config = source.validate(ReductionsConfig)
            entry, reduction = config.learner(choice.learner), config.reductions[0]
            spec = MethodSpec(entry, reduction, choice.selection, config.ties, config.seed)
            return spec.build(code), entry.cv or config.cv, config.seed
        stack = source.validate(StackingConfig)
        members = [plain_learner(e.kind, e.params, code, e.input) for e in stack.library.values()]
        learner = StackLearner(members=members, combiner=build_combiner(stack.combiners[0], code))
        return Method.alone(learner, stack.ties), stack.cv, stack.seed
