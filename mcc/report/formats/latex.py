"""Tables and sentences to paste into a paper. They need only the booktabs package."""

import re
from collections.abc import Iterator, Sequence

from mcc.report.document import Paragraph, Section, Strong, Table, one_line

# The characters that fit across a one-column page, in the larger and the smaller type.
_ROOMY_WIDTH = 80
_WIDTH = 112
_MOST_ROWS = 40
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # After a row's \\, a bare bracket or star would be read as that command's argument.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "†": r"$^\dagger$",
    }
)
_MINUS = re.compile(r"(?<![^ (])-(?=\d)")


def escape(text: str) -> str:
    return _MINUS.sub("$-$", one_line(text).replace(" ± ", "±").translate(_ESCAPES))


def _row(cells: Sequence[str]) -> str:
    shown = (rf"\textbf{{{escape(c)}}}" if isinstance(c, Strong) else escape(c) for c in cells)
    return " & ".join(shown) + r" \\"


def _floats(table: Table) -> Iterator[str]:
    columns = "".join("l" if left else "r" for left in table.aligns_left()[: len(table.header)])
    size = r"\footnotesize" if len(table.in_parts(_ROOMY_WIDTH)) == 1 else r"\scriptsize"
    for start in range(0, max(len(table.rows), 1), _MOST_ROWS):
        is_last = start + _MOST_ROWS >= len(table.rows)
        caption = table.caption.removesuffix(" (continued)") + " (continued)"
        lines = [
            r"\begin{table}[htbp]",
            rf"\centering{size}\setlength{{\tabcolsep}}{{3pt}}",
            rf"\caption{{{escape(caption if start else table.caption)}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            _row(table.header),
            r"\midrule",
            *map(_row, table.rows[start : start + _MOST_ROWS]),
            *([r"\midrule", *map(_row, table.footer)] if table.footer and is_last else []),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        yield "\n".join(lines)
    if table.remarks:
        yield "\n".join(map(escape, table.remarks))


def render(document: Section) -> str:
    """Titles become comments: the paper has its own sections, and each caption stands alone."""
    chunks = [r"% Needs \usepackage{booktabs}."]
    for _, block in document.walk():
        if isinstance(block, Section) and block.title:
            chunks.append(f"% {escape(block.title)}")
        elif isinstance(block, Paragraph):
            chunks.append(escape(block.text))
        elif isinstance(block, Table):
            chunks += [chunk for part in block.in_parts(_WIDTH) for chunk in _floats(part)]
    return "\n\n".join(chunks) + "\n"
