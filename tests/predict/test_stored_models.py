"""`format_1/` holds one algorithm of models that `train` wrote, and every release has to open it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from recommender import recommend
from recommender.errors import InputError
from recommender.predict.store import load_models

FORMAT_1 = Path(__file__).parent / "format_1/models.json"
BAYES = "sklearn.naive_bayes"


def test_format_1_keeps_what_it_learnt_and_carries_a_probe_to_more_rows(home):
    stored = json.loads(FORMAT_1.read_text())["algorithms"][BAYES]["costs"]["fit_seconds"]
    assert load_models(FORMAT_1).algorithms[BAYES].costs["fit_seconds"].terms == stored["terms"]

    shutil.copy(FORMAT_1, home)
    features = np.random.default_rng(0).normal(size=(500, 3))
    (only,) = recommend(features, features[:, 0] > 0, budget=120).ranking
    assert (only.algorithm, only.metrics["fit_seconds"].source) == (BAYES, "measured")


def test_a_later_format_is_refused_with_the_remedy(tmp_path):
    later = tmp_path / "models.json"
    later.write_text(FORMAT_1.read_text().replace('"format":1', '"format":99'))
    with pytest.raises(InputError, match=r"its format is 99.*recommender train"):
        load_models(later)
