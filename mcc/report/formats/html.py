"""One self-contained page: no script, and nothing to fetch."""

from collections.abc import Mapping, Sequence
from functools import partial
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup, escape

from mcc.report.document import Figure, Section, Strong
from mcc.report.formulas import formula_image, with_formulas


def _image(formula: str) -> str:
    tag = Markup('<img src="{}" style="vertical-align: -{:.1f}pt" alt="{}">')
    return tag.format(*image, formula) if (image := formula_image(formula)) else escape(formula)


def _typeset(formulas: Sequence[str], value: Any) -> Any:
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return Markup(with_formulas(value, formulas, escape, _image)) if is_text else value


def _render(document: Section, **values: Any) -> str:
    environment = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=partial(_typeset, document.formulas),
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.tests["strong"] = lambda cell: isinstance(cell, Strong)
    template = files(__package__).joinpath("page.html.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(document=document, **values)


def render(document: Section, svgs: Mapping[Figure, str], stems: Mapping[Figure, str]) -> str:
    """`svgs` go into the page. `stems` are the relative paths of their files, less the suffix."""
    return _render(document, svgs=svgs, stems=stems, is_fragment=False)


def fragment(document: Section) -> str:
    """Return a document without figures as a piece of a page, which a notebook styles."""
    return _render(document, is_fragment=True)
