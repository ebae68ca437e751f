from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recommender.algorithms.catalog import ALGORITHMS
from recommender.algorithms.pipeline import build, pipeline_source
from recommender.data.tables import read_table
from recommender.errors import InputError

WHEN = pd.Series(pd.date_range("2023-12-20 08:00", periods=120, freq="31h"))


def cycle(*values):
    return [values[at % len(values)] for at in range(120)]


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("email", [f"u{at}@example.org" for at in range(120)], "identifier"),
        ("n", range(1000, 1120), "running number"),
        ("n", np.random.default_rng(0).permutation(120), "running number"),
        ("accountNo", [at**3 % 100_003 for at in range(120)], "identifier"),
        ("review", [f"it was rather good on day {at}" for at in range(120)], "free text"),
        ("same", 7, "constant"),
        ("same", cycle("a", " a"), "constant"),
        ("nothing", cycle("", "?", "NULL"), "empty"),
    ],
)
def test_useless_columns_are_left_out(name, values, reason, people, write, read):
    table = read(write(people.assign(**{name: values})))
    assert reason in table.dropped[name]
    assert table.features == 3


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("salary", [at**3 % 100_003 for at in range(120)]),
        ("salary", [at**2 + 30_000 for at in range(120)]),
        ("number_of_steps", [at**3 % 100_003 for at in range(120)]),
        ("store_id", cycle(3, 5, 8)),
        ("flag", cycle("Y", "")),
    ],
)
def test_real_measurements_are_kept(name, values, people, write, read):
    assert read(write(people.assign(**{name: values}))).dropped == {}


def test_many_distinct_strings_in_a_bigger_table(read):
    rows = np.arange(60_000)
    frame = pd.DataFrame({"user": [f"u{at % 20_000}" for at in rows], "x": rows % 7, "churn": rows % 2})
    assert "identifier: 20,000" in read(frame).dropped["user"]


def test_gaps_and_the_level_none(people, write, read):
    people["city"] = cycle("None", "Bern", "?", "NULL", "NA", " ")
    people["age"] = cycle("1", "2", "?", "None", "inf", "1e300")
    values = read(write(people)).dataset.values
    np.testing.assert_array_equal(values[:6, 0], [1, 2, *[np.nan] * 4])
    np.testing.assert_array_equal(values[:6, 2], [0, 1, *[np.nan] * 4])


def test_a_word_among_numbers_is_named_but_codes_are_categories(people, write, read):
    people["income"] = [*people.income[:-1], "about 5"]
    people["age"] = cycle("1", "2", "3 or more")
    table = read(write(people))
    assert table.dataset.categorical == (0, 2)
    assert "'about 5'" in table.notes[0]


def test_an_ambiguous_comma_is_named(people, write, read):
    table = read(write(people[["churn"]].assign(price=cycle("1,234", "12,500", "900"))))
    assert table.dataset.values[:3, 0].tolist() == [1234, 12_500, 900]
    assert any("thousands" in note for note in table.notes)


@pytest.mark.parametrize("values", [(True, False), ("TRUE", "false"), ("True ", "False", "")])
def test_truth_values_are_features(values, people, write, read):
    table = read(write(people[["churn"]].assign(a=cycle(*values))))
    assert table.dataset.values[:2, 0].tolist() == [1, 0]


