"""Tables and sentences to paste into a paper. They need only the booktabs package."""

import re
from collections.abc import Iterator, Sequence

from mcc.report.document import Figure, Section, Strong, Table
from mcc.report.formats.latex_layout import (
    MARGIN,
    Setting,
    fitted,
    heading_lines,
    without_deviation,
)
from mcc.report.formats.latex_text import escape
from mcc.report.formulas import unescaped

_MOST_ROWS, _MOST_STACKED_ROWS = 40, 32
# LaTeX stops if too many floats wait for a page.
_MOST_WAITING_FLOATS = 16
_BEGIN_FLOAT = r"\begin{table}"


def _row(cells: Sequence[str]) -> str:
    cells = [type(cell)(cell.replace(" ± ", "±")) for cell in cells]
    shown = (rf"\textbf{{{escape(c)}}}" if isinstance(c, Strong) else escape(c) for c in cells)
    return " & ".join(shown) + r" \\"


def _stacked_row(cells: Sequence[str], n_labels: int) -> str:
    pairs = [(cell, "") for cell in cells[:n_labels]] + [*map(without_deviation, cells[n_labels:])]
    means, deviations = zip(*pairs, strict=True)
    if not any(deviations):
        return _row(means)
    below = " & ".join(rf"{{\tiny {escape(each)}}}" if each else "" for each in deviations)
    return f"{_row(means)}[-2pt]\n{below} \\\\"


def _stacked_header(cells: Sequence[str], n_labels: int) -> str:
    stacks = [r"\\".join(map(escape, heading_lines(cell))) for cell in cells[n_labels:]]
    shown = [rf"\shortstack[r]{{{each}}}" if r"\\" in each else each for each in stacks]
    return " & ".join([*map(escape, cells[:n_labels]), *shown]) + r" \\"


def _new_label(wanted: str, taken: set[str]) -> str:
    base = re.sub(r"[^A-Za-z0-9:._-]+", "-", wanted).strip("-")
    label, copies = base, 1
    while label in taken:
        copies += 1
        label = f"{base}-{copies}"
    taken.add(label)
    return label


def _floats(table: Table, setting: Setting, labels: set[str]) -> Iterator[str]:
    columns = "".join(side[0] for side in table.alignments()[: len(table.header)])
    header, rows, footer = _row(table.header), [*map(_row, table.rows)], [*map(_row, table.footer)]
    if setting.is_stacked:
        header = _stacked_header(table.header, table.label_columns)
        rows, footer = (
            [_stacked_row(row, table.label_columns) for row in each]
            for each in (table.rows, table.footer)
        )
    most = _MOST_STACKED_ROWS if any("\n" in row for row in rows) else _MOST_ROWS
    wanted = table.label or "tab:" + " ".join(re.findall(r"\w+", table.caption.lower())[:4])
    for start in range(0, max(len(rows), 1), most):
        caption = table.caption.removesuffix(" (continued)") + " (continued)"
        lines = [
            f"{_BEGIN_FLOAT}[htbp]",
            rf"\centering\{setting.size}\setlength{{\tabcolsep}}{{{MARGIN}pt}}",
            rf"\caption{{{escape(caption if start else table.caption)}}}",
            rf"\label{{{_new_label(wanted, labels)}}}",
            r"\smallskip",
            rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows[start : start + most],
            *([r"\midrule", *footer] if footer and start + most >= len(rows) else []),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        yield "\n".join(lines)


def _table(table: Table, labels: set[str]) -> Iterator[str]:
    if table.remarks and len(table.header) == table.label_columns:
        yield escape(table.caption)
        for row, remark in zip(table.rows, table.remarks, strict=True):
            yield rf"\emph{{{escape(', '.join(row))}}}: {escape(remark)}"
        return
    for part, setting in fitted(table):
        yield from _floats(part, setting, labels)
    if table.remarks:
        yield "\n".join(map(escape, table.remarks))


def _chunks(document: Section) -> Iterator[str]:
    """A title appears only over sentences, since a float's caption stands alone."""
    title = ""
    labels: set[str] = set()
    for _, block in document.walk():
        if isinstance(block, Section):
            title = title if block.folded else block.title
        elif not isinstance(block, Figure):
            chunks = _table(block, labels) if isinstance(block, Table) else [escape(block.text)]
            for chunk in chunks:
                if title and not chunk.startswith(_BEGIN_FLOAT):
                    chunk, title = rf"\paragraph{{{escape(title)}}} {chunk}", ""
                yield chunk


def render(document: Section) -> str:
    chunks, waiting = [r"% Needs \usepackage{booktabs}."], 0
    for chunk in _chunks(document):
        if chunk.startswith(_BEGIN_FLOAT):
            if waiting == _MOST_WAITING_FLOATS:
                chunks.append(r"\clearpage")
            waiting = waiting % _MOST_WAITING_FLOATS + 1
        chunks.append(chunk)
    return unescaped("\n\n".join(chunks), document.formulas, escape) + "\n"
