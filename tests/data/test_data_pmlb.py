import gzip
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from recommender.data.pmlb import family_of, load_pmlb, pmlb_sources
from recommender.data.source import DatasetUnavailable

TABLE = gzip.compress(b"a\tb\ttarget\n1\t2\t7\n3\t\t9\n5\t6\t7\n")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RECOMMENDER_PMLB_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def published(tmp_path, monkeypatch, cache):
    """The file that a server on loopback gives for `wdbc`."""
    file = tmp_path / "site/wdbc/wdbc.tsv.gz"
    file.parent.mkdir(parents=True)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=file.parents[1])) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr("recommender.data.pmlb.RELEASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield file
        server.shutdown()


def test_a_dataset_is_downloaded_once_and_keeps_its_gaps(published):
    published.write_bytes(TABLE)
    dataset = load_pmlb("wdbc")
    np.testing.assert_equal(dataset.values, [[1, 2], [3, np.nan], [5, 6]])
    assert dataset.labels.tolist() == [0, 1, 0]
    published.unlink()
    assert load_pmlb("wdbc").profile == dataset.profile


@pytest.mark.parametrize(
    "content",
    [None, b"<html>Sign in</html>", TABLE[:-9], TABLE[:10] + b"\xff" * 40, b""],
    ids=["absent", "a page", "cut", "corrupt", "empty"],
)
def test_a_bad_download_is_named_and_never_cached(published, cache, content):
    if content is not None:
        published.write_bytes(content)
    with pytest.raises(DatasetUnavailable, match="wdbc"):
        load_pmlb("wdbc")
    assert not list(cache.rglob("*.gz"))


def test_a_damaged_cache_is_named(published, cache):
    (cache / "wdbc").mkdir(parents=True)
    (cache / "wdbc/wdbc.tsv.gz").write_bytes(TABLE[:10] + b"\xff" * 40)
    with pytest.raises(DatasetUnavailable, match="wdbc"):
        load_pmlb("wdbc")


def test_the_release_lists_the_renamed_datasets():
    names = {source.name for source in pmlb_sources()}
    assert len(names) == 162
    assert {"wdbc", "breast_w", "adult"} <= names


def test_copies_of_one_dataset_are_one_family():
    assert family_of("wdbc") == family_of("breast_cancer_wisconsin") != family_of("breast_cancer")
    assert family_of("adult") == "adult"
