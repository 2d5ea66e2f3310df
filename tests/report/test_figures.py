"""Figures keep their labels apart, and show what they are given."""

import itertools
from xml.etree import ElementTree

import matplotlib.style
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.text import Text

from mcc.common.errors import Notice
from mcc.report.document import Figure
from mcc.report.figures.canvas import STYLE
from mcc.report.figures.confusion import confusion_matrix
from mcc.report.figures.export import export
from mcc.report.figures.plots import Series, curves, grouped_bars, head_to_head, scatter
from mcc.report.figures.ranking import critical_difference_diagram
from mcc.report.sections.comparison import ranking_figure
from mcc.stats.compare import compare
from mcc.stats.groups import Groups
from mcc.stats.panels import Panel

AWKWARD = ["<b>a_b&c%", "$x$", "=1+1", "_first", 'id="a" url(#b)']


def table(names):
    return pd.DataFrame(np.random.default_rng(0).uniform(0.9, 1, (3, len(names))), columns=names)


def lines(names):
    return [Series(name, [1, 10, 1000], y, errors=y / 50) for name, y in table(names).items()]


DRAWINGS = {
    "ranks": lambda names: critical_difference_diagram(
        dict.fromkeys(names, (len(names) + 1) / 2), Groups([names], {}), 1.5
    ),
    "curves": lambda names: curves(lines(names), "x", "y", log_x=True),
    "named steps": lambda names: curves([Series("", [0, 1], [0, 1])], "x", "y", x_names=names),
    "scatter": lambda names: scatter(lines(names), "x", "y", trend=True),
    "head to head": lambda names: head_to_head(table(names), names[0], names[1:7]),
    "bars": lambda names: grouped_bars(table(names)[:2], "y"),
    "confusion": lambda names: confusion_matrix(np.eye(len(names), dtype=int) * 5 + 1, names),
}


def overlapping_labels(figure, monkeypatch):
    drawn, draw = {}, Text.draw

    def record(label, renderer):
        draw(label, renderer)
        if label.get_visible() and label.get_text() and isinstance(renderer, RendererAgg):
            drawn[label] = label.get_window_extent(renderer)

    monkeypatch.setattr(Text, "draw", record)
    FigureCanvasAgg(figure).draw()
    assert drawn
    return [(a, b) for a, b in itertools.combinations(drawn, 2) if drawn[a].overlaps(drawn[b])]


@pytest.mark.parametrize(
    ("kind", "count"), [*itertools.product(DRAWINGS, [3, 25]), ("confusion", 100)]
)
def test_no_labels_overlap(kind, count, monkeypatch):
    names = [f"all-pairs-squared/independent-oracle{n}" for n in range(count)]
    with matplotlib.style.context(STYLE):
        assert overlapping_labels(DRAWINGS[kind](names), monkeypatch) == []


@pytest.mark.parametrize("kind", DRAWINGS)
def test_names_stay_text(kind):
    svg = export(Figure(kind, "", lambda: DRAWINGS[kind](AWKWARD)), "f")[0]
    shown = " ".join(each.text for each in ElementTree.fromstring(svg).findall(".//{*}text"))
    assert [name for name in AWKWARD if name not in shown] == []


def test_letters_that_the_font_lacks_give_a_notice():
    with pytest.warns(Notice, match="use the SVG"):
        svg = export(Figure("", "", lambda: DRAWINGS["curves"](["決定木"])), "f")[0]
    assert "決定木" in svg


def test_the_drawn_bar_leaves_out_the_method_that_breaks_a_group(request):
    path = request.config.rootpath / "tests" / "stats" / "cases" / "broken-group.csv"
    figure = ranking_figure(compare(Panel.from_means(pd.read_csv(path, index_col=0))))
    (bar,) = [line for line in figure.draw().axes[0].lines if line.get_gid() == "bar"]
    assert bar.get_xdata() == pytest.approx([2.286, 2.464], abs=0.03)
    assert "dotted line" in figure.caption
