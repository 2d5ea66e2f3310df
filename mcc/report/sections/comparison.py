"""One comparison: its conclusion, its diagram, its scatter plots and its tables."""

from functools import partial

import pandas as pd

from mcc.report.document import Block, Figure, Section
from mcc.report.figures.plots import head_to_head
from mcc.report.figures.posterior import Simplex, posterior_plot
from mcc.report.figures.ranking import critical_difference_diagram
from mcc.report.labels import caption, panel_title
from mcc.report.sections.gains import gain_figures
from mcc.report.statistics import conclusion_paragraph
from mcc.report.tables import pair_table, score_table
from mcc.stats.bayes import posterior_samples
from mcc.stats.compare import Comparison, Pair
from mcc.stats.conclusions import describe_test
from mcc.stats.groups import Groups, inseparable_groups
from mcc.stats.panels import Panel
from mcc.stats.ties import differences

_MOST_RIVALS = 4


def ranking_figure(comparison: Comparison) -> Figure:
    """The critical-difference diagram of a comparison of two methods or more."""
    panel, groups = comparison.panel, inseparable_groups(comparison)
    marked = Groups(
        [list(map(panel.label, bar)) for bar in groups.bars],
        {
            panel.label(method): list(map(panel.label, others))
            for method, others in groups.links.items()
        },
    )
    ranks = {panel.label(method): rank for method, rank in panel.mean_ranks.items()}
    sentences = [f"Mean ranks, best on the left. {describe_test(comparison, panel.label)}."]
    if groups.bars:
        sentences.append("A bar joins methods of which no two are shown to differ.")
    if groups.links:
        sentences.append(
            "On a dotted line, the method at the filled dot is not shown to differ from those at "
            "the open dots."
        )
    if not (groups.bars or groups.links):
        sentences.append("Every tested pair differs, so none is joined.")
    draw = partial(critical_difference_diagram, ranks, marked, comparison.critical_difference)
    return Figure(f"ranks {panel_title(panel)}", caption(panel, " ".join(sentences)), draw)


def _contest(comparison: Comparison) -> tuple[str, list[str]]:
    """The control or else the leader, and its best rivals."""
    ranks = comparison.panel.mean_ranks
    subject = comparison.options.control or next(iter(ranks))
    return subject, [method for method in ranks if method != subject][:_MOST_RIVALS]


def _whom(panel: Panel) -> str:
    is_cut = len(panel.methods) > _MOST_RIVALS + 1
    return f"its {_MOST_RIVALS} best rivals" if is_cut else "each other method"


def _scatter_figure(comparison: Comparison) -> Figure:
    panel, (subject, rivals) = comparison.panel, _contest(comparison)
    name, side = panel.label(subject), "above" if panel.higher_is_better else "below"
    text = f"A point for each data set: {name} against {_whom(panel)}. It wins {side} the diagonal."
    scores = panel.means.rename(columns=panel.label)
    draw = partial(head_to_head, scores, name, [*map(panel.label, rivals)])
    return Figure(f"scatter {panel_title(panel)}", caption(panel, text), draw)


def posterior_figure(comparison: Comparison) -> Figure:
    panel, rope, (subject, rivals) = comparison.panel, comparison.options.rope, _contest(comparison)
    assert rope is not None
    means = panel.independent * (1 if panel.higher_is_better else -1)

    def simplex(pair: Pair) -> Simplex:
        assert pair.posterior
        samples = posterior_samples(differences(means[pair.a], means[pair.b]), rope)
        return Simplex(panel.label(pair.a), panel.label(pair.b), samples, pair.posterior)

    text = (
        f"The posterior of {panel.label(subject)} against {_whom(panel)}, with differences up to "
        f"{rope:g} taken as equivalent. Darker cells hold more samples. A corner gives the share "
        "that lies in its third of the triangle: the probability that its outcome is the likeliest."
    )
    pairs = [comparison.pair(subject, rival) for rival in rivals]
    name = f"posterior {panel_title(panel)}"
    return Figure(name, caption(panel, text), lambda: posterior_plot([*map(simplex, pairs)]))


def comparison_section(comparison: Comparison, facts: pd.DataFrame | None) -> Section:
    """With the data sets' properties as `facts`, it also plots the scores on each set."""
    panel = comparison.panel
    blocks: list[Block] = [conclusion_paragraph(comparison)]
    if not comparison.pairs:
        return Section(panel_title(panel), [*blocks, score_table(comparison)])
    blocks.append(ranking_figure(comparison))
    if comparison.options.test == "bayes":
        blocks.append(posterior_figure(comparison))
    if facts is not None and len(panel.datasets) > 1:
        blocks += [_scatter_figure(comparison), *gain_figures(panel, *_contest(comparison), facts)]
    blocks.append(Section("Scores on each data set", [score_table(comparison)], folded=True))
    blocks.append(Section("Tests of each pair", [pair_table(comparison)], folded=True))
    return Section(panel_title(panel), blocks)
