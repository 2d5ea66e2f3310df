"""`mcc predict`."""

from pathlib import Path

import click

from mcc.common.errors import InputError


def _check_is_replaceable(out: Path, model: Path, file: str, force: bool) -> None:
    from mcc.data.sources.paths import find_sources

    if not out.is_file():
        raise InputError(f"{out} is not a file. For standard output, leave out --out.")
    for read in (model.expanduser(), *(each.path for each in find_sources(file, Path()))):
        if read.exists() and out.samefile(read):
            raise InputError(
                f"--out would replace {read}, which is being read. Choose another file."
            )
    if not force:
        raise InputError(f"{out} exists. Choose another file, or give --force to replace it.")


@click.command("predict", short_help="Label a file with a saved model.")
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("file")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output."
)
@click.option("--probabilities", is_flag=True, help="Add a column for each class.")
@click.option("--keep", metavar="COLUMN", multiple=True, help="Copy this column, such as an id.")
@click.option("--encoding", help="That of FILE, such as cp1251. Default: detected.")
@click.option("--trust", is_flag=True, help="Let the model run the outside code that it names.")
@click.option("--force", is_flag=True, help="Replace --out if it exists.")
def command(
    model: Path, file: str, out: Path | None, probabilities: bool, keep: tuple[str, ...],
    encoding: str | None, trust: bool, force: bool,
) -> None:  # fmt: skip
    """Write a CSV with the column `predicted`, and a row for each row of FILE.

    MODEL is a file of `mcc fit`. If FILE has labels, the score is printed too.
    """
    import joblib

    from mcc.common.atomic import write_atomically
    from mcc.common.threads import using_threads
    from mcc.model.labelling import Labeller
    from mcc.model.loading import load_model

    if out and out.exists():
        _check_is_replaceable(out, model, file, force)
    click.get_current_context().with_resource(using_threads(joblib.cpu_count()))
    labeller = Labeller(load_model(model, trust), file, probabilities, keep)
    if out:
        write_atomically(out, "".join(labeller.csv_blocks(encoding)))
        click.echo(f"Wrote {labeller.n_rows:,} rows to {out}.", err=True)
    else:
        for text in labeller.csv_blocks(encoding):
            click.echo(text.encode(), nl=False)
    if line := labeller.score_line():
        click.echo(line, err=out is None)
