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
    if not force:
        manifest_of_other_code(plan, folder)
    for group in by_key(plan):
        planned, run = group[0], group[0].run
        is_due = force or bool(missing_methods(group, store.load(planned.key)))
        memory, disk = max(memory, run.memory_bytes), disk + run.disk_bytes
        rows.append(
            {"dataset": run.data.dataset.name, "learner": run.learner, **planned.sweep}
            | {"methods": len(run.methods), "runs": 1, "to do": int(is_due)}
            | {"fits": run.n_fits * is_due, "seconds": run.cost * is_due}
        )
    counted = ["runs", "to do", "fits", "seconds"]
    table = pd.DataFrame(rows)
    table = table.groupby([*table.columns.drop(counted)], sort=False, as_index=False).sum()
    runs, due, fits, seconds = (table[name].sum() for name in counted)
    time = f"{seconds / 60:,.0f} minutes" if seconds > 120 else f"{max(seconds, 1):.0f} s"
    return (
        f"{table.round(1).to_string(index=False)}\n\n"
        f"{runs:,} runs, {due:,} of them still to do, with about {fits:,} fits, into {folder}\n"
        f"Roughly {time} of CPU time, which the cores share; {_WORKER_MB + memory / 2**20:,.0f} MB "
        f"of memory for each worker; and {max(disk / 2**20, 1):,.0f} MB on disk.\n"
        "The time can be off by a factor of three, and by more for a learner that is not built in."
    )
