"""The built-in learners by name. Each is imported on first use."""

from pkgutil import resolve_name

from mcc.learners.base import Trainer

LEARNERS = {
    "c45": "mcc.learners.trees.c45:C45Trainer",
    "stump": "mcc.learners.trees.stump:StumpTrainer",
    "forest": "mcc.learners.trees.forest:ForestTrainer",
    "bagging": "mcc.learners.trees.bagging:BaggingTrainer",
    "adaboost": "mcc.learners.trees.adaboost:AdaBoostTrainer",
    "boosting": "mcc.learners.boosting.learner:BoostingTrainer",
    "knn": "mcc.learners.knn:NeighborsTrainer",
    "logistic": "mcc.learners.linear.logistic:LogisticTrainer",
    "lda": "mcc.learners.linear.discriminant:DiscriminantTrainer",
    "rlsc": "mcc.learners.linear.least_squares:LeastSquaresTrainer",
    "svm": "mcc.learners.svm.learner:SVMTrainer",
    "kernel-svm": "mcc.learners.svm.multiclass:KernelSVMTrainer",
    "network": "mcc.learners.mlp.network:NetworkTrainer",
    "auto": "mcc.stacking.auto:AutoTrainer",
}


def trainer_of(kind: str) -> type[Trainer]:
    return resolve_name(LEARNERS[kind])


def kind_of(trainer: type[Trainer]) -> str:
    path = f"{trainer.__module__}:{trainer.__name__}"
    return next((kind for kind, its in LEARNERS.items() if its == path), trainer.__name__)
