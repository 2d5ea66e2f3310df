"""`mcc fit`."""

from pathlib import Path

import click


@click.command("fit", short_help="Fit a study's winner to all rows, and save it.")
@click.argument("results", type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    metavar="MODEL",
    type=click.Path(path_type=Path),
    help="The file to write.",
)
@click.option("--dataset", metavar="NAME", help="Needed if the study has several.")
@click.option("--method", metavar="LEARNER/REDUCTION[/SELECTION]", help="Default: the winner.")
@click.option("--metric", metavar="NAME", help="What the winner is best at. Default: the first.")
@click.option(
    "--data",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Read the rows from here, if the data set has moved or grown.",
)
@click.option("--encoding", help="That of --data, such as cp1251. Default: as in the study.")
def command(
    results: Path,
    out: Path,
    dataset: str | None,
    method: str | None,
    metric: str | None,
    data: Path | None,
    encoding: str | None,
) -> None:
    """Fit the best method of the folder RESULTS to all rows of its data set, and save it.

    `mcc predict` applies the model file.
    """
    from mcc.api.results import read_folder
    from mcc.model.file import check_is_replaceable
    from mcc.model.from_study import fit_model
    from mcc.model.summary import summary_lines

    check_is_replaceable(out)
    expectation: list[str] = []
    model = fit_model(
        read_folder(results), dataset, method, metric, data, encoding, expectation.extend
    )
    model.save(out)
    click.echo("\n".join(summary_lines(model, expectation)))
    quoted = f'"{out}"' if " " in str(out) else out
    trust = " --trust" if model._about.outside else ""
    click.echo(f"Wrote {out}. Next: mcc predict {quoted} FILE{trust}", err=True)
