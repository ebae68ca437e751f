import warnings

import numpy as np
import pandas as pd
import pytest

from recommender.data.tables import read_table


def run_code(table, **variables):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", "The default load_merged_cells")  # between pandas and calamine
        exec(table.loading_code, variables)
    return variables["X"], variables["y"]


def assert_code_agrees(table, **variables):
    """The loading code gives the dataset's rows, less those of single-row classes."""
    X, y = run_code(table, **variables)
    dataset = table.dataset
    sizes = np.array(list(table.class_counts.values()))
    assert np.bincount(y).tolist() == sizes[sizes > 1].tolist()
    assert isinstance(X, pd.DataFrame if dataset.categorical else np.ndarray)
    assert X.shape == (len(y), dataset.values.shape[1])
    assert dataset.columns.missing or not np.asarray(pd.isna(X)).any()
    whole = len(dataset.labels) == table.rows
    kept = sizes[dataset.labels] > 1
    assert not whole or np.array_equal(y, dataset.labels[kept])
    for at, (_, column) in enumerate(pd.DataFrame(X).items()):
        expected = dataset.values[kept, at]
        if at in dataset.categorical:
            assert all(isinstance(level, str) for level in column.cat.categories)
            assert not whole or np.array_equal(pd.factorize(column)[0], pd.factorize(expected)[0])
        else:
            assert column.dtype.kind in "iuf"
            assert not np.isinf(column.to_numpy(dtype=np.float32)).any()
            if whole:
                np.testing.assert_array_equal(column.to_numpy(dtype=float), expected)
            else:
                assert np.isin(expected[~np.isnan(expected)], column).all()


@pytest.fixture
def read():
    """`read_table`, with a check of the loading code on every call."""

    def checked(source, target="churn", *drop, **options):
        table = read_table(source, target, drop, **options)
        separate = pd.api.types.is_list_like(target)
        assert_code_agrees(table, **({"X": source, "y": target} if separate else {"frame": source}))
        return table

    return checked


@pytest.fixture
def loaded():
    return run_code


@pytest.fixture
def people():
    random = np.random.default_rng(0)
    rows = 120
    return pd.DataFrame(
        {
            "age": random.integers(18, 80, rows),
            "income": (random.normal(size=rows) * 20_000).round(2),
            "city": random.choice(["Zürich", "São Paulo", "None"], rows),
            "churn": random.choice(["yes", "no"], rows, p=[0.3, 0.7]),
        }
    )


@pytest.fixture
def write(tmp_path):
    def to_file(content, name="table.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False, lineterminator="\n")
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return to_file
