"""Mathematics in names. Only the formulas that the user gave with --math are ever set as such."""

import base64
import io
import re
from collections.abc import Callable, Sequence
from functools import cache


def with_formulas(
    text: str, formulas: Sequence[str], plain: Callable[[str], str], typeset: Callable[[str], str]
) -> str:
    """Pass each formula in the text through `typeset`, and the rest through `plain`."""
    pieces = re.split(f"({'|'.join(map(re.escape, formulas))})", text) if formulas else [text]
    return "".join((typeset if place % 2 else plain)(each) for place, each in enumerate(pieces))


def unescaped(source: str, formulas: Sequence[str], escape: Callable[[str], str]) -> str:
    """Put the formulas back into LaTeX or Markdown, both of which set them as they stand."""
    originals = {escape(each): each for each in formulas}
    return with_formulas(source, list(originals), str, originals.__getitem__)


@cache
def formula_image(formula: str) -> tuple[str, float] | None:
    """Return a data URL and the points that it hangs below the line, if matplotlib can set it."""
    import matplotlib.style
    from matplotlib.mathtext import math_to_image

    svg = io.BytesIO()
    style = {"svg.hashsalt": "mcc", "savefig.transparent": True, "font.size": 11}
    try:
        with matplotlib.style.context(["default", style]):
            depth = math_to_image(formula, svg, format="svg")
    except ValueError:
        return None
    undated = re.sub(rb"<metadata>.*?</metadata>", b"", svg.getvalue(), flags=re.DOTALL)
    return f"data:image/svg+xml;base64,{base64.b64encode(undated).decode()}", depth
