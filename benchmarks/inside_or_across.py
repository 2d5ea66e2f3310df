"""Combine models inside each pair of classes, or across whole multiclass models?

    python benchmarks/inside_or_across.py

The question is that of Reid (2010), Section 4.5.1. Every way gets the same pairwise models, on
the splits of configs/beyond/standardising.yaml, and the same Wu-Lin-Weng coupling.
"""

import numpy as np
from findings import as_means, measured, print_contrasts

from mcc.config.file import ConfigFile
from mcc.data.folds import Folds
from mcc.experiment.plan import make_plan
from mcc.learners.coupling import couple_by_least_squares
from mcc.learners.learner import Learner
from mcc.learners.problem import Problem
from mcc.learners.registry import trainer_of
from mcc.learners.space import AS_GIVEN
from mcc.reductions.wu_lin_weng import WuLinWeng
from mcc.selection.decomposition import Decomposition
from mcc.selection.memo import Memo
from mcc.selection.method import Method
from mcc.selection.resources import Resources
from mcc.stacking.combiners.base import Validation
from mcc.stacking.combiners.registry import make_combiner

SCALED = {"standardize": "numbers"}
LIBRARY = [
    Learner(trainer=trainer_of("forest")),
    Learner(trainer=trainer_of("c45")),
    Learner(trainer=trainer_of("logistic"), params=SCALED),
    Learner(trainer=trainer_of("svm"), params={"C": 8, **SCALED}),
]
LEARNED = ("ensemble-selection", "log-linear")


def pairwise_probabilities(problem):
    """Return the pairs' classes, and (rows, members, pairs) for held-out and for test rows."""
    held_out, test = [], []
    for learner in LIBRARY:
        ((cache, _, code),) = Decomposition(
            Method(learner, WuLinWeng()), problem, Resources(Memo())
        ).shares
        choices = np.full(len(code), AS_GIVEN)
        held_out.append(cache.held_out(code, choices).probability.T)
        test.append(cache.scores(code, choices, on_test=True).probability.T)
    pairs = np.asarray(code).argmax(axis=0), np.asarray(code).argmin(axis=0)
    return pairs, np.stack(held_out, axis=1), np.stack(test, axis=1)


def coupled(p, pairs):
    """From (..., pairs) probabilities to (..., classes)."""
    n_classes = np.max(pairs) + 1
    r = np.zeros((*p.shape[:-1], n_classes, n_classes))
    r[..., pairs[0], pairs[1]], r[..., pairs[1], pairs[0]] = p, 1 - p
    return couple_by_least_squares(r.reshape(-1, n_classes, n_classes)).reshape(r.shape[:-1])


def ways(problem):
    """Yield the name and the test probabilities of each way to combine."""
    pairs, held_out, test = pairwise_probabilities(problem)
    labels, folds = problem.labels, problem.folds
    whole, whole_test = Validation(coupled(held_out, pairs), labels, folds), coupled(test, pairs)
    held_out, test = (np.stack([1 - p, p], axis=-1) for p in (held_out, test))
    of_pairs = []
    for at, pair in enumerate(zip(*pairs, strict=True)):
        own = np.isin(labels, pair)
        of_pairs.append((held_out[own, :, at], 1 * (labels[own] == pair[0]), folds.take(own)))

    def inside(fitted):
        combined = [each.scores(test[:, :, at])[:, 1] for at, each in enumerate(fitted)]
        return coupled(np.column_stack(combined), pairs)

    for name in ("average", *LEARNED):
        combiner = make_combiner(name, {})
        yield f"{name} across", combiner(whole).scores(whole_test)
        p, sides, its_folds = zip(*of_pairs, strict=True)
        joined = Folds.numbered(np.concatenate([each.numbers for each in its_folds]))
        shared = combiner(Validation(np.concatenate(p), np.concatenate(sides), joined))
        yield f"{name} inside, shared", inside([shared] * len(of_pairs))
        if name in LEARNED:
            yield f"{name} inside, independent", inside(combiner(Validation(*v)) for v in of_pairs)


def scores():
    for entry in make_plan(ConfigFile.read("beyond/auto-choice")).entries:
        if entry.run.learner == "once":  # Any one learner's runs give each split once.
            task = entry.run.task({}, None)
            labels = task.record.labels
            for name, p in ways(Problem(task.train, task.labels, 0, test=(task.test, labels))):
                identity = {"dataset": entry.run.data.dataset.name, "method": name}
                yield identity | measured(labels, p.argmax(axis=1), p, np.nan)


if __name__ == "__main__":
    contrasts = [(f"{name} across", f"{name} inside, shared") for name in ("average", *LEARNED)]
    contrasts += [(f"{name} inside, shared", f"{name} inside, independent") for name in LEARNED]
    print_contrasts(as_means(scores()), contrasts, timed=False)
