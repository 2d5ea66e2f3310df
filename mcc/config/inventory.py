"""Everything that a config can name, each with a line and a citation."""

from typing import Any

from mcc.common.costs import Costs
from mcc.common.metrics import COST, METRICS
from mcc.config.file import shipped_configs
from mcc.learners.registry import LEARNERS, trainer_of
from mcc.learners.space import SEARCHES
from mcc.reductions.registry import REDUCTIONS
from mcc.selection.strategies import STRATEGIES, is_oracle
from mcc.stacking.combiners.registry import COMBINERS

_CALIBRATIONS = [
    ("auto", "Platt's method, for a learner that gives no probabilities.", ""),
    ("as-needed", "As auto, but not for decoders that can read margins, such as vpc and ova.", ""),
    ("platt", "A sigmoid, fitted to held-out scores.", "Lin, Lin & Weng 2007"),
    ("isotonic", "A rising step function, fitted to held-out scores.", "Zadrozny & Elkan 2002"),
    ("none", "The learner's own scores.", ""),
]


def _line(documented: Any) -> str:
    return (documented.__doc__ or "").strip().partition("\n")[0]


def _learner(kind: str) -> tuple[str, str, str]:
    trainer = trainer_of(kind)
    abilities = {
        "multiclass": trainer.multiclass,
        "probabilities": trainer.gives_probabilities,
        "row weights": trainer.takes_weights,
        "nominal columns": trainer.reads_nominal,
    }
    has = ", ".join(name for name, is_able in abilities.items() if is_able)
    return kind, f"{_line(trainer)} ({has})", trainer.citation


def _strategy(name: str) -> tuple[str, str, str]:
    if is_oracle(name):
        line = f"As {name.removesuffix('-oracle')}, but it sees the test rows: no fair score."
        return name, line, "Reid 2010, Section 4.3.5"
    section = "4.3.4" if name == "shared-sub" else "4.1.2"
    return name, _line(STRATEGIES[name]), f"Reid 2010, Section {section}"


def _sections() -> dict[str, list[tuple[str, str, str]]]:
    return {
        "Learners (or any scikit-learn classifier's dotted path)": [
            _learner(kind) for kind in LEARNERS
        ],
        "Reductions (or the dotted path of your own)": [
            (name, _line(each), each.citation) for name, each in REDUCTIONS.items()
        ],
        "Selection strategies": [_strategy(name) for name in STRATEGIES],
        "Searches (or any grid)": [(name, _line(each), "") for name, each in SEARCHES.items()],
        "Calibration": _CALIBRATIONS,
        "Combiners, for stacking (or a function's dotted path)": [
            (name, f"{each.summary}.", each.citation) for name, each in COMBINERS.items()
        ],
        "Metrics (or a function's dotted path)": [
            *((name, _line(each.measure), "") for name, each in METRICS.items()),
            (COST, _line(Costs), ""),
        ],
        "Shipped configs": [
            (name, path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# "), "")
            for name, path in shipped_configs().items()
        ],
    }


def inventory_text() -> str:
    lines = []
    for title, rows in _sections().items():
        width = max(len(name) for name, _, _ in rows)
        lines += ["", title]
        lines += [f"  {name:{width}}  {line}{f' [{by}]' if by else ''}" for name, line, by in rows]
    return "\n".join([*lines[1:], "", "For the data sets: mcc datasets list"])
