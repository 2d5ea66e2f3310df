"""`mcc predict`."""

from pathlib import Path

import click

from mcc.common.errors import InputError


@click.command("predict", short_help="Label a file with a saved model.")
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("file")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output."
)
@click.option("--probabilities", is_flag=True, help="Add a column for each class.")
@click.option("--keep", metavar="COLUMN", multiple=True, help="Copy this column, such as an id.")
def command(
    model: Path, file: str, out: Path | None, probabilities: bool, keep: tuple[str, ...]
) -> None:
    """Write a CSV with the column `predicted`, and a row for each row of FILE.

    MODEL is a file of `mcc fit`. Opening one runs code, so use only models that you trust.
    If FILE has labels, the score is printed too.
    """
    from mcc.common.atomic import write_atomically
    from mcc.model.fitted import load_model
    from mcc.model.labelling import Labeller

    if out and out.exists() and not out.is_file():
        raise InputError(f"{out} is not a file. For standard output, leave out --out.")
    for given in (model, Path(file).expanduser()):
        if out and out.exists() and given.exists() and out.samefile(given):
            raise InputError(f"--out would replace {given}. Choose another file.")
    labeller = Labeller(load_model(model), file, probabilities, keep)
    if out:
        write_atomically(out, "".join(labeller.csv_blocks()))
        click.echo(f"Wrote {labeller.n_rows:,} rows to {out}.", err=True)
    else:
        for text in labeller.csv_blocks():
            click.echo(text.encode(), nl=False)
    if line := labeller.score_line():
        click.echo(line, err=out is None)
