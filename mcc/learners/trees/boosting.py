from mcc.learners.trees.adaboost import AdaBoostTrainer, BoostedTrees  # noqa: F401
