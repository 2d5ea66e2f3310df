"""How methods, panels and scores are shown, in tables and figures alike."""

from collections.abc import Iterable

import numpy as np

from mcc.report.document import Paragraph, decimals_for
from mcc.stats.panels import LABELS_ONLY_MARK, ORACLE_MARK, PUBLISHED_MARK, Panel

ORACLE_KEY = f"{ORACLE_MARK} has seen the test rows."
_KEYS = {
    ORACLE_MARK: ORACLE_KEY,
    PUBLISHED_MARK: f"{PUBLISHED_MARK} is a published mean, made on other splits.",
    LABELS_ONLY_MARK: f"{LABELS_ONLY_MARK} gives labels only.",
}
_WARNINGS = {
    ORACLE_MARK: "an oracle. It has seen the test rows and chose its hyperparameters on them, so "
    "its scores are optimistic.",
    PUBLISHED_MARK: "a published mean. It was made on other splits, perhaps of data that were "
    "prepared otherwise, so a small difference from it means little.",
    LABELS_ONLY_MARK: "a method that gives labels only. Its probabilities are all 0 or 1, which a "
    "metric of probabilities punishes.",
}


def _marks(panels: Iterable[Panel]) -> list[str]:
    found = "".join(panel.marks(method) for panel in panels for method in panel.methods)
    return [mark for mark in _KEYS if mark in found]


def keyed(text: str, *panels: Panel) -> str:
    """End a caption with the key to each mark that the panels' methods bear."""
    return " ".join([text, *(_KEYS[mark] for mark in _marks(panels))])


def key_for(names: Iterable[str]) -> str:
    """The keys to append to a caption, for the marks in these names or sentences."""
    names = list(names)
    borne = {mark for mark in (ORACLE_MARK, PUBLISHED_MARK) if any(mark in name for name in names)}
    borne |= {LABELS_ONLY_MARK for name in names if name.endswith(LABELS_ONLY_MARK)}
    return "".join(f" {key}" for mark, key in _KEYS.items() if mark in borne)


def mark_warnings(panels: Iterable[Panel]) -> list[Paragraph]:
    return [
        Paragraph(f"{mark} marks {_WARNINGS[mark]}", is_warning=True) for mark in _marks(panels)
    ]


def caption(panel: Panel, text: str) -> str:
    """Make a caption that can stand alone, as it must in a paper."""
    title = panel_title(panel)
    return keyed(text if title == "score" else f"{title}. {text}", panel)


def panel_title(panel: Panel) -> str:
    return panel.metric if panel.group == "all" else f"{panel.group}: {panel.metric}"


def decimals(panel: Panel) -> int:
    if panel.style.digits is not None:
        return panel.style.digits
    return 2 if panel.in_percent else decimals_for(float(np.median(np.abs(panel.means))))
