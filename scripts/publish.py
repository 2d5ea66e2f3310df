"""Copy finished experiments to results/reference/, with what a git host can show of them.

For maintainers: `make publish`, or `python scripts/publish.py RESULTS`.
"""

import re
import shutil
import sys
from pathlib import Path

from mcc.common.atomic import write_atomically
from mcc.common.errors import InputError, notice
from mcc.report.page import write_report
from mcc.results.folder import MANIFEST, SCORES, read_manifest
from mcc.thesis.report import CHAPTERS, leading_blocks
from mcc.thesis.sources import further_seeds, is_results_folder, seed_folder

_BRIEF = (*(f"{chapter}-" for chapter in CHAPTERS), "beyond-")
"""Experiments whose names start so are published without figures, to keep the repository small."""
_IMAGE_AND_CAPTION = re.compile(r"^!\[.*\]\((.*)\)\n\n.*\n\n?", re.MULTILINE)


def _copy_report(report: Path, copy: Path, is_brief: bool) -> None:
    if (report / "data").is_dir():
        shutil.copytree(report / "data", copy / "data")
    if (report / "README.md").is_file():
        text = (report / "README.md").read_bytes().decode()
        text = _IMAGE_AND_CAPTION.sub("", text) if is_brief else text
        write_atomically(copy / "README.md", text)
        for image in _IMAGE_AND_CAPTION.findall(text):
            write_atomically(copy / image, (report / image).read_bytes())


def _replace(folder: Path, target: Path, is_brief: bool) -> None:
    """Assemble the copy first, so that a failure leaves the earlier one whole."""
    draft = target.with_name(f".{target.name}.partial")
    try:
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        for name in (SCORES, MANIFEST):
            shutil.copyfile(folder / name, draft / name)
        _copy_report(folder / "report", draft / "report", is_brief)
        if target.exists():
            shutil.rmtree(target)
        draft.rename(target)
    except OSError as error:
        shutil.rmtree(draft, ignore_errors=True)
        raise InputError(
            f"Cannot write {target} ({error}). Free some space or make the folder writable."
        ) from error


def _publish_each(results: Path, target: Path, with_report: bool) -> list[Path]:
    copies = []
    for folder in sorted(manifest.parent for manifest in results.glob(f"*/{MANIFEST}")):
        try:
            manifest = read_manifest(folder)
            if not (manifest.get("complete") and is_results_folder(folder)):
                raise InputError("It is incomplete. Run it again to finish it.")
            if with_report:
                write_report(folder, leading_blocks(folder))
        except InputError as error:
            notice(f"{folder} is not published. {error}")
            continue
        copies.append(target / folder.name)
        _replace(folder, copies[-1], not with_report or manifest["name"].startswith(_BRIEF))
    return copies


def publish(results: Path) -> list[Path]:
    """Report on each finished experiment in `results`; return its copy, and its further seeds'."""
    copies = _publish_each(results, reference := results / "reference", with_report=True)
    if not copies:
        raise InputError(f"{results} holds no finished experiment. Make one with `mcc run`.")
    for seed in further_seeds(results):
        copies += _publish_each(seed_folder(results, seed), seed_folder(reference, seed), False)
    return copies


if __name__ == "__main__":
    for copy in publish(Path(sys.argv[1])):
        print(f"Published {copy}")
