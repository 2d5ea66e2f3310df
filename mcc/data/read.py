"""Reading any source: the reader is chosen by what a file holds, whatever its name says."""

from collections.abc import Sequence

from mcc.data.formats import arrays, files
from mcc.data.formats.archive import read_member
from mcc.data.formats.arff.header import is_arff
from mcc.data.formats.arff.reader import read_arff
from mcc.data.formats.delimited.reader import Request, read_delimited, read_sheet
from mcc.data.formats.delimited.rows import Row
from mcc.data.formats.table import ParsedFile
from mcc.data.formats.workbook import workbook_rows
from mcc.data.sources.builtin import builtin_table
from mcc.data.sources.catalogue import catalogue_table
from mcc.data.sources.memory import memory_table
from mcc.data.sources.openml import openml_table
from mcc.data.sources.paths import DataSource


def open_table(
    source: DataSource,
    target: str | None = None,
    as_text: Sequence[str] = (),
    needs_labels: bool = True,
    encoding: str | None = None,
) -> ParsedFile | str | list[Row]:
    """Read a source that has types. Of any other, return the text or the sheet's rows.

    Unless `needs_labels`, the target and `as_text` may be absent.
    """
    if source.scheme == "builtin":
        return builtin_table(source.key)
    if source.scheme == "public":
        return catalogue_table(source.key)
    if source.scheme == "openml":
        return openml_table(source.key, target, as_text)
    if source.scheme == "memory":
        return memory_table(source.key)
    where = source.label
    if source.member is None:
        content = files.read_bytes(source.path, where)
    else:
        content = read_member(source.path, source.member, where)
    content = files.unpacked(content, where)
    if arrays.is_parquet(content):
        return arrays.read_parquet(content, where, target, as_text)
    if files.is_zip(content):
        if arrays.is_npz(content, where):
            return arrays.read_npz(content, where, target, as_text, needs_labels)
        return workbook_rows(content, where)
    text = files.table_text(content, where, encoding)
    del content
    if is_arff(text):
        return read_arff(text, where, () if needs_labels else as_text)
    if arrays.is_libsvm(text):
        return arrays.read_libsvm(text, where, needs_labels)
    return text


def read_table(
    source: DataSource,
    target: str | None = None,
    as_text: Sequence[str] = (),
    needs_labels: bool = True,
    encoding: str | None = None,
) -> ParsedFile:
    """Read all columns. In a file without types, the target and `as_text` stay as written.

    Unless `needs_labels`, `as_text` may be absent, and rows without a label keep their values.
    """
    table = open_table(source, target, as_text, needs_labels, encoding)
    request = Request(source.label, target, as_text, needs_labels)
    if isinstance(table, ParsedFile):
        return table
    return read_delimited(table, request) if isinstance(table, str) else read_sheet(table, request)
