"""One self-contained page: no script, and nothing to fetch."""

from collections.abc import Mapping
from importlib.resources import files

import jinja2

from mcc.report.document import Figure, Section, Strong


def render(document: Section, svgs: Mapping[Figure, str], stems: Mapping[Figure, str]) -> str:
    """`svgs` go into the page. `stems` are the relative paths of their files, less the suffix."""
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.tests["strong"] = lambda cell: isinstance(cell, Strong)
    template = files(__package__).joinpath("page.html.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(document=document, svgs=svgs, stems=stems)
