"""`mcc stats`, and the options that `mcc report` shares with it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mcc.stats.options import CORRECTIONS, MOST_DIGITS, TESTS, Options

_COMPARISON_OPTIONS = [
    click.option(
        "--metric",
        "metrics",
        metavar="NAME",
        multiple=True,
        help="A metric to compare; may be repeated. Also fit_seconds, predict_seconds and "
        "binary_models. Default: all of the study, or in plain text the first.",
    ),
    click.option(
        "--dataset",
        "datasets",
        metavar="NAME",
        multiple=True,
        help="Compare only on these data sets; may be repeated, and * stands for anything.",
    ),
    click.option(
        "--where",
        metavar="CONDITION",
        multiple=True,
        help='Only data sets with, say, "classes>=10". Also rows, columns and imbalance.',
    ),
    click.option(
        "--published",
        metavar="FILE",
        type=click.Path(path_type=Path),
        help="Join a table of means from elsewhere, by data set.",
    ),
    click.option("--lower-is-better", is_flag=True, help="Rank the smallest score first."),
    click.option("--higher-is-better", is_flag=True, help="Rank the largest score first."),
    click.option(
        "--test",
        type=click.Choice(list(TESTS), case_sensitive=False),
        default="wilcoxon",
        help="Default: wilcoxon with Holm's correction, or corrected-t for one data set.",
    ),
    click.option(
        "--correction",
        type=click.Choice(list(CORRECTIONS), case_sensitive=False),
        default="holm",
        show_default=True,
        help="The correction for testing many pairs.",
    ),
    click.option("--control", metavar="METHOD", help="Compare only with this method."),
    click.option("--across-learners", is_flag=True, help="Rank all learners' methods together."),
    click.option(
        "--alpha",
        type=click.FloatRange(0.0001, 0.5),
        default=0.05,
        show_default=True,
        help="The significance level.",
    ),
    click.option(
        "--rope",
        type=click.FloatRange(min=0),
        help="For bayes: the largest difference that does not matter. Default: 0.01, or 1 for "
        "percentages.",
    ),
    click.option(
        "--test-fraction",
        type=click.FloatRange(0, 1, min_open=True, max_open=True),
        help="For corrected-t on your own table: the share of rows that a repeat tests on.",
    ),
]
_STYLE_OPTIONS = [
    click.option(
        "--method",
        "methods",
        metavar="NAME",
        multiple=True,
        help="Compare only the methods given, in this order; may be repeated.",
    ),
    click.option(
        "--rename",
        metavar="OLD NEW",
        nargs=2,
        multiple=True,
        help="Show a method or a metric under another name; may be repeated.",
    ),
    click.option(
        "--math", is_flag=True, help="Set $...$ in new names and captions as mathematics."
    ),
    click.option("--digits", type=click.IntRange(0, MOST_DIGITS), help="Decimals to show."),
    click.option("--percent", is_flag=True, help="Give fractions in percent."),
    click.option(
        "--deviations/--no-deviations", default=True, help="Show standard deviations, or not."
    ),
    click.option(
        "--caption",
        metavar="TEXT",
        help="The caption of each table of scores. {title} stands for its learner and metric.",
    ),
    click.option("--label", metavar="NAME", help="The LaTeX label of the table of scores."),
]
_LAYOUT_OPTIONS = [
    click.option("--dataset-column", metavar="NAME", help="Your table's column of data sets."),
    click.option(
        "--method-column",
        metavar="NAME",
        multiple=True,
        help="Your table's column of methods; may be repeated.",
    ),
    click.option(
        "--repeat-column",
        metavar="NAME",
        multiple=True,
        help="Your table's column of repeats or folds; may be repeated.",
    ),
    click.option("--encoding", help="That of your table, such as cp1251. Default: detected."),
    click.option("--transpose", is_flag=True, help="Your table has a column for each data set."),
    click.option(
        "--ignore",
        metavar="NAME",
        multiple=True,
        help="Leave out a row or column of your table; may be repeated.",
    ),
    click.option(
        "--keep",
        metavar="NAME",
        multiple=True,
        help="Read a row or column that was taken for a summary or a size; may be repeated.",
    ),
]


def comparison_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_COMPARISON_OPTIONS + _STYLE_OPTIONS + _LAYOUT_OPTIONS):
        function = option(function)
    return function


@click.command("stats")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@comparison_options
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json", "markdown", "latex", "csv"], case_sensitive=False),
    default="text",
    show_default=True,
)
@click.option("--full", is_flag=True, help="In text, show every score and the test of every pair.")
def command(paths: tuple[Path, ...], output_format: str, full: bool, **choices: Any) -> None:
    """Name the best method, rank the others and test their differences.

    PATH is a results folder, a folder of them such as results/, or any table of scores, wide or
    long. Results folders of one name are pooled.
    """
    from mcc.report.statistics import statistics_text

    text = statistics_text(paths, Options(**choices), output_format, full)
    # A redirected file should be UTF-8 whatever the console's code page.
    click.echo(text if output_format == "text" else text.encode(), nl=False)
