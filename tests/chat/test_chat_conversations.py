from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.chat import ChatRequest, Message, respond
from recommender.chat.accuracy import misses, read_cases
from recommender.chat.language.lexicon import LEXICON
from recommender.chat.language.quantities import QUANTITY_WORDS

SHAPE = "400k rows, 30 features"


def talk(*turns):
    return respond(ChatRequest([Message("user", turn) for turn in turns]))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("how long will an SVC take?", "Kernel SVM (RBF) should take about"),
        ("will a random forest fit in memory?", "Random forest should peak at"),
        ("why that one?", "comes first"),
        ("why not naive bayes?", "Naive Bayes comes number"),
        ("compare xgboost and random forest", "Random forest fits in"),
        ("what should I avoid?", "I would avoid kernel SVM"),
        ("is Spark worth it?", "Spark is not worth it"),
        ("how sure are you?", "nine times in ten"),
        ("show me the code for logistic regression", "LogisticRegression("),
        ("how slow is one prediction?", "should score one row alone"),
        ("how big is the saved model?", "Saved, "),
        ("would more cores help the random forest?", "On 4 cores, random forest"),
    ],
)
def test_the_question_that_was_asked_is_answered(question, answer):
    reply = talk(SHAPE, question).reply
    assert answer in reply
    assert "Understood: 400,000 rows, 30 features" in reply


def test_a_missing_count_is_asked_for_and_the_question_waits():
    opening = "my SVC has run for five hours on 230k samples, will it ever finish?"
    asked = talk(opening)
    assert asked.recommendation is None
    assert asked.reply.count("?") == 1
    answered = talk(opening, "40")
    assert answered.reply.startswith("Kernel SVM (RBF) should take")
    assert answered.recommendation.problem.limits == {}


@pytest.mark.parametrize(
    ("message", "task"),
    [
        ("predict house prices from 20k rows and 12 features", "regression"),
        ("I have 50k photos of birds to classify", "images"),
        ("cluster my 80k customers with k-means", "clustering"),
    ],
)
def test_other_tasks_are_declined_by_name(message, task):
    answer = talk(message)
    assert task in answer.reply
    assert answer.recommendation is None


def test_the_conversations_that_shaped_the_grammar_are_read_right():
    cases = read_cases(Path(__file__).with_name("known.jsonl"))
    assert {tuple(case.turns): wrong for case in cases if (wrong := misses(case))} == {}


words = st.sampled_from(sorted({*LEXICON, *QUANTITY_WORDS}))
numbers = st.sampled_from(
    ["0", "1", "2", "0.5", "12", "300", "50k", "1e99", "9" * 400, "3:1", "0%", "(9, 0)"]
)
messages = st.lists(words | numbers | st.text(max_size=4), max_size=20).map(" ".join)


@settings(max_examples=400)
@given(st.lists(messages, min_size=1, max_size=3), st.booleans())
def test_anything_gets_a_reply(turns, after_a_shape):
    answer = talk(*[SHAPE] * after_a_shape, *turns)
    assert answer.reply
    assert answer.recommendation is None or answer.recommendation.problem.rows == answer.problem.rows
