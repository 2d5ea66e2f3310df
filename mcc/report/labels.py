"""How methods, panels and scores are shown, in tables and figures alike."""

from collections.abc import Sequence

import numpy as np

from mcc.report.document import Paragraph, decimals_for
from mcc.stats.panels import Panel

ORACLE_MARK = "†"
ORACLE_KEY = f"{ORACLE_MARK} has seen the test rows."


def label(panel: Panel, method: str) -> str:
    """A method's name as it is shown anywhere: an oracle's is marked."""
    return method + ORACLE_MARK if method in panel.oracles else method


def oracle_warning(panels: Sequence[Panel]) -> list[Paragraph]:
    """The key to the mark, if any of the panels needs it."""
    text = (
        f"{ORACLE_MARK} marks an oracle. It has seen the test rows and chose its hyperparameters "
        "on them, so its scores are optimistic."
    )
    return [Paragraph(text, is_warning=True)] if any(panel.oracles for panel in panels) else []


def caption(panel: Panel, text: str) -> str:
    """Make a caption that can stand alone, as it must in a paper."""
    key = f" {ORACLE_KEY}" if panel.oracles else ""
    title = panel_title(panel)
    return f"{text}{key}" if title == "score" else f"{title}. {text}{key}"


def panel_title(panel: Panel) -> str:
    return panel.metric if panel.group == "all" else f"{panel.group}: {panel.metric}"


def decimals(panel: Panel) -> int:
    return decimals_for(float(np.median(np.abs(panel.means))))
