"""What the user is asking, and about which algorithms."""

from typing import NamedTuple

from recommender.chat.language.lexicon import ALGORITHMS_NAMED, LIBRARY_NAMED
from recommender.chat.language.text import Text
from recommender.chat.reading.conversation import Turn

# The first topics win when a message touches on several.
_TOPICS = {
    "code": "ASK_CODE (?!SPENT|BE|HAVE)",
    "trust": "ASK_TRUST (?!a|an|the? ALGORITHM)",
    "avoid": "what|which|WORD ~4 (?<!to) ASK_AVOID | what|which ~3 to ASK_AVOID",
    "latency": (
        "ASK_TIME ~5 PREDICT|LATENCY | what|how ~3 LATENCY | what|how ~3 PREDICT SPEED | LATENCY QUESTION"
    ),
    "model_size": "ASK_SIZE ~4 MODEL|MODEL_SIZE|it | what|how ~3 MODEL_SIZE | MODEL_SIZE QUESTION",
    "memory": "ASK_MEMORY | what|how ~2 RAM | RAM QUESTION",
    "time": "ASK_TIME | what|how ~3 FIT SPEED | ALGORITHM ~4 SPENT ~3 TIME|BAD",
    "cores": "ASK_CORES",
    "fewer_rows": "ASK_FEWER ~8 QUESTION",
    "rare_class": "ASK_RARE ~8 QUESTION | IMBALANCE ~2 QUESTION",
    "quality": "ASK_QUALITY",
    "runner_up": "ASK_NEXT",
    "why": "ASK_WHY",
}
_MOST_TOPICS = 2


class Question(NamedTuple):
    topics: list[str]  # none means "which one should I use?"
    subjects: list[list[str]]  # for each algorithm named, the ids that the name may mean
    spent_seconds: float | None = None  # that a fit has been running for


def read_question(turns: list[Turn]) -> Question:
    """The last message's question. One that waited for the shape, or that a what-if repeats, carries on."""
    question = Question([], [])
    for turn in turns:
        asked = _asked(turn.text)
        if turn.before.missing and not asked.topics and not asked.subjects:
            continue
        if not asked.subjects and turn.text.has("it|mine") and not turn.text.has("which"):
            asked = asked._replace(subjects=question.subjects)
        if not asked.topics and turn.text.has("^ (and | CORRECTION)") and question.topics != ["code"]:
            subjects = asked.subjects or question.subjects
            if subjects and question.topics not in (["compare"], ["spark"]):
                asked = Question(question.topics, subjects)
        if not asked.topics and not asked.subjects and turn.facts == turn.before:
            if "THANKS" in turn.text.tags:
                asked = Question(["thanks"], [])
            elif not turn.text.has("which|MODEL|WISH|INSTALL|KEPT|NUM"):
                asked = Question(["unclear"], [])
        question = asked
    return question


def _asked(text: Text) -> Question:
    subjects = []
    for at in text.where("ALGORITHM"):
        ids = ALGORITHMS_NAMED[text[at].text]
        if ids not in subjects and not text.before(at, "(?<!why) NEG|EXCLUDE KEPT|WISH|a|an|the|any{0,2}"):
            subjects.append(ids)
    topics = [topic for topic, pattern in _TOPICS.items() if text.has(pattern)][:_MOST_TOPICS]
    if _asks_about_spark(text):
        topics = ["spark"]
    elif len(subjects) > 1 and topics in ([], ["why"], ["quality"]):
        topics = ["compare"]
    elif topics[:1] in (["code"], ["trust"], ["avoid"]) or topics in (
        ["latency", "time"],
        ["model_size", "memory"],
    ):
        topics = topics[:1]
    spent = text.has("SPENT (WORD|for|in|ABOUT|SPENT|FIT){0,4} TIME") if "time" in topics else None
    return Question(topics, subjects[:4], text[spent.end() - 1].value if spent else None)


def _asks_about_spark(text: Text) -> bool:
    for at in text.where("LIBRARY|CLUSTER"):
        if LIBRARY_NAMED.get(text[at].text, "spark") == "spark" and not text.after(at, "ALGORITHM"):
            sentence = text.around(at, "STOP")
            if text.has("OPTIONAL", sentence) or text.has("LIBRARY or LIBRARY|not", sentence):
                return True
    return False
