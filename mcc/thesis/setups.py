"""The experiments behind the claims: what each must hold before its claims can be tested."""

from dataclasses import dataclass

from mcc.thesis import published


@dataclass(frozen=True)
class Setup:
    """The data sets, repeats and swept keys that one of the thesis's experiments has."""

    datasets: tuple[str, ...]
    repeats: int = 10
    sweep: tuple[str, ...] = ()
    """The last part of each swept key."""
    tables: tuple[str, ...] = ()
    """The tables that print its scores."""
    named_by: tuple[str, ...] = ("reduction",)
    """The columns of scores.csv that make up a method's name."""
    svm_repeats: int | None = None
    """If the SVM has fewer than the other learners."""

    def repeats_of(self, learner: str) -> int:
        return self.svm_repeats if learner == "svm" and self.svm_repeats else self.repeats


def _sets(table: str) -> tuple[str, ...]:
    return tuple(published.datasets(table).index)


def _numbered(chapter: int, first: int, last: int) -> tuple[str, ...]:
    return tuple(f"{chapter}.{number}" for number in range(first, last + 1))


_LARGEST = tuple(sorted(published.datasets("5.2")["rows"].nlargest(10).index))
_BY_SELECTION = "reduction", "selection"

KDE_TEST_HALF = (
    *("arrhythmia", "autos", "collins", "eucalyptus", "hypothyroid", "mfeat-morphological"),
    *("page-blocks", "synthetic-control", "vowel"),
)
KDE_WIDER = (
    *("abalone", "car-evaluation", "cnae-9", "dermatology", "micro-mass", "seeds", "soybean"),
    *("theorem-proving", "wall-robot"),
)
_KDE_IMAGES = "leaf", "leaves-margin", "leaves-texture", "mfeat-fourier", "semeion"

# The replication's 39 families of data, by their rows once prepared as in chapter 5.
_FRESH_LARGE = (  # Over 1,000.
    *("abalone", "artificial-characters", "car-evaluation", "cardiotocography", "cnae-9"),
    *("contraceptive", "king-rook-king", "nursery", "pendigits", "semeion", "splice"),
    *("student-evaluation", "texture", "theorem-proving", "volcanoes", "wall-robot"),
    "wine-quality-red",
)
_FRESH_MEDIUM = (  # At least the 214 of glass, the smallest set of chapter 3.
    *("dermatology", "dmft", "flare", "irish", "libras", "marketing", "micro-mass"),
    *("new-thyroid", "reviewer", "spectrometer", "vertebral-column", "wholesale"),
)
_FRESH_SMALL = (
    *("audiology", "flags", "grub-damage", "iris", "primary-tumor", "robot-failure", "seeds"),
    *("soybean", "teaching-assistant", "wine"),
)
_FRESH = _FRESH_LARGE + _FRESH_MEDIUM + _FRESH_SMALL
_FRESH_WIDE = "cnae-9", "micro-mass", "semeion"
_FRESH_IMAGES = "libras", "semeion", "texture"
_OTHER_IMAGES = "leaf", "leaves-margin", "mfeat-fourier"


def _without(sets: tuple[str, ...], left_out: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(each for each in sets if each not in left_out)


SETUPS = {
    "chapter3": Setup(_sets("3.1"), tables=("3.2",)),
    "chapter3-ridge": Setup(("sat-image",), sweep=("penalty",)),
    "chapter3-elastic-net": Setup(("sat-image",), sweep=("alpha", "penalty")),
    "chapter4": Setup(_sets("4.1"), tables=_numbered(4, 7, 14), named_by=_BY_SELECTION),
    "chapter4-synthetic": Setup(
        ("synthetic-linear", "synthetic-sinusoidal"), tables=("4.3", "4.4"), named_by=_BY_SELECTION
    ),
    "chapter5": Setup(_sets("5.2"), tables=_numbered(5, 8, 15), svm_repeats=5),
    "chapter5-learning-curves": Setup(_LARGEST, sweep=("max_rows",)),
    "chapter5-forest-size": Setup(_sets("5.2"), sweep=("n_estimators",)),
    "chapter5-synthetic": Setup(
        ("synthetic-noiseless", "synthetic-noisy"), repeats=100, tables=("5.3", "5.4")
    ),
    "chapter5-classes": Setup(_sets("5.5"), sweep=("bins",)),
    "chapter5-ablations": Setup(_sets("5.2"), tables=("5.6",)),
    "chapter5-selection": Setup(_sets("5.2"), repeats=5, named_by=(*_BY_SELECTION, "search_ties")),
    "kde-tables": Setup(KDE_TEST_HALF + KDE_WIDER, repeats=2),
    "kde-images": Setup(_KDE_IMAGES, repeats=1),
    "replication": Setup(_FRESH, named_by=_BY_SELECTION, svm_repeats=5),
    "replication-ablations": Setup(_FRESH),
    "replication-chapter4": Setup(_FRESH, named_by=_BY_SELECTION),
    "replication-learning-curves": Setup(_FRESH_LARGE, sweep=("max_rows",)),
    "replication-forest-size": Setup(_FRESH, repeats=4, sweep=("n_estimators",)),
    "replication-kde-tables": Setup(_without(_FRESH, _FRESH_IMAGES), repeats=2),
    "replication-kde-images": Setup(_FRESH_IMAGES + _OTHER_IMAGES, repeats=1),
    "replication-chapter3": Setup(_without(_FRESH_LARGE + _FRESH_MEDIUM, _FRESH_WIDE)),
}


def study_of(table: str) -> str:
    """The experiment behind a table of scores. Table 4.6 repeats columns of 4.7 to 4.10."""
    studies = (name for name, setup in SETUPS.items() if table in setup.tables)
    return next(studies, f"chapter{table[0]}")


def studies_of(chapter: str) -> list[str]:
    return [name for name in SETUPS if name.partition("-")[0] == chapter]
