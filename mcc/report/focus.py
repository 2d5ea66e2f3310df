"""What to show in detail when there is no room for everything."""

from collections.abc import Sequence

from mcc.stats.panels import Panel


def fair_methods(panel: Panel) -> list[str]:
    """Best first, without the oracles unless there is nothing else."""
    return [name for name in panel.mean_ranks if name not in panel.oracles] or panel.methods


def best_panel(panels: Sequence[Panel]) -> Panel:
    """Of those with the most data sets, the one whose leader scores best."""

    def merit(panel: Panel) -> tuple[int, float]:
        score = panel.means[fair_methods(panel)[0]].mean()
        return len(panel.datasets), score if panel.higher_is_better else -score

    return max(panels, key=merit)


def best_of_each_learner(panels: Sequence[Panel]) -> list[Panel]:
    learners = dict.fromkeys(panel.learner for panel in panels)
    return [best_panel([p for p in panels if p.learner == learner]) for learner in learners]
