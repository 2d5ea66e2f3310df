"""A document's tables for a spreadsheet, one below the other under their captions."""

from mcc.common.spreadsheet import csv_text
from mcc.report.document import Section, Table


def render(document: Section) -> str:
    tables = [block for _, block in document.walk() if isinstance(block, Table)]
    return "\n".join(csv_text([[table.caption], *table.grid()]) for table in tables)
