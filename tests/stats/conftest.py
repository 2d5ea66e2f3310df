import json

import pytest


@pytest.fixture
def comparisons(cli):
    """The comparisons that `mcc stats ... --format json` prints."""

    def run(*arguments):
        result = cli("stats", *arguments, "--format", "json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)["comparisons"]

    return run
