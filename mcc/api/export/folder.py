"""Writing an exported folder, and checking that it plans the very study that was run."""

import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from mcc.api.export.config import config_text, written_paths
from mcc.api.export.data import placed_data
from mcc.api.export.readme import readme_text
from mcc.api.export.splits import split_tables
from mcc.common.errors import InputError, notice
from mcc.common.prose import listed
from mcc.config.build import build_metric
from mcc.config.code_keys import Package, source_key
from mcc.config.file import EXPORTED, ConfigFile
from mcc.config.from_python import config_of
from mcc.config.user_code import forget_modules
from mcc.config.watch import watching
from mcc.data.sources.memory import tables_in_memory
from mcc.experiment.plan import Plan, make_plan
from mcc.model.inputs import Inputs
from mcc.results.folder import MANIFEST, SCORES, stored_modules
from mcc.results.loaded import files_read


def _other_rows(plan: Plan, manifest: dict[str, Any]) -> list[str]:
    """Return the data sets whose rows or splits are not those of the manifest."""
    then = {
        (facts["name"], facts["digest"], split)
        for facts in manifest["datasets"]
        for split in facts["splits"]
    }
    runs = [(planned.run.data.dataset, planned.run.split_digest) for planned in plan.entries]
    now = {(dataset.name, dataset.digest, split) for dataset, split in runs}
    return sorted({name for name, _, _ in then ^ now})


def _plan_again(inputs: Inputs, source: ConfigFile) -> Plan:
    """Plan the study with its modules as they ran. Refuse if anything else has changed."""
    manifest, sources = inputs.manifest, {facts["source"] for facts in inputs.manifest["datasets"]}
    with tables_in_memory({k: v for each in sources for k, v in inputs.tables(each).items()}):
        plan = make_plan(source)
    plan.look_into(inputs.folder, force=False)
    now = plan.code_keys
    changed = [name for name, key in manifest.get("code", {}).items() if now.get(name) != key]
    changed += [f"the rows of {name}" for name in _other_rows(plan, manifest)]
    if changed := [each for each in changed if each != "mcc"]:
        raise InputError(
            f"{listed(changed)} changed since the study ran, so an export would give other "
            "scores. Run the study again."
        )
    if manifest.get("code", {}).get("mcc") != source_key():
        notice(
            f"Other code of mcc ({manifest['mcc']}) ran the study. This one may score otherwise."
        )
    if not manifest["complete"]:
        notice(f"{inputs.folder} is incomplete, so the exported scores have gaps.")
    return plan


def _side_files(plan: Plan, folder: Path) -> list[Path]:
    """Return those that the workers read, and those of the metrics, which run in this process."""
    forget_modules()
    with watching() as seen:
        for entry in plan.config.metrics:
            if entry.name in plan.metrics:
                build_metric(entry, plan.code)
    paths = {Path(plan.code.folder, each) for each in files_read(folder)} | seen.files.keys()
    return sorted(filter(Path.is_file, paths))


def _modules(plan: Plan) -> dict[str, bytes]:
    """Return the user's modules. Those of an installed package go beside the config too."""
    modules = plan.code.sources()
    for name in plan.code.own_packages:
        files = Package(name).files()
        inside = "" if list(files) == [f"{name}.py"] else f"{name}/"
        modules |= {inside + path: file.read_bytes() for path, file in files.items()}
    return modules


def _write(inputs: Inputs, out: Path, with_data: bool) -> None:
    manifest, home = inputs.manifest, (inputs.config_folder or Path()).resolve()
    source = replace(config_of(inputs.config, home), modules=stored_modules(inputs.folder))
    plan = _plan_again(inputs, source)
    configs = dict.fromkeys(planned.study for planned in plan.entries)
    written = {path for study in configs for path in written_paths(study.config)}
    data = placed_data(written, inputs, home, out, with_data)
    code, left_out = _modules(plan), []
    for path in _side_files(plan, inputs.folder):
        if path.is_relative_to(home) and (with_data or path not in data.originals):
            code[path.relative_to(home).as_posix()] = path.read_bytes()
        else:
            left_out.append(path.name)
    if left_out:
        notice(f"The code reads {listed(left_out)}: data, or outside {home}, and so not copied.")
    pins = {"mcc-bench": manifest["mcc"]} | manifest["versions"]
    texts = {
        EXPORTED: config_text(source, plan.config, data.paths),
        "requirements.txt": "".join(f"{k}=={v}\n" for k, v in pins.items() if k != "python"),
        "README.md": readme_text(manifest, sorted(code), left_out, data.hashes, with_data),
        **dict(split_tables(plan)),
    }
    files = {name: text.encode() for name, text in texts.items()}
    files |= {name: (inputs.folder / name).read_bytes() for name in (SCORES, MANIFEST)}
    if clashing := sorted(files.keys() & code.keys()):
        raise InputError(
            f"The code reads {listed(clashing)}, a name that an export needs. Rename it."
        )
    for name, content in (files | code).items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(content)
    with warnings.catch_warnings(action="ignore"):
        if others := _other_rows(make_plan(ConfigFile.read(out / EXPORTED)), manifest):
            raise InputError(
                f"An export would not give the rows of {listed(others)} as the study had them. "
                "Save each to a file, give it a `name`, and run the study again."
            )


def export(results: Path, out: Path, with_data: bool = False) -> None:
    """Write all of `out` or nothing."""
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise InputError(f"{out} exists and is not empty. Choose another folder with --out.")
    inputs, out = Inputs.read(results), out.resolve()
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        # As deep as `out`, so that relative paths lead to the same files.
        with tempfile.TemporaryDirectory(prefix=".mcc-export-", dir=out.parent) as draft:
            _write(inputs, Path(draft), with_data)
            out.mkdir(exist_ok=True)
            for each in Path(draft).iterdir():
                each.rename(out / each.name)
    except OSError as error:
        raise InputError(f"Cannot export to {out}: {error}. Choose another --out.") from error
