"""`mcc export`."""

from pathlib import Path

import click


@click.command("export")
@click.argument("results", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), help="A new folder.")
@click.option("--data", "with_data", is_flag=True, help="Copy the data files too.")
def command(results: Path, out: Path, with_data: bool) -> None:
    """Write what another person needs to repeat a study.

    That is its config, your code, the libraries' versions, each split's rows and the scores. Data
    is named by its source and hash.
    """
    from mcc.api.export.folder import export
    from mcc.api.results import read_folder

    read_folder(results)
    export(results, out, with_data)
    click.echo(f"Wrote {out}; see its README.md. To repeat the study: mcc run {out}", err=True)
