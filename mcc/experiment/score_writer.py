"""The scores so far, and the files that summarise them: runs/*.csv, scores.csv, the manifest."""

import json
import math
import platform
import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import mcc
from mcc.common.errors import InputError, notice
from mcc.common.spreadsheet import csv_text
from mcc.data.families import families
from mcc.experiment.plan import Plan, PlannedRun
from mcc.experiment.study import MethodId
from mcc.experiment.workers.job import reason_for
from mcc.results.folder import FORMAT, IDENTITY_COLUMNS, INDEX, MANIFEST, SCORES, UNFINISHED
from mcc.results.record import EFFORTS, Outcome, Record
from mcc.results.store import ResultStore
from mcc.selection.strategies import is_oracle

_DETAILS = (
    "seconds", "saw_test_rows", "search", "validation", "hyperparameters", "reduction_params",
    *EFFORTS,
)  # fmt: skip


def _in_natural_order(row: Sequence[Any]) -> list[tuple[float, str]]:
    """Names sort as text, repeats and swept numbers by value."""

    def value(cell: Any) -> float:
        try:
            return math.inf if math.isnan(float(cell)) else float(cell)
        except ValueError:
            return math.inf

    named = {0, 2, 3, 4}
    return [(0 if place in named else value(cell), str(cell)) for place, cell in enumerate(row)]


def _details(method: MethodId, outcome: Outcome) -> list[Any]:
    info = outcome.info
    cells = info | {"saw_test_rows": str(is_oracle(method.selection)).lower()}
    cells |= {name: f"{value:.4g}" for name, value in info.items() if name.endswith("seconds")}
    for column, key in [("hyperparameters", "subproblems"), ("reduction_params",) * 2]:
        cells[column] = json.dumps(info[key], ensure_ascii=False) if key in info else ""
    return [cells.get(name, "") for name in _DETAILS]


