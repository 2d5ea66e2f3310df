import itertools
import math

import numpy as np
import pytest

from mcc.common.errors import InputError
from mcc.learners.code import Code
from mcc.reductions import codes
from mcc.reductions.output_codes import distances, reliability_weights
from mcc.reductions.registry import make_reduction
from tests.reductions.decoding import support, training_of

CODES = ["ova", "all-pairs", "ecoc-exhaustive", "ecoc-dense", "ecoc-sparse", "ecoc-minimal"]


def code_of(name, n_classes, seed=0):
    return make_reduction(name, {}).code(training_of(np.arange(n_classes), seed=seed)).astype(int)


def row_distances(code):
    return [(1 - a * b).sum() / 2 for a, b in itertools.combinations(code, 2)]


@pytest.mark.parametrize("name", CODES)
@pytest.mark.parametrize("n_classes", [2, 3, 4, 5, 6, 9])
def test_every_code_is_valid(name, n_classes):
    code = code_of(name, n_classes)
    columns = [tuple(column) for column in code.T]
    assert all({1, -1} <= set(column) <= {1, 0, -1} for column in columns)
    assert len({*columns, *map(tuple, -code.T)}) == 2 * len(columns)
    assert all((a * b == -1).any() for a, b in itertools.combinations(code, 2))
    assert n_classes > 2 or len(columns) == 1


def test_each_code_has_its_shape():
    assert set(row_distances(code_of("ova", 5))) == {2}
    assert (np.count_nonzero(code_of("all-pairs", 5), axis=1) == 4).all()
    assert set(row_distances(code_of("ecoc-exhaustive", 6))) == {2**4}
    assert (code_of("ecoc-exhaustive", 6)[0] == 1).all()
    assert [code_of(name, 3).shape[1] for name in ("ecoc-dense", "ecoc-sparse")] == [3, 6]
    assert code_of("ecoc-dense", 9).shape[1] == math.ceil(10 * math.log2(9))
    assert code_of("ecoc-sparse", 9).shape[1] == math.ceil(15 * math.log2(9))
    assert code_of("ecoc-minimal", 8)[5].tolist() == [1, -1, 1]


def test_a_random_code_is_far_better_than_a_typical_draw():
    rng = np.random.default_rng(0)
    typical = [min(row_distances(rng.choice([-1, 1], (9, 32)))) for _ in range(100)]
    assert min(row_distances(code_of("ecoc-dense", 9))) >= max(typical)
    assert not np.array_equal(code_of("ecoc-dense", 9), code_of("ecoc-dense", 9, seed=1))


def test_the_exhaustive_code_is_refused_for_many_classes():
    with pytest.raises(InputError, match=r"above 11 classes.*ecoc-dense"):
        code_of("ecoc-exhaustive", 12)


@pytest.mark.parametrize(
    ("matrix", "complaint"),
    [
        ([[1, 1], [-1, 1], [0, 1]], "column 2 needs both"),
        ([[1, -1], [-1, 1], [1, -1]], "columns 1 and 2"),
        ([[1], [-1], [0]], "rows 1 and 3"),
        ([[1, 1], [-1]], "same length"),
        ([[2], [-1]], "-1, 0 or 1"),
    ],
)
def test_a_bad_matrix_is_refused(matrix, complaint):
    with pytest.raises(InputError, match=complaint):
        make_reduction("ecoc", {"matrix": matrix})


@pytest.mark.parametrize(
    ("loss", "of"),
    [
        ("hamming", lambda z: (1 - np.sign(z)) / 2),
        ("squared", lambda z: (1 - z) ** 2),
        ("hinge", lambda z: max(0, 1 - z)),
        ("exponential", lambda z: math.exp(-z)),
        ("linear", lambda z: -z),
    ],
)
def test_distances_equal_a_plain_loop(loss, of):
    rng, code = np.random.default_rng(0), code_of("ecoc-sparse", 4)
    signed, weights = rng.normal(size=(5, code.shape[1])).round(1), rng.random(code.shape)
    expected = [
        [sum(w * of(m * f) for w, m, f in zip(its, word, row, strict=True))
         for its, word in zip(weights, code, strict=True)]
        for row in signed
    ]  # fmt: skip
    by_side = weights * (code > 0), weights * (code < 0)
    of_zeros = of(0) * (weights * (code == 0)).sum(axis=1)
    found = distances(signed, Code.of(code), loss, by_side) + of_zeros
    np.testing.assert_allclose(found, expected, atol=1e-12)
    unweighted = [[sum(map(of, word * row)) for word in code] for row in signed]
    np.testing.assert_allclose(distances(signed, Code.of(code), loss), unweighted, atol=1e-12)


def test_squared_one_against_all_picks_the_highest_score():
    probability = np.random.default_rng(0).random((50, 5))
    assert (support("ova", probability, [1] * 5).argmax(1) == probability.argmax(1)).all()


def test_hamming_all_pairs_is_voting():
    r = np.random.default_rng(0).choice([0.1, 0.5, 0.8], (50, 10))
    votes = support("vpc", r, [1] * 5)
    np.testing.assert_allclose(support("all-pairs", r, [1] * 5), votes - votes.min(1)[:, None])


def test_error_free_models_weigh_the_non_zero_entries_equally():
    code, labels = np.asarray(codes.all_pairs(4)), np.arange(12) % 4

    def weights_of(signed, labels, code):
        return sum(reliability_weights(signed, labels, Code.of(code))).toarray()

    weights = weights_of(code[labels] + 0.1, labels, code)
    np.testing.assert_allclose(weights, np.abs(code) / 3)
    always_wrong = weights_of(-1.0 * code[labels], labels, code)
    np.testing.assert_allclose(always_wrong, np.abs(code) / 3)
    first_is_half_right = code[labels] + 0.0
    first_is_half_right[[0, 4], 0] = -1
    weights = weights_of(first_is_half_right, labels, code)
    np.testing.assert_allclose(weights[0, :3], np.array([1, 3, 3]) / 7)
