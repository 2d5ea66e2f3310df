"""Running a study and using its results from Python. The commands call the same code."""

import os
from collections.abc import Mapping
from contextlib import suppress
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd

from mcc.api import frames
from mcc.common.errors import InputError, in_pythons_terms, notice
from mcc.common.prose import listed
from mcc.common.spreadsheet import restore
from mcc.config.file import ConfigFile
from mcc.config.from_python import GivenTables, read_config
from mcc.data.sources.memory import tables_in_memory
from mcc.experiment.plan import Plan, make_plan
from mcc.experiment.runner import Tally, default_folder, run_plan
from mcc.model.fitted import TrainedModel
from mcc.model.from_study import fit_model
from mcc.model.inputs import write_inputs
from mcc.report.answer import caveats
from mcc.report.document import Paragraph, Section
from mcc.report.summary import summary
from mcc.results.folder import MANIFEST, SCORES
from mcc.stats.answer import find_answer
from mcc.stats.experiment import Experiment
from mcc.stats.own_metrics import store_sums
from mcc.stats.results_folder import read_results


def read_folder(path: Path) -> Experiment:
    if (path / MANIFEST).is_file():
        return read_results(path)
    inside = [str(each.parent) for each in sorted(path.glob(f"*/{MANIFEST}"))]
    cure = f"Choose {listed(inside, 8, 'or')}." if inside else "Name the folder of a study."
    fault = "is not a results folder" if path.exists() else "does not exist"
    raise InputError(f"{path} {fault}. {cure}")


def run_study(
    source: ConfigFile,
    plan: Plan,
    folder: Path,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    tables: GivenTables | None = None,
) -> Tally:
    """Do the runs that the folder lacks, and keep what fitting a model will need."""
    tally = run_plan(plan, folder, jobs, scheduler, force)
    if tally.tables == folder:
        write_inputs(folder, source, plan, tables or GivenTables())
        store_sums(folder, plan.metrics)
    return tally


class Results:
    """A study's results folder, as `mcc.run` and `mcc.open_results` return it."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._experiment = read_folder(self.path)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"<mcc results: {len(self._experiment.scores):,} rows of scores in {self.path}>"

    def _repr_html_(self) -> str:
        from mcc.report.formats.html import fragment

        notes = [Paragraph(note, is_warning=True) for note in self._experiment.notes]
        return fragment(Section("", [*notes, *summary(self._experiment).blocks]))

    def _with_numbers(self, table: pd.DataFrame) -> pd.DataFrame:
        for name in ("repeat", *self._experiment.sweep):
            with suppress(ValueError):
                table[name] = pd.to_numeric(table[name])
        return table

    @property
    def scores(self) -> pd.DataFrame:
        """`scores.csv`. Names stay text, even one such as NA or 2021."""
        experiment = self._experiment
        keys = pd.read_csv(self.path / SCORES, dtype=str, keep_default_na=False)
        return self._with_numbers(keys[experiment.keys].map(restore).merge(experiment.scores))

    @in_pythons_terms()
    def predictions(self, dataset: str | None = None, method: str | None = None) -> pd.DataFrame:
        """Return a row for each test row of each repeat and method, with its probabilities."""
        return self._with_numbers(frames.predictions(self._experiment, dataset, method))

    @in_pythons_terms()
    def hyperparameters(
        self, dataset: str | None = None, method: str | None = None
    ) -> pd.DataFrame:
        """Return what the searches chose: a row for each model, and a column for each setting."""
        return self._with_numbers(frames.hyperparameters(self._experiment, dataset, method))

    @in_pythons_terms()
    def report(self, **options: Any) -> Path:
        """Write the report, with the options of `mcc.compare`, and return its page's path."""
        from mcc.api.comparison import options_from
        from mcc.report.page import write_report

        return write_report(self.path, options=options_from(options, "report"))

    @in_pythons_terms()
    def best(self, metric: str | None = None) -> pd.DataFrame:
        """Return each data set's best method, the score to expect of it, and a cheap equal."""
        answer = find_answer(self._experiment, metric)
        for note in [*self._experiment.notes, *caveats(answer)]:
            notice(note)
        return answer.by_dataset

    @in_pythons_terms()
    def fit(self, dataset: str | None = None, method: str | None = None) -> TrainedModel:
        """Fit the winner, or a method such as "svm/ppc", to all rows of a data set."""
        return fit_model(self._experiment, dataset, method)


@in_pythons_terms()
def run(
    config: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
) -> Results:
    """Run a config, or resume it, as `mcc run` does.

    `config` is a YAML file, the name of a shipped one, or a dict, in which a data set may be
    `{"name": ..., "X": ..., "y": ...}`. `out` defaults to results/NAME, and `jobs` to all cores.
    """
    if jobs is not None and (not isinstance(jobs, Integral) or jobs < 1):
        raise InputError(f"jobs is {jobs!r}. Give a number of cores, or None for all.")
    source, tables = read_config(config)
    with tables_in_memory(tables.frames):
        plan = make_plan(source)
    folder = default_folder(plan.name) if out is None else Path(out).expanduser()
    return Results(run_study(source, plan, folder, jobs, tables=tables).tables)


@in_pythons_terms()
def open_results(path: str | os.PathLike[str]) -> Results:
    """Open the results folder of one study."""
    return Results(Path(path).expanduser())
