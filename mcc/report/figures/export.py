"""Drawing a figure as SVG and PDF, with the same bytes every time."""

import io
import re
import warnings
from collections.abc import Sequence

import matplotlib.style
from matplotlib.figure import Figure as Drawing
from matplotlib.text import Text

from mcc.common.errors import notice
from mcc.report.document import Figure
from mcc.report.figures.canvas import STYLE
from mcc.report.figures.fonts import font_families
from mcc.report.formulas import formula_image, with_formulas

_PADDING_INCHES = 0.12


def _compact(svg: str, prefix: str) -> str:
    """Drop what no viewer needs, and give ids a prefix so that figures can share a page."""
    svg = re.sub(r"<metadata>.*?</metadata>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    tags = " ".join(re.findall(r"<[^>]+>", svg))
    used = dict.fromkeys(re.findall(r'(?:url\(|href=")#([\w-]+)', tags))
    ids = {old: f"{prefix}-{number}" for number, old in enumerate(used)}

    def tidy(match: re.Match[str]) -> str:
        tag = re.sub(r"\s+", " ", match[0])
        if "base64," not in tag:
            tag = re.sub(r"(\d\.\d\d)\d+", r"\1", tag)
        tag = re.sub(r' id="([^"]*)"', lambda m: f' id="{ids[m[1]]}"' if m[1] in ids else "", tag)
        tag = re.sub(r'(url\(|href=")#([\w-]+)', lambda m: f"{m[1]}#{ids[m[2]]}", tag)
        tag = re.sub(r' transform="rotate\(-?0 [^)]*\)"', "", tag)
        return re.sub(r"font-family: [^;\"]*(; )?", "", tag)

    svg = re.sub(r"<[^>]+>", tidy, re.sub(r">\s*\n\s*<", "><", svg))
    return svg.replace("<svg ", '<svg font-family="DejaVu Sans, Verdana, sans-serif" ', 1)


def set_formulas(drawing: Drawing, formulas: Sequence[str]) -> None:
    """Have matplotlib set these pieces of any label as mathematics, and nothing else."""
    if formulas := [each for each in formulas if formula_image(each)]:
        for label in drawing.findobj(Text):
            if any(each in (text := label.get_text()) for each in formulas):
                source = with_formulas(text, formulas, lambda each: each.replace("$", r"\$"), str)
                label.set(text=source, parse_math=True)


def export(figure: Figure, name: str, formulas: Sequence[str] = ()) -> tuple[str, bytes]:
    """Return the SVG, whose ids start with `name`, and the PDF."""
    svg, pdf = io.StringIO(), io.BytesIO()
    with (
        matplotlib.style.context(["default", STYLE, {"font.family": font_families()}]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always", UserWarning)
        drawing = figure.draw()
        set_formulas(drawing, formulas)
        box = drawing.get_tightbbox().padded(_PADDING_INCHES)
        drawing.savefig(svg, format="svg", bbox_inches=box, metadata={"Date": None})
        undated = dict.fromkeys(["CreationDate", "Creator", "Producer"])
        drawing.savefig(pdf, format="pdf", bbox_inches=box, metadata=undated)
    for warning in caught:
        if "missing from font" in str(warning.message):
            notice("The PDF figures' font lacks some letters of your names: use the SVG figures.")
        else:
            warnings.warn(warning.message, stacklevel=1)
    return _compact(svg.getvalue(), name), pdf.getvalue()
