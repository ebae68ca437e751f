"""Every known phrase as a token with its tags, from the vocabulary file and the catalogue."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from recommender.algorithms import ALGORITHMS, LIBRARIES, Algorithm
from recommender.metrics import QUALITY_METRICS

VOCABULARY = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))

# Tokens with these tags are grammar. Every other word is tagged MOD: it can be part of a noun phrase.
_GRAMMAR = {"FUNCTION", "STOP", "COMMA", "COLON", "OPEN", "CLOSE", "SLASH", "DASH", "TIMES", "BREAK", "NEG"}
_GRAMMAR |= {"EACH", "HAVE", "INSTEAD_OF", "BE", "and", "with", "vs", "plus"}
# A word with none of these tags is also tagged NAME: it could be what the user calls a class.
_TECHNICAL = {"ROWS", "FEATURES", "CLASSES", "CORES", "DATA", "TARGET", "TYPE", "HELD_OUT", "FLAW", "NOISE"}
_TECHNICAL |= {"ALGORITHM", "LIBRARY", "CLUSTER", "MODEL", "MODEL_SIZE", "MACHINE", "REGRESSION", "CLASSIFY"}
_TECHNICAL |= {"QUALITY", "RAM", "FIT", "PREDICT", "CPU", "SPEED", "LATENCY", "IMBALANCE", "ABOUT"}
_TECHNICAL |= {"UNMEASURED", "GPU"}
# The "s" of these is a verb's: "50 takes" counts nothing.
_VERBS = {"SPENT", "LIMIT", "KEPT", "CUT_OFF", "REMOVE", "ADD", "OPTIONAL", "DETECT"}


class Token(NamedTuple):
    text: str
    tags: frozenset[str]
    symbol: str  # one character for each distinct set of tags; patterns match on these
    value: float = 0.0


SYMBOLS: dict[frozenset[str], str] = {}


def _token(text: str, *tags: str) -> Token:
    key = frozenset(tags)
    return Token(text, key, SYMBOLS.setdefault(key, chr(ord(" ") + len(SYMBOLS))))


def looks_plural(word: str) -> bool:
    return len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is"))


def _phrases(listing: str) -> Iterator[str]:
    for entry in listing.split(","):
        stem, *endings = " ".join(entry.split()).split("/")
        yield from (stem + ending for ending in ("", *endings))


def _plain(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.lower()))


def _names(algorithm: Algorithm) -> set[str]:
    name = algorithm.id.partition(".")[2]
    names = {algorithm.title, algorithm.title.partition("(")[0], algorithm.id, name, algorithm.estimator}
    names.add(algorithm.estimator.rpartition(".")[2])
    if nicknames := VOCABULARY["nicknames"].get(name):
        names.update(_phrases(nicknames))
    if algorithm.title.lower() == algorithm.library:
        # "Gradient boosting" does not mean XGBoost, and "xgb" does.
        names = {algorithm.id, algorithm.estimator.rpartition(".")[2]}
        names.update(phrase for phrase, library in LIBRARY_NAMED.items() if library == algorithm.library)
    return {_plain(name) for name in names}


def _algorithms_by_name() -> dict[str, list[str]]:
    named = defaultdict(list)
    for algorithm in ALGORITHMS.values():
        for name in _names(algorithm):
            named[name].append(algorithm.id)
    return dict(named)


def _lexicon() -> dict[str, Token]:
    tags: defaultdict[str, set[str]] = defaultdict(set)
    for word in VOCABULARY["function_words"].split():
        tags[word] |= {"FUNCTION", word}
    for tag, listing in VOCABULARY["tags"].items():
        for phrase in _phrases(listing):
            tags[phrase] |= {tag, "QUALITY", "MEASURE"} if tag in QUALITY_METRICS else {tag}
    marks = {
        ",": "COMMA",
        "—": "COMMA",
        "|": "COMMA",
        "\n": "STOP",
        "/": "SLASH",
        "-": "DASH",
        "?": "QUESTION",
    }
    marks |= dict.fromkeys(LIBRARY_NAMED, "LIBRARY") | dict.fromkeys(ALGORITHMS_NAMED, "ALGORITHM")
    for phrase, tag in marks.items():
        tags[phrase] |= {tag, "LIBRARY"} if phrase in LIBRARY_NAMED else {tag}
    for phrase, own in tags.items():
        if " " in phrase and all(tag.startswith("ASK_") for tag in own):
            # A question keeps the sense of its words: "how much memory" is about memory.
            parts = [tags.get(word, set()) for word in phrase.split()]
            own.update(
                *(part for part in parts if part.isdisjoint(_GRAMMAR) and not part & {"LIMIT", "TARGET"})
            )
    for phrase, own in tags.items():
        if own.isdisjoint(_GRAMMAR):
            is_plural = "ENTITY" in own or (
                looks_plural(phrase) and ("REQUEST" in own or own.isdisjoint(_VERBS))
            )
            own |= {"MOD", "PLURAL"} if is_plural else {"MOD"}
            if own.isdisjoint(_TECHNICAL) or "LABEL" in own:
                own.add("NAME")
    return {phrase: _token(phrase, *own) for phrase, own in tags.items()}


LIBRARY_NAMED = {
    phrase: library
    for library in LIBRARIES
    for phrase in (library, *_phrases(VOCABULARY["libraries"].get(library, library)))
}
ALGORITHMS_NAMED = _algorithms_by_name()
LEXICON = _lexicon()
PHRASE_STARTS = {phrase[: gap.start()] for phrase in LEXICON for gap in re.finditer(" ", phrase)}

WORD = _token("", "WORD", "MOD", "NAME")
PLURAL_WORD = _token("", "WORD", "MOD", "NAME", "PLURAL")
# A plain number, a share, seconds, megabytes, a factor ("twice"), a unit of time alone, "a few thousand".
QUANTITIES = {
    kind: _token("", kind, "QUANTITY") for kind in ("NUM", "SHARE", "TIME", "SIZE", "FACTOR", "VAGUE")
}
QUANTITIES["UNIT"] = _token("", "UNIT")
