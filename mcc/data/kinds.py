"""What a column of text holds: dates, categories, free text, names or identifiers."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api import types

from mcc.common.arrays import Ints
from mcc.data.dates import DateFormat
from mcc.data.formats.table import distinct_texts

Kind = Literal["number", "date", "category", "text", "name", "identifier"]

IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
"""Chinese and Japanese put no spaces between words, so each of their characters counts as one."""

_WORD = re.compile(rf"[{IDEOGRAPHS}]|[^\s{IDEOGRAPHS}]+")
_MANY_VALUES, _MANY_LONE_VALUES, _SAMPLE = 100, 10, 500


def has_many_values(counts: Ints) -> bool:
    """Say whether values, which have these numbers of rows, are too many to be plain categories."""
    return len(counts) > _MANY_VALUES or int((counts == 1).sum()) >= _MANY_LONE_VALUES


def kind_of_texts(texts: Sequence[str], counts: Ints) -> Kind:
    """Judge a column that holds no dates by its distinct texts and their numbers of rows."""
    if not has_many_values(counts):
        return "category"
    sample = sorted(texts)[:: 1 + len(texts) // _SAMPLE]
    n_words = np.mean([len(_WORD.findall(text)) for text in sample])
    if len(texts) < 0.9 * counts.sum():
        return "text" if n_words >= 4 else "category"
    if n_words < 1.5:
        return "identifier"
    are_capitalised = np.mean([text.istitle() or text.isupper() for text in sample]) > 0.7
    return "name" if are_capitalised and n_words < 5 else "text"


def kind_of(column: pd.Series) -> Kind:
    """Names and identifiers are the texts that do no more than tell the rows apart."""
    if types.is_numeric_dtype(column):
        return "number"
    codes, texts = distinct_texts(column)
    return "date" if DateFormat.of(texts) else kind_of_texts(texts, np.bincount(codes[codes >= 0]))
