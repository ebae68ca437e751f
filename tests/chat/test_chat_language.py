import ast
from pathlib import Path

import pytest

import recommender.chat
from recommender.algorithms import ALGORITHMS
from recommender.chat.language.lexicon import ALGORITHMS_NAMED
from recommender.chat.language.text import Text, compiled
from recommender.chat.language.tokens import tokenize


@pytest.mark.parametrize(
    ("written", "kind", "value"),
    [
        *[
            (written, "NUM", 1_200_000)
            for written in [
                "1,200,000",
                "1.200.000",
                "1 200 000",
                "1_200_000",
                "1'200'000",
                "12,00,000",
                "1.2M",
            ]
        ],
        *[
            (written, "NUM", 1_200_000)
            for written in ["1,2 million", "12 lakh", "1.2e6", "1.2x10^6", "1200k"]
        ],
        ("one point two million", "NUM", 1_200_000),
        ("one million two hundred thousand", "NUM", 1_200_000),
        ("a hundred and twenty-five thousand", "NUM", 125_000),
        ("three quarters of a million", "NUM", 750_000),
        ("two and a half million", "NUM", 2_500_000),
        ("a million and a half", "NUM", 1_500_000),
        ("half a dozen", "NUM", 6),
        ("50.000", "NUM", 50_000),
        ("1h30m", "TIME", 5400),
        ("a quarter of an hour", "TIME", 900),
        ("1,5 GB", "SIZE", 1536),
        ("half a gig", "SIZE", 512),
        ("twelve per cent", "SHARE", 0.12),
        ("a third", "SHARE", 1 / 3),
        ("10x", "FACTOR", 10),
        ("a few hundred thousand", "VAGUE", 0),
    ],
)
def test_quantities_are_read_however_written(written, kind, value):
    [quantity] = [token for token in tokenize(written) if "QUANTITY" in token.tags]
    assert kind in quantity.tags
    assert quantity.value == pytest.approx(value)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("feautres", "features"),
        ("rwos", "rows"),
        ("colums", "columns"),
        ("simple", "simple"),
        ("insurance", "insurance"),
        ("spare", "spare"),
    ],
)
def test_slips_are_corrected_and_real_words_are_not(typed, read):
    assert [token.text for token in tokenize(typed)] == [read]


@pytest.mark.parametrize("algorithm", ALGORITHMS.values(), ids=list(ALGORITHMS))
def test_every_algorithm_is_known_by_its_title_id_and_class(algorithm):
    for name in (algorithm.title, algorithm.id, algorithm.estimator.rpartition(".")[2]):
        [token] = [token for token in tokenize(name) if "ALGORITHM" in token.tags][:1]
        assert algorithm.id in ALGORITHMS_NAMED[token.text]


def test_a_gap_stays_inside_its_clause():
    assert Text("train in under 5 min").has("FIT ~3 TIME")
    assert not Text("train, under 5 min").has("FIT ~3 TIME")


def test_every_pattern_in_the_rules_names_real_tags():
    """Patterns compile on first use, so a slip in a rare rule would otherwise wait for a user."""
    methods = {"has", "find", "after", "before", "where", "unused", "nearest"}
    patterns = [
        argument.value
        for path in Path(recommender.chat.__file__).parent.rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(call, ast.Call) and getattr(call.func, "attr", "") in methods
        for argument in call.args
        if isinstance(argument, ast.Constant) and isinstance(argument.value, str)
    ]
    assert len(patterns) > 100
    for pattern in patterns:
        compiled(pattern)
