"""Evidence from results folders, or from the thesis's own tables."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import pandas as pd

from mcc.common.errors import InputError, notice
from mcc.results.folder import MANIFEST, SCORES, read_manifest
from mcc.stats.results_folder import read_results
from mcc.thesis import published
from mcc.thesis.evidence import Evidence, ExperimentScores
from mcc.thesis.setups import SETUPS, studies_of

_METRICS = ["accuracy", "rectified_brier"]
_KEYS = ["dataset", "repeat", "learner", "method"]
_CURE = "Run `mcc reproduce` with --seeds again."


def is_results_folder(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() and (folder / SCORES).is_file()


def experiment_name(folder: Path) -> str:
    return str(read_manifest(folder).get("name"))


def _read_study(folder: Path, name: str) -> ExperimentScores:
    experiment = read_results(folder)
    scores = experiment.scores
    facts = pd.DataFrame(experiment.manifest.get("datasets") or {"name": [], "source": []})
    # The built-in waveform and synthetic-control only share their names with the thesis's files.
    if not name.endswith("-synthetic"):
        facts = facts[~facts["source"].astype(str).str.startswith("builtin:")]
    facts = facts[facts["name"].isin(SETUPS[name].datasets)].drop_duplicates("name", keep="last")
    scores = scores[scores["dataset"].isin(facts["name"])]
    columns = {key: scores[key] for key in _KEYS[:-1]} | {"repeat": scores["repeat"].astype(int)}
    first, *more = (scores.get(key, "") for key in SETUPS[name].named_by)
    columns["method"] = sum(("/" + part for part in more), first)
    for key in experiment.sweep:
        if key not in SETUPS[name].named_by:
            columns[key.rpartition(".")[2]] = pd.to_numeric(scores[key], errors="coerce")
    table = pd.DataFrame(columns)
    # The thesis runs no method under several selections, and sweeps only numbers.
    is_foreign = table.duplicated(keep=False) | table.isna().any(axis=1)
    metrics = 100 * scores[[metric for metric in _METRICS if metric in scores]]
    return ExperimentScores(table.join(metrics)[~is_foreign], facts.set_index("name"), folder)


def seed_folder(results: Path, seed: int) -> Path:
    """Return where a further seed keeps its experiments, under the same names as in `results`."""
    return results / f"seed-{seed}"


def further_seeds(results: Path) -> list[int]:
    return list(takewhile(lambda seed: seed_folder(results, seed).is_dir(), count(1)))


def _check_is_a_repeat(manifest: dict[str, Any], first: dict[str, Any], seed: int) -> None:
    if first["config"]["seed"] == seed or manifest["config"] != first["config"] | {"seed": seed}:
        raise InputError(f"Its config is not the first seed's with seed {seed}. {_CURE}")
    if manifest.get("code") != first.get("code"):
        raise InputError(f"Other code made it than made the first seed. {_CURE}")


def _read_studies(
    results: Path, names: Iterable[str], first: Evidence | None = None, seed: int = 0
) -> dict[str, ExperimentScores]:
    studies = {}
    for name in names:
        folder = results / name
        try:
            if not is_results_folder(folder) or experiment_name(folder) != name:
                continue
            if not (manifest := read_manifest(folder)).get("complete"):
                raise InputError("It is incomplete. Run it again to finish it.")
            if first and (original := first.studies[name].folder):
                _check_is_a_repeat(manifest, read_manifest(original), seed)
            studies[name] = _read_study(folder, name)
        except InputError as error:
            notice(f"{folder.relative_to(results.parent) if first else name} is left out. {error}")
    return studies


def read_chapter(folder: Path, chapter: str, n_seeds: int | None = None) -> Evidence:
    """The main results in `folder`, with the studies and the further seeds that lie beside it."""
    results, names = folder.resolve().parent, studies_of(chapter)
    studies = {chapter: _read_study(folder, chapter)} if chapter in names else {}
    studies |= _read_studies(results, (name for name in names if name != chapter))
    first = Evidence({name: each for name, each in studies.items() if len(each.scores)}, folder)
    others = []
    for seed in further_seeds(results)[: n_seeds and n_seeds - 1]:
        its = seed_folder(results, seed)
        others.append(Evidence(_read_studies(its, first.studies, first, seed), its / chapter))
    return replace(first, other_seeds=[each for each in others if each.studies])


def thesis_evidence() -> Evidence:
    """The thesis's printed means, as if they were the results of a run."""
    studies, facts = {}, published.datasets("5.2")
    for name, setup in SETUPS.items():
        if setup.tables:
            cells = pd.concat(map(published.scores, setup.tables)).assign(repeat=0)
            scores = cells.pivot(index=_KEYS, columns="metric", values="mean").reset_index()
            studies[name] = ExperimentScores(scores, facts)
    return Evidence(studies, extracts={"entropies": facts["entropy"].reset_index()})
