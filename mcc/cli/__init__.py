"""The `mcc` command. Each subcommand imports its work only when it runs, so help is instant."""

import gc
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from mcc import __version__
from mcc.common.errors import InputError, Notice

CONTEXT_SETTINGS = {"help_option_names": ["-h", "--help"]}
_MODULES = {
    "init": "init",
    "run": "run",
    "stats": "stats",
    "report": "report",
    "export": "export",
    "fit": "fit",
    "predict": "predict",
    "reproduce": "reproduce",
    "datasets": "datasets",
    "list": "listing",
}


def _print_notices() -> None:
    seen: set[str] = set()

    def show(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        from tqdm import tqdm

        label = "Notice" if issubclass(category, Notice) else category.__name__
        if str(message) not in seen:
            seen.add(str(message))
            tqdm.write(f"{label}: {message}", file=sys.stderr)

    warnings.simplefilter("always", Notice)
    warnings.showwarning = show


class Command(click.Command):
    """A command that prints each notice once, and ends bad input with a message and exit 2."""

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(50_000)  # The default searches the libraries' many objects too often.
        for stream in (sys.stdout, sys.stderr):
            # A name that the console's code page lacks must not end a long run.
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(errors="backslashreplace")
        with warnings.catch_warnings():
            _print_notices()
            try:
                return super().invoke(ctx)
            except InputError as error:
                click.echo(f"Error: {error}", err=True)
                ctx.exit(2)


class _Subcommands(Command, click.Group):
    """A group that imports a subcommand's module only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        return import_module(f"mcc.cli.{_MODULES[cmd_name]}").command


@click.group(cls=_Subcommands, context_settings=CONTEXT_SETTINGS)
@click.version_option(__version__, prog_name="mcc")
def main() -> None:
    """Find out which way of combining classifiers wins on multiclass data.

    \b
    mcc init data/*.csv               write a config for your files
    mcc run CONFIG                    run it (try: mcc run ppc)
    mcc report results/NAME           see the answer in full
    mcc fit results/NAME --out MODEL  fit the winner
    mcc predict MODEL FILE            label new rows
    """
