"""The parts of which a stored predictor is made. Nothing else of mcc is ever rebuilt.

A part is a dataclass, a named tuple, or a function under `functools.partial`. It may have
`trimmed()`, which gives an equal part that holds less, and `check()`, which refuses arrays that
would lead a kernel astray.

These names, the parts' fields and the functions' leading arguments are the model format, and
tests/model/format2 holds each. A part may move, or gain a field whose default does what older files
expect. For any other change, keep the old part and add a new one.
"""

from typing import Any

PARTS = {
    "predictor": "predictor.predictor:Predictor",
    "tempered": "predictor.tempered:Tempered",
    "kept-training": "predictor.kept_training:KeptTraining",
    "schema": "data.schema:Schema",
    "column": "data.schema:Column",
    "notation": "data.notation:Notation",
    "number-format": "data.formats.numerals:NumberFormat",
    "date-format": "data.dates:DateFormat",
    "words": "data.words:Words",
    "one-hot": "data.scaling:OneHot",
    "standardiser": "data.scaling:Standardiser",
    "range-scaler": "data.scaling:RangeScaler",
    "decoded": "selection.fitting:DecodedModel",
    "committees": "selection.committee:Committees",
    "committee": "selection.committee:Committee",
    "committee-part": "selection.committee:Part",
    "code": "learners.code:Code",
    "isotonic": "learners.calibration:Isotonic",
    "scores": "learners.base:Scores",
    "constant": "learners.base:ConstantModel",
    "some-classes": "learners.base:SomeClasses",
    "model-list": "learners.base:ModelList",
    "outside-model": "learners.outside:OutsideModel",
    "coordinates": "learners.points:Coordinates",
    "kernel": "learners.points:Kernel",
    "expansions": "learners.expansions:Expansions",
    "multinomial": "learners.linear.logistic:Multinomial",
    "kernel-ridge": "learners.linear.least_squares:KernelRidgeModel",
    "kernel-svm": "learners.svm.multiclass:KernelSVM",
    "class-rows": "learners.svm.multiclass:ClassRows",
    "libsvm-kernel": "learners.svm.pair:LibsvmKernel",
    "neighbours": "learners.knn:Neighbours",
    "network": "learners.mlp.network:Network",
    "trees": "learners.trees.model:Trees",
    "binary-trees": "learners.trees.model:BinaryTrees",
    "c45": "learners.trees.c45:C45Tree",
    "bagged-trees": "learners.trees.bagging:BaggedTrees",
    "adaboost": "learners.trees.adaboost:BoostedTrees",
    "gradient-trees": "learners.boosting.model:GradientTrees",
    "coding": "learners.boosting.bins:Coding",
    "on-numbers": "learners.trees.extra:OnNumbers",
    "stack": "stacking.stack:Stack",
    "blend": "stacking.combiners.base:Blend",
    "log-linear": "stacking.combiners.log_linear:LogLinearPool",
    "majority-vote": "stacking.combiners.baselines:MajorityVote",
    "own-combiner": "stacking.combiners.custom:Custom",
    "decoder": "reductions.decoding:FittedDecoder",
    "own-rule": "reductions.own_rule:OwnRule",
    "decode-multi": "reductions.direct:_decode",
    "decode-coupling": "reductions.base:_decode",
    "decode-ppc": "reductions.ppc:_decode",
    "decode-votes": "reductions.voting:votes",
    "decode-weighted-votes": "reductions.voting:weighted_votes",
    "decode-code": "reductions.output_codes:_decode",
    "decode-nest": "reductions.nest:_decode",
    "decode-dichotomies": "reductions.nested_dichotomies:_decode",
    "decode-btc": "reductions.btc:_descend",
    "class-tree": "reductions.btc:ClassTree",
    "decode-by-neighbours": "reductions.competence:_decode",
    "placer": "reductions.competence:Placer",
    "decode-kde": "reductions.kde:_per_class",
    "decode-kde-global": "reductions.kde:_jointly",
    "decode-kde-tuned": "reductions.kde_tuned:_decode",
    "score-space": "reductions.score_space:ScoreSpace",
    "densities": "reductions.kde_tuned:Densities",
}
_NAMES = {f"mcc.{path}": name for name, path in PARTS.items()}


def name_of(thing: Any) -> str | None:
    """Return the name in `PARTS` of a class or a function, if it has one."""
    return _NAMES.get(f"{getattr(thing, '__module__', '')}:{getattr(thing, '__qualname__', '')}")


def rows_kept(name: str, part: Any) -> str | None:
    """Say what a trimmed part keeps of single training rows, if anything."""
    match name:
        case "neighbours" | "placer" | "kernel-ridge":
            return "its training rows"
        case "kept-training" if part.X is not None:
            return "its training rows"
        case "expansions" if len(part.vectors):
            return "the training rows that are its support vectors"
        case "kernel-svm" if part.kernel.kernel != "linear":
            return "the training rows that are its support vectors"
        case "score-space" | "own-combiner":
            return "the scores and class of each training row"
    return None