def test_codes_do_not_depend_on_spelling(people, read):
    respelled = people.replace({"Zürich": "a", "None": "z", "yes": "1", "no": "0"})
    assert read(respelled).dataset.profile.digest == read(people).dataset.profile.digest


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%y %I:%M %p",
        "%d.%m.%Y %H:%M:%S",
        "%d-%b-%Y %H:%M",
        "%a, %d %B %Y %H:%M",
    ],
)
def test_dates_become_numbers(form, people, write, read):
    table = read(write(people[["churn"]].assign(seen=WHEN.dt.strftime(form))))
    days = (WHEN - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
    np.testing.assert_allclose(table.dataset.values, np.c_[days, WHEN.dt.day_of_week, WHEN.dt.hour])
    assert (table.features, table.notes) == (1, [])


def test_an_ambiguous_date_is_named(people, write, read):
    table = read(write(people.assign(seen=cycle("01/02/2024", "03/04/2024"))))
    assert "day first or month first" in table.notes[0]


@pytest.mark.parametrize("parquet", [False, True])
@pytest.mark.parametrize(
    ("values", "width", "is_category"),
    [
        (pd.array(cycle(1, None, 3), dtype="Int64"), 1, False),
        (pd.array(cycle(True, None, False), dtype="boolean"), 1, False),
        (pd.array(cycle(1.5, None, 3), dtype="double[pyarrow]"), 1, False),
        (cycle(True, None, False), 1, False),
        (cycle(Decimal("1.5"), None, Decimal(2)), 1, False),
        (WHEN - WHEN[0], 1, False),
        (WHEN.dt.time, 1, False),
        (WHEN.dt.date, 2, False),
        (WHEN.dt.tz_localize("Asia/Tokyo"), 3, False),
        (pd.array(cycle("a", None, "b"), dtype="string"), 1, True),
        (pd.Categorical(cycle("10", None, "30")), 1, True),
        (pd.Categorical(cycle("a", "?", "b")), 1, True),
        (cycle(b"a", b"b"), 1, True),
        (cycle([1], [2, 3]), 0, False),
    ],
)
def test_stored_types(values, width, is_category, parquet, people, write, read):
    frame = people.drop(columns="city").assign(extra=values)
    for sample_rows in (None, 50):
        dataset = read(write(frame.to_parquet()) if parquet else frame, sample_rows=sample_rows).dataset
        assert (dataset.values.shape[1], bool(dataset.categorical)) == (2 + width, is_category)


def test_arrays_and_labels(people, read):
    expected = read(people).dataset.profile.digest
    features, labels = people.drop(columns="churn"), people.churn
    before = features.copy()
    for data, target in [
        (features, labels.set_axis(labels.index[::-1])),
        (features, pd.Categorical(labels)),
        (features.to_numpy(), labels.to_numpy()),
        (features.to_numpy().astype(str), labels.eq("yes").to_numpy()[:, None]),
        (features.to_numpy().tolist(), labels.tolist()),
        (people.to_numpy(), 3),
        (people.set_axis(["a", "a", 7, ("b", 1)], axis=1), -1),
    ]:
        assert read(data, target).dataset.profile.digest == expected
    pd.testing.assert_frame_equal(features, before)


@pytest.mark.parametrize(("data", "target"), [(np.zeros(30), 0), (np.eye(30), [0, 1]), (None, 0), ([], 0)])
def test_misshapen_data_is_refused(data, target):
    with pytest.raises(InputError):
        read_table(data, target)


def test_the_code_feeds_the_pipelines(people, write, read, loaded):
    people = people.assign(seen=WHEN, member=cycle(True, False), size=cycle("S", "", "L"), n=cycle(1, "?", 2))
    table = read(write(people))
    X, y = loaded(table)
    kinds = {
        algorithm.preprocessing: algorithm
        for algorithm in ALGORITHMS.values()
        if "sklearn" in algorithm.estimator
    }
    for algorithm in kinds.values():
        model = build(pipeline_source(algorithm, table.dataset.columns)).fit(X, y)
        assert set(model.predict(X)) <= {0, 1}


AWKWARD = st.text(st.sampled_from("ab'\"\\{}\n#%() é;"), max_size=12).map("x{}x".format)


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(AWKWARD, min_size=2, max_size=2, unique_by=lambda text: "".join(text.split())))
def test_users_text_stays_text_in_the_code(people, write, read, texts):
    frame = people.replace({"yes": texts[0], "None": texts[1]})
    table = read(write(frame.rename(columns={"city": texts[0], "churn": texts[1]})), texts[1])
    assert texts[0] in table.class_counts
    assert table.features == 3
