"""`mcc run`."""

from pathlib import Path
from typing import Any

import click

INTERRUPTED = 130


@click.command("run")
@click.argument("config")
@click.option("--out", type=click.Path(path_type=Path), help="Default: results/NAME.")
@click.option("--jobs", type=click.IntRange(min=1), help="Cores to use. Default: all.")
@click.option("--set", "overrides", multiple=True, metavar="KEY.PATH=VALUE", help="Override a key.")
@click.option("--strict", is_flag=True, help="Make a data set that cannot be had an error.")
@click.option("--dry-run", is_flag=True, help="List the runs and the fits, and do none.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@click.option("--force", is_flag=True, help="Delete the stored results and compute them anew.")
def command(config: str, out: Path | None, **options: Any) -> None:
    """Run a config, or resume it.

    CONFIG is a YAML file, a folder of `mcc export`, or the name of a shipped one, such as ppc.
    """
    run_config(config, out, **options)


def run_config(
    config: str,
    out: Path | None,
    jobs: int | None,
    overrides: tuple[str, ...],
    strict: bool,
    dry_run: bool,
    scheduler: str | None,
    force: bool,
    with_summary: bool = True,
) -> Path:
    """Do the command's work, and return the results folder."""
    from mcc.config.file import ConfigFile

    config_file = ConfigFile.read(config, overrides)
    try:
        from mcc.api.results import run_study
        from mcc.experiment.plan import make_plan
        from mcc.experiment.preview import preview_text
        from mcc.experiment.runner import default_folder
        from mcc.report.summary import summary_text

        plan = make_plan(config_file, strict)
        folder = out or default_folder(plan.name)
        if dry_run:
            click.echo(preview_text(plan, folder, force))
            return folder
        tally = run_study(config_file, plan, folder, jobs, scheduler, force)
    except KeyboardInterrupt:
        again = "the same command without --force" if force else "the same command"
        click.echo(f"\nInterrupted. Finished runs are kept: to resume, run {again}.", err=True)
        raise SystemExit(INTERRUPTED) from None
    if with_summary:
        click.echo(summary_text(tally.tables))
    click.echo(tally.describe(folder), err=True)
    if plan.fallback_notice:
        click.echo(f"Notice: {plan.fallback_notice}", err=True)
    if tally.n_failed:
        raise SystemExit(1)
    return folder