def _processor() -> str:
    """Python's own answer is only the architecture on Linux and macOS."""
    with suppress(OSError, TypeError):
        return re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]  # type: ignore[index]
    with suppress(OSError, subprocess.CalledProcessError):
        asked = ["sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.check_output(asked, stderr=subprocess.DEVNULL, text=True).strip()
    return platform.processor() or platform.machine()


class ScoreWriter:
    """Computes the metrics of finished runs, and writes the tables of a results folder."""

    def __init__(self, plan: Plan, store: ResultStore, replaced: dict[str, Any] | None) -> None:
        """`replaced` is the manifest of other code's tables, which stay until ours are complete."""
        self._plan, self._store, self._replaced = plan, store, replaced
        self.keeps_old_tables = replaced is not None
        self._rows: dict[PlannedRun, list[list[Any]]] = {}
        self.failures: dict[PlannedRun, str] = {}
        self._columns = [*IDENTITY_COLUMNS, *plan.config.sweep, *plan.metrics]
        self._fixed_facts = self._facts()

    def fail(self, group: Sequence[PlannedRun], reason: str) -> None:
        notice(f"Failed: {group[0].label}: {reason}")
        for planned in group:
            earlier = self.failures.get(planned, "")
            if reason not in earlier:
                self.failures[planned] = f"{earlier} Also {reason}" if earlier else reason

    def _measure(self, planned: PlannedRun, record: Record, outcome: Outcome) -> list[Any]:
        values: list[Any] = []
        for name, metric in self._plan.metrics.items():
            try:
                given = record.labels, outcome.predicted, outcome.probabilities
                value = metric.for_classes(record.classes)(*given)
                values.append(float(f"{value:.15g}"))
            except Exception as error:
                self.fail([planned], f"The metric {name} raised {reason_for(error)}")
                values.append("")
        return values

    def enter(self, group: Sequence[PlannedRun], record: Record) -> None:
        """Score the planned runs that share a record, and write that run's CSV."""
        table: list[list[Any]] = [[*self._columns, *_DETAILS]]
        for planned in group:
            run, self._rows[planned] = planned.run, []
            for method in run.methods:
                if outcome := record.outcomes.get(method.key):
                    row = [run.data.dataset.name, run.repeat, run.learner, *method[:2]]
                    row += [*planned.sweep.values(), *self._measure(planned, record, outcome)]
                    self._rows[planned].append(row)
                    table.append(row + _details(method, outcome))
        self._write_unless_held(f"runs/{self._store.stem_of(group[0].key)}.csv", csv_text(table))

    def _write_unless_held(self, name: str, text: str) -> bool:
        """Write a table. On Windows that fails while a spreadsheet has it open: then say so."""
        try:
            self._store.write(name, text)
        except InputError as error:
            path = self._store.folder / name
            if not (isinstance(error.__cause__, PermissionError) and path.exists()):
                raise
            notice(
                f"{path} cannot be replaced just now, and is out of date. If a program has it "
                "open, close it. The run goes on, and running again brings the file up to date."
            )
            return False
        return True

    def _facts(self) -> dict[str, Any]:
        plan = self._plan
        datasets: dict[tuple[str, ...], dict[str, Any]] = {}
        family_of = families([planned.run.data.dataset for planned in plan.entries])
        for planned in plan.entries:
            run, dataset = planned.run, planned.run.data.dataset
            if (at := (dataset.name, *planned.sweep.values())) not in datasets:
                datasets[at] = {
                    "name": dataset.name,
                    "sweep": planned.sweep,
                    "source": dataset.source,
                    "digest": dataset.digest,
                    "family": family_of[dataset.name],
                    "leaks": run.data.leaks,
                    **dataset.describe(),
                    "classes": run.n_classes,
                    "train": run.n_train,
                    "test": run.n_test,
                    "splits": {},
                }
            datasets[at]["splits"][run.repeat] = run
        for facts in datasets.values():
            runs = [run for _, run in sorted(facts["splits"].items())]
            facts["splits"] = [run.split_digest for run in runs]
            n_rows = sum(run.n_train + run.n_test for run in runs)
            facts["test_fraction"] = sum(run.n_test for run in runs) / n_rows
        metrics = {
            name: {key: getattr(metric, key) for key in ("higher_is_better", "reads_probabilities")}
            for name, metric in plan.metrics.items()
        }
        return {
            "format": FORMAT,
            "name": plan.name,
            "mcc": mcc.__version__,
            "kind": plan.kind,
            "config": plan.config.model_dump(mode="json"),
            "sweep": list(plan.config.sweep),
            "metrics": metrics,
            "datasets": list(datasets.values()),
            "learners": plan.entries[0].study.learners,
            "methods": {
                "/".join([each.run.learner, *method[:2], *each.sweep.values()]): method.key
                for each in plan.entries
                for method in each.run.methods
            },
            "processor": _processor(),
            "skipped": plan.skipped,
            "expected_rows": sum(len(planned.run.methods) for planned in plan.entries),
        }

    def write(self, is_last: bool = False) -> None:
        """Write scores.csv, the index and the manifest."""

        def identity(planned: PlannedRun) -> dict[str, Any]:
            run = planned.run
            named = {"dataset": run.data.dataset.name, "repeat": run.repeat, "learner": run.learner}
            return named | {"sweep": planned.sweep}

        planned_runs = self._plan.entries
        rows = sorted((row for each in self._rows.values() for row in each), key=_in_natural_order)
        failed = [
            identity(e) | {"reason": self.failures[e]} for e in planned_runs if e in self.failures
        ]
        complete = len(rows) == self._fixed_facts["expected_rows"] and not failed
        index = [
            identity(planned)
            | {"file": self._store.stem_of(planned.key)}
            | {"methods": [method._asdict() for method in planned.run.methods]}
            for planned in planned_runs
            if self._rows.get(planned)
        ]
        loaded = {"code": self._plan.code_keys, "versions": self._plan.versions}
        manifest = self._fixed_facts | loaded | {"failed": failed, "complete": complete}
        tables = [
            (MANIFEST, json.dumps(manifest, indent=1, ensure_ascii=False) + "\n"),
            (INDEX, json.dumps(index) + "\n"),
            (SCORES, csv_text([self._columns, *rows])),
        ]
        if (self._store.folder / MANIFEST).exists():
            tables.reverse()  # A manifest is replaced only once its scores are there.
        # Tables that had gaps themselves need not wait for a run that may always fail.
        old = self._replaced
        gives_way = old is None or complete or (is_last and not old.get("complete"))
        self.keeps_old_tables = not (gives_way and all(self._write_unless_held(*t) for t in tables))
        if self.keeps_old_tables:
            for name, text in tables:
                self._write_unless_held(f"{UNFINISHED}/{name}", text)
        else:
            self._store.drop_unfinished()
