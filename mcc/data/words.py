"""Free text and categories of very many values as numbers: TF-IDF, then its leading directions.

This is latent semantic analysis (Deerwester et al. 1990). Terms are kept as hashes, and only
those of several rows, so a model holds no word.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mcc.common.arrays import Floats, Ints, require
from mcc.data.kinds import IDEOGRAPHS

FEWEST_ROWS = 3
"""A term or a value of fewer rows is forgotten: it teaches little, and could point to a row."""

_MOST_TERMS, _MOST_TEXTS = 4000, 20_000
_WORD = rf"[{IDEOGRAPHS}]|\b[^\W\d{IDEOGRAPHS}]+\b|[^\w\s]"


def _hashed(texts: Sequence[str], by_letters: bool) -> sparse.csr_array:
    """Count each text's words and signs, or its runs of two and three letters."""
    from sklearn.feature_extraction.text import HashingVectorizer

    terms = (
        {"analyzer": "char_wb", "ngram_range": (2, 3)} if by_letters else {"token_pattern": _WORD}
    )
    vectoriser = HashingVectorizer(n_features=2**30, alternate_sign=False, norm=None, **terms)
    return sparse.csr_array(vectoriser.transform(texts))


def _tf_idf(hashed: sparse.csr_array, terms: Ints, idf: Floats) -> sparse.csr_array:
    """Return rows of unit length, with a column for each of the sorted `terms`."""
    found = hashed.tocoo()
    places = np.searchsorted(terms, found.col).clip(max=len(terms) - 1)
    is_known = terms[places] == found.col
    rows, places = found.row[is_known], places[is_known]
    weights = (1 + np.log(found.data[is_known])) * idf[places]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return sparse.csr_array((weights, (rows, places)), (hashed.shape[0], len(terms)))


@dataclass(frozen=True, eq=False)
class Words:
    """The terms of a column's training rows, and the directions in which those rows differ most."""

    by_letters: bool
    """Runs of letters suit short values, such as codes and job titles; words suit sentences."""
    terms: Ints
    idf: Floats
    directions: np.ndarray
    """(terms, features), float32."""

    @classmethod
    def fit(cls, texts: Sequence[str], counts: Ints, by_letters: bool) -> "Words | None":
        """Learn from distinct texts and their numbers of rows. None if no term recurs."""
        from sklearn.utils.extmath import randomized_svd

        order = sorted(range(len(texts)), key=texts.__getitem__)[:: 1 + len(texts) // _MOST_TEXTS]
        hashed, counts = _hashed([texts[n] for n in order], by_letters), counts[order]
        terms, places = np.unique(hashed.indices, return_inverse=True)
        n_rows = np.bincount(places, np.repeat(counts, np.diff(hashed.indptr)))
        useful = np.flatnonzero((n_rows >= FEWEST_ROWS) & (n_rows < counts.sum()))
        if not len(useful):
            return None
        kept = np.sort(useful[np.argsort(-n_rows[useful], kind="stable")[:_MOST_TERMS]])
        terms, idf = terms[kept], 1 + np.log(counts.sum() / n_rows[kept])
        matrix = sparse.diags_array(np.sqrt(counts)) @ _tf_idf(hashed, terms, idf)
        _, sizes, directions = randomized_svd(matrix, 30 if by_letters else 50, random_state=0)
        directions = directions[sizes > 1e-6 * sizes[0]]  # The rest are rounding errors.
        return cls(by_letters, terms, idf, np.ascontiguousarray(directions.T, np.float32))

    def check(self) -> None:
        require(self.directions.ndim == 2 and len(self.directions) > 0)
        require(self.terms.shape == self.idf.shape == self.directions.shape[:1])

    def read(self, texts: Sequence[str]) -> Floats:
        return _tf_idf(_hashed(texts, self.by_letters), self.terms, self.idf) @ self.directions
