"""Whatever a name holds, it stays text."""

import csv
import io
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from mcc.common.spreadsheet import csv_text
from mcc.report.document import Paragraph, Section, Strong, Table
from mcc.report.formats import html, latex, markdown, text
from mcc.report.formats.csv import render as render_csv

NAMES = ["<b>a_b&c%", "$x$", "=1+1", "a|b", "*a*", "_a_", "[a](b)", "1. a", "# a", "`a`\\", "&lt;"]
DOCUMENT = Section(
    NAMES[0],
    [*map(Paragraph, NAMES), Table(NAMES[0], ["a", "b"], [[each, Strong(each)] for each in NAMES])],
)


def texts(markup, tag):
    return ["".join(each.itertext()) for each in ElementTree.fromstring(markup).iter(tag)]


def test_markdown_renders_back_to_the_names():
    page = f"<div>{MarkdownIt().enable('table').render(markdown.render(DOCUMENT))}</div>"
    assert texts(page, "p") == [*NAMES, NAMES[0]]
    assert texts(page, "td")[::2] == texts(page, "strong") == NAMES
    assert "$x$" not in markdown.render(DOCUMENT)


def test_html_parses_back_to_the_names():
    body = re.search("<body>.*</body>", html.render(DOCUMENT, {}, {}), re.DOTALL)[0]
    assert texts(body, "h1") == [NAMES[0]]
    assert texts(body, "td")[::2] == texts(body, "strong") == NAMES


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("<b>a_b&c%", r"\textless{}b\textgreater{}a\_b\&c\%"),
        ("$x$", r"\$x\$"),
        (r"\input{a}", r"\textbackslash{}input\{a\}"),
        ("[1]", "{[}1{]}"),
        ("(-0.5, 1.0e-05) mfeat-2", "($-$0.5, 1.0e-05) mfeat-2"),
    ],
)
def test_latex_escapes(name, source):
    assert latex.escape(name) == source


def test_a_spreadsheet_finds_no_formula():
    assert ["'=1+1", "'=1+1"] in list(csv.reader(io.StringIO(render_csv(DOCUMENT))))


def test_a_large_table_is_cut_to_fit_and_loses_no_cell():
    rows = [[f"row{r}", *(f"cell{r}x{c}" for c in range(25))] for r in range(50)]
    document = Section("", [Table("Large", ["name", *map(str, range(25))], rows)])
    for output in (text.render(document), latex.render(document)):
        assert sorted(re.findall(r"cell\w+", output)) == sorted(c for row in rows for c in row[1:])
    assert max(map(len, text.render(document).splitlines())) <= 120


@pytest.mark.parametrize("output", ["text", "json", "markdown", "latex", "csv"])
def test_every_format_of_stats_has_the_conclusion_and_the_p_value(tmp_path, cli, output):
    rows = [["dataset", "=1+1", "plain"], *([f"d{n}", 70 + 2 * n, 60 + n] for n in range(7))]
    (tmp_path / "t.csv").write_text(csv_text(rows))
    printed = cli("stats", tmp_path / "t.csv", "--format", output).stdout
    assert "=1+1 is significantly better than plain." in printed
    assert "0.0156" in printed
    if output == "csv":
        (row,) = csv.DictReader(io.StringIO(printed))
        assert (row["a"], row["wins"], row["effect_estimate"]) == ("'=1+1", "7", "13.0")
        assert not any(cell.startswith("=") for cell in row.values())


@pytest.mark.parametrize("form", [text, markdown])
def test_cells_that_look_like_numbers_are_not_reformatted(form):
    cells = ["007", "1e5", "0.5000", "1,000", "True", "nan"]
    printed = form.render(Section("", [Table("", ["a", "b"], [[each, each] for each in cells])]))
    assert [line.replace("|", " ").split() for line in printed.splitlines()[-6:]] == [
        [each, each] for each in cells
    ]


def test_wide_combining_and_control_characters_keep_the_columns_aligned():
    rows = [["決定木", "1.0"], ["e\u0301", "10.0"], ["a\x9bb\x01c", "2.0"]]
    table = Table("Scores", ["Name", "x"], rows, footer=[["Mean", "4.3"]])
    assert text.render(Section("", [table])).splitlines() == [
        "Scores",
        "Name       x",
        "------  ----",
        "決定木   1.0",
        "e\u0301       10.0",
        "a b c    2.0",
        "------  ----",
        "Mean     4.3",
    ]
