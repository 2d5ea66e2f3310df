"""`mcc reproduce`."""

from pathlib import Path
from typing import Any

import click

from mcc.cli import run, stats
from mcc.common.errors import InputError

_RUN_OPTIONS = [each for each in run.command.params if each.name not in ("config", "out")]


@click.command("reproduce", params=_RUN_OPTIONS, short_help="Redo a chapter of the thesis.")
@click.argument(
    "name", type=click.Choice(["chapter3", "chapter4", "chapter5", "kde", "replication"])
)
@click.option(
    "--out", type=click.Path(path_type=Path), help="Holds a folder for each run. Default: results."
)
@click.option(
    "--seeds",
    type=click.IntRange(1, 100),
    default=1,
    metavar="N",
    help="Judge each claim on seeds 0 to N - 1, in N times as long. Default: one seed.",
)
@click.pass_context
def command(
    context: click.Context, name: str, out: Path | None, seeds: int, **options: Any
) -> None:
    """Run a chapter of Reid (2010), judge its claims and write its report.

    The main tables are printed before the further studies start. kde does the same for the claims
    of Santhanam et al. (2016), and replication judges the claims again on 39 fresh data sets. The
    options apply to every config that is run.
    """
    from mcc.config.file import shipped_configs
    from mcc.experiment.workers.local import keeping_workers
    from mcc.report.page import write_report
    from mcc.thesis.report import compared
    from mcc.thesis.setups import studies_of
    from mcc.thesis.sources import seed_folder

    if seeds > 1 and any(each.partition("=")[0].strip() == "seed" for each in options["overrides"]):
        raise InputError("--seeds chooses the seeds itself. Leave out either it or --set seed.")
    context.with_resource(keeping_workers())
    configs, is_dry = shipped_configs(), options["dry_run"]
    studies = [stem for stem in studies_of(name) if stem in configs]

    def run_config(stem: str, results: Path | None, *more: str) -> Path:
        given: dict[str, Any] = options | {"overrides": (*options["overrides"], *more)}
        folder = results / stem if results else None
        is_main = stem == name and not more  # The claims sum up the rest.
        return run.run_config(str(configs[stem]), folder, with_summary=is_main, **given)

    folder = run_config(name, out)
    if not is_dry and name in ("kde", "replication"):
        context.invoke(stats.command, paths=[folder])
    elif not is_dry:
        click.echo(compared(folder, 1).text(with_claims=False), nl=False)
    for stem in studies:
        if stem != name:
            run_config(stem, out)
    for seed in range(1, seeds):
        click.echo(f"Seed {seed}, of seeds 0 to {seeds - 1}.", err=True)
        for stem in studies:
            run_config(stem, seed_folder(folder.parent, seed), f"seed={seed}")
    if not is_dry:
        judged = compared(folder, seeds)
        click.echo(judged.text(), nl=False)
        click.echo(write_report(folder, judged.blocks()))
