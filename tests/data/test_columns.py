"""Dates, text and gaps become features, from the training rows alone."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import mcc
from mcc.common.errors import InputError, Notice
from mcc.data.dates import DateFormat
from mcc.data.kinds import kind_of
from mcc.data.load import load_one
from mcc.data.prepare import fit_schema, prepare
from mcc.data.schema import Schema
from mcc.data.spec import DatasetEntry, Prepare
from mcc.data.words import Words

RNG = np.random.default_rng(0)
MOMENTS = pd.Series(pd.Timestamp("2021-01-01") + pd.to_timedelta(RNG.integers(10**6, size=40), "m"))
TOPICS = ["rain cloud wind", "goal match team", "loan bank rate"]
Y = np.arange(60) % 3
NOTES = [
    f"the {' '.join(RNG.choice(TOPICS[k].split(), 3))} of q{'x' * n}" for n, k in enumerate(Y)
]  # fmt: skip


def features(column, later=None):
    table = pd.DataFrame({"it": column})
    return Schema.fit(table, []).read(table if later is None else pd.DataFrame({"it": later}))


@pytest.mark.parametrize(
    "written",
    ["%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%d.%m.%Y %H:%M:%S",
     "%d-%b-%y %H:%M", "%A, %B %d, %Y %H:%M", "%a %b %d %H:%M:%S +0000 %Y", None],
)  # fmt: skip
def test_a_date_gives_its_instant_and_calendar_parts_however_it_is_written(written):
    at = MOMENTS.dt
    seconds = (MOMENTS - pd.Timestamp(0)).dt.total_seconds()
    expected = np.c_[seconds, at.month - 1, at.day - 1, at.day_of_week, at.hour + at.minute / 60]
    column = at.strftime(written) if written else MOMENTS
    zoned = at.tz_localize("UTC").dt.tz_convert("Asia/Kolkata")
    for later in column, MOMENTS, zoned, zoned.astype(str), MOMENTS.astype(object):
        np.testing.assert_allclose(features(column, later).values, expected)


def test_objects_of_time_are_numbers():
    assert features([dt.date(1970, 1, 2), dt.date(1970, 1, 3)]).values[0, 0] == 86_400
    assert features([dt.time(1), dt.time(2)]).values[0, 0] == 3600
    assert features(pd.to_timedelta([1, 2], "m")).values.tolist() == [[60], [120]]


@pytest.mark.parametrize(
    "cells", [["1.2.10", "1.3.11"], ["10-19", "20-29"], ["4711-02", "4712-03"], ["may", "june"]]
)
def test_codes_are_no_dates(cells):
    assert DateFormat.of(cells) is None


def test_day_and_month_are_asked_for_or_learnt_and_never_guessed_again(write):
    write("a.csv", "sown,class\n" + "01/02/2022,a\n03/02/2022,b\n" * 2)
    dataset = load_one(DatasetEntry(path="a.csv"))
    with pytest.raises(InputError, match=r"'01/02/2022'.*`dates: day-first`"):
        prepare(dataset, Prepare(), 0)
    plain = Prepare(columns="plain")
    assert fit_schema(prepare(dataset, plain, 0), plain).n_values.tolist() == [2]
    for order, days in ("day-first", 2), ("month-first", 59):
        dataset = load_one(DatasetEntry(path="a.csv", dates=order))
        assert np.ptp(fit_schema(dataset, Prepare()).read(dataset.X).values[:, 0]) == days * 86_400
    assert features(["13/01/1970", "14/01/1970"], ["02/01/1970"]).values[0, 0] == 86_400
    with pytest.raises(InputError, match="'01/13/1970' is not a date as column 'it'"):
        features(["13/01/1970", "14/01/1970"], ["01/13/1970"])


def test_a_few_words_among_dates_are_gaps():
    with pytest.warns(Notice, match="'unknown' counts as missing"):
        found = features([*MOMENTS.astype(str), "unknown"])
    assert np.isnan(found.with_gaps()[-1, :5]).all()


def test_text_keeps_the_distances_of_scikit_learns_tf_idf():
    texts = [note.rpartition(" of")[0].removeprefix("the ") for note in NOTES]
    distinct, counts = np.unique(texts, return_counts=True)
    ours = Words.fit(list(distinct), counts, by_letters=False).read(texts)
    theirs = TfidfVectorizer(sublinear_tf=True, smooth_idf=False).fit_transform(texts).toarray()
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-5)


def test_text_is_learnt_from_and_no_rare_word_or_value_is_kept():
    table = pd.DataFrame({"note": NOTES, "ticket": [f"T{n:04}" for n in range(60)]})
    with pytest.warns(Notice, match="'ticket' holds texts that only tell the rows apart"):
        model = mcc.NeighborsClassifier().fit(table[:45], Y[:45])
    assert model.score(table[45:], Y[45:]) == 1
    note, ticket = model._predictor.schema.columns
    assert (note.categories, ticket.categories, len(note.words.terms)) == ([], [], 9)


def test_kinds_of_text():
    names = [f"Ann {'Lee' + 'e' * n}" for n in range(60)]
    columns = NOTES, names, [f"a-{n}" for n in range(60)], Y.astype(str), MOMENTS.astype(str), Y
    kinds = [kind_of(pd.Series(each)) for each in columns]
    assert kinds == ["text", "name", "identifier", "category", "date", "number"]


def test_rare_values_of_a_wide_category_share_a_code_but_not_their_letters():
    titles = ["nurse"] * 3 + [f"{job} {n}" for job in ("nurse", "welder") for n in range(10)] * 2
    found = features([*titles, *"abcdefghij"], ["nurse", "nurse 77", "welder 77"]).values
    assert found[:, 0].tolist() == [0, 1, 1]
    assert found[0, 1:] @ found[1, 1:] > found[0, 1:] @ found[2, 1:] + 0.3


def test_an_estimator_learns_units_warns_of_new_categories_and_checks_the_index():
    X = pd.DataFrame({"wet": [f"{20 * k + n // 6}%" for n, k in enumerate(Y)], "glaze": "ash"})
    model = mcc.NeighborsClassifier().fit(X, Y)
    with pytest.warns(Notice, match=r"1 in 'glaze' \(such as 'tin'\)"):
        assert model.predict(pd.DataFrame({"wet": ["55%"], "glaze": "tin"})) == [2]
    with pytest.raises(InputError, match="'55' is not a number as column 'wet'"):
        model.predict(pd.DataFrame({"wet": ["55"], "glaze": "ash"}))
    with pytest.raises(InputError, match="same index in different orders"):
        model.fit(X, pd.Series(Y)[::-1])
