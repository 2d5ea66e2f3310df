"""The manual's examples run, in order, page by page.

`sh`, `python` and `yaml` blocks are run. A block under `<!-- file: NAME -->` is saved as NAME.
`console` blocks install things or start servers, and are left out.
"""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import mcc
from mcc.common import limits
from mcc.config.reductions import LearnerEntry, ReductionsConfig
from mcc.config.yaml_reader import read_yaml
from mcc.reductions.registry import REDUCTIONS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w*)\n(.*?)```", re.DOTALL)
# The pages' own examples, on as few rows as will do.
QUICKLY = ["--set", "splits.repeats=2", "--set", "prepare.max_rows=90"]


def provide_what_the_page_assumes(project, text):
    if "data/*.arff" in text:
        Path("data").mkdir()
        assert project.cli("datasets", "export", "iris", "--out", "data/iris.arff").exit_code == 0
    if "trial.csv" in text:
        X, y = mcc.load_dataset("builtin:iris")
        X.assign(part=X.index % 2, label=y).to_csv("trial.csv", index=False)
        for fold in (1, 2):
            for side, rows in [("tra", X.index % 2 != fold - 1), ("tst", X.index % 2 == fold - 1)]:
                X.assign(label=y)[rows].to_csv(f"ferns-2-{fold}{side}.dat", index=False)
    if "results/ppc" in text:
        project.run()
        for copy in ("results/ppc", "part1", "part2"):
            shutil.copytree(project.out, copy)
    Path("errors.csv").write_text("dataset,ours,theirs\na,0.1,0.2\nb,0.3,0.4\n")
    if "scores.xlsx" in text:
        pd.read_csv("errors.csv").replace({0.1: 0.9, 0.2: 0.8, 0.3: 0.7}).to_excel(
            "scores.xlsx", index=False
        )


def run_command(project, words):
    result = project.cli(*words, *(QUICKLY if words[0] == "run" else []))
    assert result.exit_code == 0, (words, result.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_the_links_lead_somewhere(page, project, monkeypatch):
    monkeypatch.chdir(project.folder)
    text, names = page.read_text(encoding="utf-8"), {}
    provide_what_the_page_assumes(project, text)
    for file, language, body in BLOCK.findall(text):
        if file:
            Path(file).write_text(body, encoding="utf-8")
        elif language == "python":
            exec(body, names)
        elif language == "yaml":
            keys = read_yaml(body, page.name)[0]
            config = Path("page.yaml")
            config.write_text(body, encoding="utf-8")
            run_command(project, ["run", config if "name" in keys else project.write(**keys)])
        for line in body.splitlines() if language == "sh" else ():
            program, *words = shlex.split(line, comments=True)
            if program == "mcc":
                run_command(project, words)
            elif program != "pdflatex" or shutil.which(program):
                subprocess.run([program, *words], check=True, stdin=subprocess.DEVNULL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = (page.parent / target) if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_manual_names_the_whole_public_surface():
    def page(name):
        return (ROOT / "docs" / name).read_text(encoding="utf-8")

    variables = [each.variable for each in vars(limits).values() if isinstance(each, limits.Limit)]
    keys = {*ReductionsConfig.model_fields, *LearnerEntry.model_fields}
    for text, names in [
        (page("python.md"), mcc.__all__),
        (page("methods.md"), REDUCTIONS),
        (page("config.md") + page("running.md"), [*keys, *variables]),
    ]:
        assert [name for name in names if f"`{name}" not in text] == []
