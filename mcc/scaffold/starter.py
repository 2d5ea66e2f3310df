"""The config that `mcc init` writes for a user's files."""

import json
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from mcc.common import folders
from mcc.data.sources.paths import DataSource
from mcc.scaffold.proposal import Proposal, proposals_for
from mcc.scaffold.sizing import FULL_REPEATS, LEARNERS, REDUCTIONS, Size, size_study

_YAML_WORDS = re.compile(r"(?i)y|n|yes|no|on|off|true|false|null")
_TEMPLATE = """\
# Paths are relative to this file. `mcc list` shows every learner, reduction and metric.
name: {name}

datasets:
{datasets}

splits: {{repeats: {repeats}, test_fraction: 0.3333}}

# Add `search: svm121` to the svm to tune it, at some cost in time.
learners:
{learners}

# multi is the learner alone; the others combine its two-class models.
reductions: [{reductions}]

# The first metric is the one that is reported by default.
{metrics}
"""
_METRICS = "metrics: [accuracy, rectified_brier]"
_METRICS_FOR_IMBALANCE = """\
metrics: [balanced_accuracy, accuracy, rectified_brier]
search_metric: balanced_accuracy
class_weight: balanced  # train as if the classes were equally common"""
_COMMENTS = {"group": "never on both sides of a split", "time": "test only on later rows"}


@dataclass(frozen=True)
class Starter:
    """A first config: its experiment's name and its YAML text."""

    name: str
    text: str
    summaries: list[str]
    """For each data set, a sentence on what was taken for its target; then one on the time."""


def starter_config(
    paths: Sequence[str],
    folder: Path,
    targets: Sequence[str] = (),
    drops: Sequence[str] = (),
    **reading: str | None,
) -> Starter:
    """Look at `paths`, and return a config for them that is to be saved in `folder`."""
    proposals = proposals_for(paths, targets, drops, reading)
    is_imbalanced = any(each.found.is_imbalanced for each in proposals)
    size = size_study([each.dataset for each in proposals], is_imbalanced)
    name = _experiment_name(proposals)
    text = _TEMPLATE.format(
        name=_scalar(name),
        datasets="\n".join(line for each in proposals for line in _entry_lines(each, folder)),
        repeats=size.repeats,
        learners="\n".join(_learner_lines(size)),
        reductions=", ".join(REDUCTIONS),
        metrics=_METRICS_FOR_IMBALANCE if is_imbalanced else _METRICS,
    )
    return Starter(name, text, [*map(_summary, proposals), _size_summary(size)])


def _experiment_name(proposals: list[Proposal]) -> str:
    parents = {each.files.first.path.absolute().parent.name for each in proposals}
    if len(proposals) == 1:
        name = proposals[0].files.name
    else:
        name = parents.pop() if len(parents) == 1 else ""
    name = folders.safe_name(name).strip("_-")
    # results/reference holds published results.
    return folders.safe_name(name) if name and name.lower() != "reference" else "study"


def _summary(proposal: Proposal) -> str:
    y, files = proposal.dataset.y, proposal.files
    kind = "bins" if proposal.found.bins else "classes"
    where, tested = files.first.label, ""
    if len(files.pairs) > 1:
        where, tested = files.name, f" Its {len(files.pairs)} pairs of fold files are its repeats."
    elif files.pairs:
        tested = f" It is tested on {files.pairs[0][1].label}."
    counts = f"{y.nunique():,} {kind}, {len(y):,} rows"
    return f"{where}: took '{y.name}' for the target ({counts}).{tested}"


def _size_summary(size: Size) -> str:
    cuts = []
    if size.trial_rows:
        cuts.append(f"scores on all rows only the methods that did best on {size.trial_rows:,}")
    if size.repeats < FULL_REPEATS:
        cuts.append(f"has {size.repeats} repeats, not {FULL_REPEATS}")
    if absent := [name for name in size.cut if name not in size.kept]:
        cuts.append(f"leaves out {', '.join(absent)}")
    for reduction in REDUCTIONS:
        if names := [name for name in size.kept if reduction in size.cut.get(name, ())]:
            cuts.append(f"leaves out {reduction} for {', '.join(names)}")
    minutes = math.ceil(size.cpu_seconds / 60)  # The estimate is often half the real time.
    about = f"up to about {minutes} minutes" if minutes > 1 else "a minute or less"
    saving = " To save time, it:" + "".join(f"\n  {cut}" for cut in cuts) if cuts else ""
    return f"Once the learners are compiled, the study should take {about} on 2 cores.{saving}"


def _learner_lines(size: Size) -> list[str]:
    lines, why = [], "too slow, or behind on a sample" if size.trial_rows else "too slow"
    for name, entry in LEARNERS.items():
        if name in size.kept and name in size.cut:
            entry = entry | {"reductions": list(size.kept[name])}
        flow = yaml.safe_dump(entry, default_flow_style=True, sort_keys=False, width=math.inf)
        line = f"{name}: {flow.strip()}"
        if name in size.kept:
            slow = f"  # {why}: {', '.join(size.cut[name])}" if name in size.cut else ""
            lines.append(f"  {line}{slow}")
        elif name in size.cut:
            lines.append(f"  # {line}  # {why}")
    return lines


def _file_lines(proposal: Proposal, folder: Path) -> list[str]:
    def spelt(source: DataSource) -> str:
        return _scalar(_relative(source, folder))

    name, first, pairs = proposal.files
    if pairs and name != first.stem:
        listed = [
            f"      - {{train: {spelt(train)}, test: {spelt(test)}}}" for train, test in pairs
        ]
        return [f"  - name: {_scalar(name)}", "    pairs:  # replaces `splits`", *listed]
    tests = [f"    test: {spelt(test)}  # replaces `splits`" for _, test in pairs]
    return [f"  - path: {spelt(first)}", *tests]


def _entry_lines(proposal: Proposal, folder: Path) -> list[str]:
    found, entry, y = proposal.found, proposal.entry, proposal.dataset.y
    lines = [*_file_lines(proposal, folder), f"    target: {_scalar(str(y.name))}"]
    reading = entry.model_dump(include={"encoding", "dates"}, exclude_none=True)
    lines += [f"    {key}: {_scalar(value)}" for key, value in reading.items()]
    if entry.drop or found.columns("drop"):
        lines += ["    drop:", *(f"      - {_scalar(name)}" for name in entry.drop)]
    for key, column, finding, _ in found.leaks:
        if key == "drop":
            why = finding.removeprefix(f"'{column}' ")
            lines.append(f"      - {_scalar(column)}  # {why}")
        else:
            lines.append(f"    {key}: {_scalar(column)}  # {_COMMENTS[key]}")
    if found.bins:
        lines += ["    prepare:", f"      bins: {found.bins}  # the target looks continuous"]
    return lines


def _relative(source: DataSource, folder: Path) -> str:
    if source.scheme != "file":
        return source.label
    path = source.path.parent.resolve() / source.path.name
    try:
        written = Path(os.path.relpath(path, folder.resolve())).as_posix()
    except ValueError:  # On Windows, no relative path leads to another drive.
        written = path.as_posix()
    return f"{written}/{source.member}" if source.member else written


def _scalar(text: str) -> str:
    """Spell `text` so that every YAML reader takes it for a string."""
    is_plain = re.fullmatch(r"([^\W\d]|\.\./)[\w./-]*(:\w[\w-]*)?", text)
    if is_plain and not _YAML_WORDS.fullmatch(text):
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())
