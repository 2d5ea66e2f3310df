from pathlib import Path

import pytest
from click.testing import CliRunner

from mcc.cli import main


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data and reference outputs beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared, whose outside data is not part of the repository")
    return folder


@pytest.fixture(scope="session")
def cli():
    """Run `mcc` in this process: `cli("stats", path)` has exit_code, stdout and stderr."""

    def invoke(*arguments):
        return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)

    return invoke
