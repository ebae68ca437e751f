"""Replies that come with no ranking: refusals, and questions about what is missing."""

from recommender.algorithms import ALGORITHMS
from recommender.chat.reading.conversation import Turn
from recommender.chat.reading.questions import Question
from recommender.errors import InputError

_EXAMPLE = '"1.2M rows, 64 features, 8 GB of RAM, accuracy matters most"'
_AS_A_TABLE = (
    "If you turn each one into a row of features, such as an embedding, tell me how many rows and features."
)
_REFUSALS = {
    "REGRESSION": ("regression", "If you can bin the target into classes, tell me how many."),
    "FORECASTING": ("forecasting", "If you can frame it as classes, such as up or down, tell me how many."),
    "CLUSTERING": ("clustering", "If the rows do have labels, tell me how many classes there are."),
    "IMAGES": ("a model of raw images or sound", _AS_A_TABLE),
    "TEXT": ("a model of raw text", _AS_A_TABLE),
    "OTHER_TASK": (
        "a task with more than one answer per row",
        "If one class per row will do, say how many classes.",
    ),
}


def refusal(task: str) -> str:
    name, way_in = _REFUSALS[task]
    return (
        f"That sounds like {name}, which I have not measured: I only advise on classifying tables. {way_in}"
    )


def objection(error: InputError) -> str:
    return (
        f"I can't work with that as I read it ({error.field.replace('_', ' ')}: {error.cause}). "
        "What should it be?"
    )


def ask_for_shape(turn: Turn, question: Question) -> str:
    text, missing = turn.text, turn.facts.missing
    if missing == ["rows"]:
        asked = "how many rows will you train on?"
    elif missing == ["features"]:
        asked = "how many features does each row have?"
    else:
        asked = "how many rows and how many features do you have?"
    if question.subjects:
        algorithm = ALGORITHMS[question.subjects[0][0]]
        return f"{algorithm.title}: {algorithm.trait}. To put a figure on it, {asked}"
    if "VAGUE" in text.tags:
        return f"I need a figure, though a rough one will do: {asked}"
    if "SIZE" in text.tags and "FILE" in text.tags and "rows" in missing:
        return f"A file's size says too little about its shape: {asked}"
    if len(missing) == 1 or turn.facts != turn.before or text.has("CLASSIFY|MODEL|DATA|ROWS|LIBRARY"):
        return f"That depends on the shape of the data: {asked}"
    return (
        "I only help with choosing a classifier for a table, and with what it will cost in time and memory. "
        f"Try something like {_EXAMPLE}. {asked.capitalize()}"
    )
