import pickle
import warnings

import pandas as pd
import pytest
import yaml

from mcc.experiment.workers.job import Reply, reason_for

BASE = {
    "name": "trial",
    "datasets": ["builtin:iris"],
    "splits": {"repeats": 2},
    "learners": {"tree": {"kind": "c45"}},
    "reductions": ["vpc", "ppc"],
}


class InlinePool:
    """Stands in for worker processes, which take seconds to start."""

    def __init__(self, n_cores, n_jobs, code, timeout):
        self.code = code

    def replies(self, jobs):
        for job in jobs:
            with warnings.catch_warnings(record=True) as caught:
                try:
                    reply = Reply(pickle.loads(pickle.dumps(job.make_task()))(1, self.code))
                except Exception as error:
                    reply = Reply(failure=reason_for(error))
            yield job, reply._replace(notices=[str(each.message) for each in caught])

    def close(self):
        pass


class Project:
    def __init__(self, folder, cli):
        self.folder, self.cli = folder, cli
        self.config, self.out = folder / "config.yaml", folder / "out"

    def write(self, **keys):
        self.config.write_text(yaml.safe_dump(BASE | keys, sort_keys=False), encoding="utf-8")
        return self.config

    def run(self, *flags, status=0, **keys):
        result = self.cli("run", self.write(**keys), "--out", self.out, *flags)
        assert result.exit_code == status, result.stderr
        return result

    @property
    def scores(self):
        return pd.read_csv(self.out / "scores.csv")


@pytest.fixture
def real_project(tmp_path, cli):
    """A folder with a config, run by real worker processes."""
    return Project(tmp_path, cli)


@pytest.fixture
def project(real_project, monkeypatch):
    monkeypatch.setattr("mcc.experiment.runner.LocalPool", InlinePool)
    return real_project


@pytest.fixture(scope="session")
def make_project():
    return Project
