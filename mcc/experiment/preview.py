"""What `mcc run --dry-run` prints."""

from pathlib import Path

import pandas as pd

from mcc.experiment.plan import Plan
from mcc.experiment.run_jobs import missing_methods
from mcc.experiment.runner import by_key, manifest_of_other_code
from mcc.results.store import ResultStore

_WORKER_MB = 300
"""Python, the libraries and the compiled kernels."""


def preview_text(plan: Plan, folder: Path, force: bool) -> str:
    store, rows, memory, disk = ResultStore(folder), [], 0.0, 0.0
    plan.look_into(folder, force)
    if not force:
        manifest_of_other_code(plan, folder)
    runs = [planned.run for planned in plan.entries]
    plan.entries[0].study.groundwork(runs, folder, plan.loaded.edits)
    for group in by_key(plan):
        stored = None if force else store.load(group[0].key)
        missing = missing_methods(group, stored)
        for planned in group:
            run, due = planned.run, [method for its, method in missing if its is planned]
            fits, seconds = 0, 0.0
            if due and planned is missing[0][0]:  # The values of a sweep may share their fits.
                fits, seconds = (run.n_fits, run.cost) if force else run.work_left(due, stored)
            memory = max(memory, run.memory_bytes * bool(due))
            disk += run.disk_bytes * len(due) / len(run.methods)
            rows.append(
                {"dataset": run.data.dataset.name, "learner": run.learner, **planned.sweep}
                | {"methods": len(run.methods), "runs": 1, "scores": len(run.methods)}
                | {
                    "to do": len(due),
                    "new": int(len(due) == len(run.methods)),
                    "fits": fits,
                    "seconds": seconds,
                }
            )
    counted = ["runs", "scores", "to do", "new", "fits", "seconds"]
    table = pd.DataFrame(rows)
    table = table.groupby([*table.columns.drop(counted)], sort=False, as_index=False).sum()
    n_runs, n_scores, n_due, n_new, fits, seconds = (table[name].sum() for name in counted)
    time = f"{seconds / 60:,.0f} minutes" if seconds > 120 else f"{max(seconds, 1):.0f} s"
    work = f"{n_runs:,} runs, {n_new:,} of them still to do"
    if any(row["to do"] and not row["new"] for row in rows):
        work = f"{n_runs:,} runs give {n_scores:,} rows of scores, {n_due:,} of them still to do"
    return (
        f"{table.drop(columns='new').round(1).to_string(index=False)}\n\n"
        f"{work}, with about {fits:,} fits, into {folder}\n"
        f"Roughly {time} of CPU time, which the cores share; {_WORKER_MB + memory / 2**20:,.0f} MB "
        f"of memory for each worker; and {max(disk / 2**20, 1):,.0f} MB on disk.\n"
        "The time can be off by a factor of three, and by more for a learner that is not built in."
    )
