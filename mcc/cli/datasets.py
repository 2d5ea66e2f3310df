"""`mcc datasets`."""

from pathlib import Path

import click

from mcc.common.errors import notice

_target = click.option("--target", metavar="COLUMN", help="The column of labels.")
_encoding = click.option(
    "--encoding", help="That of a text file, such as cp1251. Default: detected."
)


@click.group("datasets")
def command() -> None:
    """List, fetch, show and export data sets."""


@command.command("list")
def list_sets() -> None:
    """List the built-in sets and the catalogue's."""
    from mcc.data.sources.overview import listing

    click.echo(listing())


@command.command(short_help="Download the catalogue's sets into the cache.")
@click.argument("names", nargs=-1)
def fetch(names: tuple[str, ...]) -> None:
    """Download the catalogue's sets called NAMES, or all of them. Exits 1 if any cannot be had."""
    from mcc.data.sources import catalogue
    from mcc.data.sources.downloads import UnavailableError

    rows = [catalogue.catalogue_row(name) for name in names]
    copies = []
    for row in rows or catalogue.catalogue().values():
        try:
            catalogue.fetch(row)
        except UnavailableError as error:
            notice(str(error))
        copies.append(catalogue.local_copy(row))
        click.echo(f"{row.label}  {copies[-1] or 'not available'}")
    if not all(copies):
        raise click.exceptions.Exit(1)


@command.command(short_help="Show how mcc reads a data set.")
@click.argument("sources", nargs=-1, required=True)
@_target
@_encoding
def show(sources: tuple[str, ...], target: str | None, encoding: str | None) -> None:
    """Show the classes and columns of SOURCES: names such as public:vowel, files or folders."""
    from mcc.data.collect import collect
    from mcc.data.sources.overview import description, entry_for

    entries = [entry_for(each, target, encoding) for each in sources]
    found = collect(entries, Path(), None, strict=True)
    click.echo("\n\n\n".join(description(dataset) for dataset, _ in found.datasets))


@command.command(short_help="Write a data set as CSV or ARFF.")
@click.argument("source")
@click.option(
    "-o", "--out", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output."
)
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["csv", "arff"], case_sensitive=False),
    help="Default: as the suffix of --out says, or else csv.",
)
@click.option(
    "--hold-out", type=click.Path(path_type=Path), help="Move a fifth of each class to this file."
)
@_target
@_encoding
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def export(
    source: str, out: Path | None, file_format: str | None, hold_out: Path | None,
    target: str | None, encoding: str | None, force: bool,
) -> None:  # fmt: skip
    """Write SOURCE as mcc reads it, with the target last."""
    from mcc.data.folds import Splitter
    from mcc.data.formats.export import exported, save
    from mcc.data.load import load_one
    from mcc.data.sources.overview import entry_for

    dataset = load_one(entry_for(source, target, encoding))
    if hold_out:
        dataset, held = map(dataset.take, Splitter(5).folds(dataset.labels, seed=0).pairs[0])
        save(exported(held, file_format, hold_out), hold_out, force)
    text = exported(dataset, file_format, out)
    if out:
        save(text, out, force)
    else:
        click.echo(text.encode(), nl=False)
