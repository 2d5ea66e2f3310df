"""The command line of `python -m mcc.thesis`."""

import sys
import warnings
from pathlib import Path

import click

from mcc.errors import InputError, Notice


def _lines(target: str, results: Path | None) -> list[str]:
    if target == "publish":
        from mcc.thesis.publish import publish

        return [f"Published {folder}" for folder in publish(results or Path("results"))]
    if results is not None:
        raise InputError("Give one chapter's folder at a time.")
    from mcc.thesis.report import comparison_text

    return comparison_text(Path(target)).splitlines()


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("target")
@click.argument("results", type=click.Path(path_type=Path), required=False)
def main(target: str, results: Path | None) -> None:
    """Compare a chapter's results with Reid (2010), or publish results.

    \b
    python -m mcc.thesis results/chapter5     print its tables and claims beside the thesis's
    python -m mcc.thesis publish [RESULTS]    copy finished experiments to RESULTS/reference/
    """
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", Notice)
        try:
            lines, refusal = _lines(target, results), None
        except InputError as error:
            lines, refusal = [], error
    for message in dict.fromkeys(str(each.message) for each in caught):
        click.echo(f"Notice: {message}", err=True)
    if refusal:
        click.echo(f"Error: {refusal}", err=True)
        sys.exit(2)
    # A console's code page may lack ± or †.
    encoding = sys.stdout.encoding or "utf-8"
    click.echo("\n".join(lines).encode(encoding, "replace").decode(encoding))
