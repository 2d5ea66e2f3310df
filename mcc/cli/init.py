"""`mcc init`."""

from pathlib import Path

import click


@click.command("init", short_help="Write a config for your files.")
@click.argument("files", nargs=-1, required=True)
@click.option(
    "-o",
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="mcc.yaml",
    show_default=True,
    help="The config to write.",
)
@click.option(
    "--target",
    metavar="[FILE=]COLUMN",
    multiple=True,
    help="The column of labels, if mcc guesses wrong: of all files, or of one.",
)
@click.option("--drop", metavar="[FILE=]COLUMN", multiple=True, help="A column to leave out.")
@click.option(
    "--encoding", metavar="NAME", help="Of text files, such as cp1251, if mcc guesses wrong."
)
@click.option(
    "--dates",
    type=click.Choice(["day-first", "month-first"]),
    help="How to read 01/02/2024, where no date shows it.",
)
@click.option("--force", is_flag=True, help="Replace the config if it exists.")
def command(
    files: tuple[str, ...],
    out: Path,
    target: tuple[str, ...],
    drop: tuple[str, ...],
    force: bool,
    **reading: str | None,
) -> None:
    """Look at data FILES, and write and print a config that compares methods on them.

    FILES are ARFF, KEEL, CSV, TSV, .xlsx, .npz, Parquet or LIBSVM files, or folders, globs or zip
    files of them. The study keeps all rows, and leaves out the methods that would be slow.
    """
    from mcc.data.formats.export import save
    from mcc.scaffold.starter import starter_config

    starter = starter_config(files, out.parent, target, drop, **reading)
    save(starter.text, out, force)
    click.echo(starter.text)
    for summary in starter.summaries:
        click.echo(summary, err=True)
    quoted = f'"{out}"' if " " in str(out) else out
    click.echo(
        f"Wrote {out}. Next:\n  mcc run {quoted}\n  mcc report results/{starter.name}", err=True
    )
