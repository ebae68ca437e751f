"""Splits a message into tokens: quantities, known phrases, other words and punctuation."""

import re
import unicodedata

from recommender.chat.language.lexicon import (
    LEXICON,
    PHRASE_STARTS,
    PLURAL_WORD,
    QUANTITIES,
    WORD,
    Token,
    looks_plural,
)
from recommender.chat.language.quantities import LOOKAHEAD, NUMERAL, OPENERS, is_numeral, read_quantity
from recommender.chat.language.spelling import KNOWN_WORDS, LONGEST_WORD, corrected

_LARGEST = 1e18
_PIECE = re.compile(
    rf"""
    (?<=\d)(?:[km](?=x\d)|[a-z]+) | x(?=\d)          # what is glued to a number: 50kx20, 1h30m
  | (?:approx|vs|incl|no(?=\.\ of)|ca|obs|mio(?=\.\ (?:rows|rec|sam)))\b\.?
  | [^\W\d_][^\W_]*(?:'(?!s\b)[a-z]+)? | (?<=\w)'s\b
  | {NUMERAL}
  | \.(?![a-z]) | (?<=[\dk])-(?=\d) | (?<=\d\ )-(?=\ \d) | (?<=\ )-(?=\ ) | [,;:=!?()\[\]{{}}/%×*+&<>≤|—\n]
    """,
    re.VERBOSE,
)
# The marks of a numbered list are an order, not quantities.
_FIRST_ITEM = re.compile(r"(?:^|(?<=[:\n])|(?<= are)) ?\(?1[.)] ")
_LATER_ITEM = re.compile(r"(?:\n ?[2-9]\.|[\n ]\(?[2-9]\)|(?<=[a-z,]) [2-9]\.)(?= [a-z\d])")
_REWRITES = [("’", "'"), ("–", "-"), ("<=", "<"), (">=", ">"), ("->", " to "), ("→", " to "), ("#1", "top")]
_REWRITES += [("shape[0]", "rows "), ("shape[1]", "features "), ("# of", "number of")]
_REWRITES += [("ternary", "3 class"), ("a-z", "1-26")]
_ORDINALS = ["third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_REWRITES += [
    (f"a {ordinal} {noun}", f"{count} classes")
    for count, ordinal in enumerate(_ORDINALS, 3)
    for noun in ("class", "label", "category")
]
_IDIOMS = [
    (re.compile(written), meant)
    for written, meant in [
        (r"(?<=\))\n(?=\d+(?:\n|$))", " = "),  # a value on the line after the call that gave it
        (r"(?<=memory[ =])(\d{1,9})m\b", r"\1 mb"),
        (r"\b[\w-]{1,60}(?=\.(?:csv|tsv|parquet|xlsx?)\b)", "the"),  # a file's name counts nothing
        (r"\btime (?=out of the)", "speed "),
        (r"\bwhether or not\b", "whether"),
        (
            r"\b(non-?|un|in|dis)?([a-z]{4,20})( ?/ ?| or | and | vs\.? )(?(1)|(?:non-?|un|in|dis))\2\b",
            "yes no",
        ),
        (r"\by/n\b", "yes no"),
        (r"(?<=\d )go(?= of ram| ram)", "gb"),
        (r"(?<=[a-z] )n(?= \d+k? (?:col|feat))", "and"),
        (r"(?<=\d[km])(?=rows|samples|records|feat|col)|(?<=\d[mg]b)(?=ram|mem)", " "),
        (r"\ba (hundred|thousand|million) or two\b", r"2 \1"),
        (r"\b(yes|up|on) ?/ ?(no|down|off)\b(?! ?/)", r"\1 \2"),
        (r"\bget(?:s|ting)? (?:the |my |every )?\w{1,20} right\b", "accuracy"),
        (r"\b(?:full|whole|entire) (?=(?:day|hour|minute|week|second)s?\b)|\bgrand (?=total)", ""),
    ]
]


def _words(message: str) -> list[str]:
    text = unicodedata.normalize("NFKC", message).lower()
    for written, meant in _REWRITES:
        text = text.replace(written, meant)
    for idiom, meant in _IDIOMS:
        text = idiom.sub(meant, text)
    if _FIRST_ITEM.search(text) and _LATER_ITEM.search(text):
        text = _LATER_ITEM.sub(", then ", _FIRST_ITEM.sub(" ", text))
    words = []
    for word in _PIECE.findall(text):
        if word not in KNOWN_WORDS and word[0].isalpha():
            word = corrected(word[:LONGEST_WORD].replace("'", "").rstrip("."))
        words.append(word)
    return words


def tokenize(message: str) -> list[Token]:
    words = _words(message)
    count = len(words)
    words += [""] * 2 * LOOKAHEAD
    tokens = []
    at = 0
    while at < count:
        word = words[at]
        token, end = _longest_phrase(words, at) if word in PHRASE_STARTS else (LEXICON.get(word), at + 1)
        quantity = read_quantity(words, at) if word in OPENERS or (not token and is_numeral(word)) else None
        if quantity and (quantity.end > end or end == at + 1):
            _, tags, symbol, _ = QUANTITIES[quantity.kind]
            end = quantity.end
            token = Token(" ".join(words[at:end]), tags, symbol, float(min(quantity.value, _LARGEST)))
        if not token:
            _, tags, symbol, _ = PLURAL_WORD if looks_plural(word) else WORD
            token = Token(word, tags, symbol)
        tokens.append(token)
        at = end
    return tokens


def _longest_phrase(words: list[str], at: int) -> tuple[Token | None, int]:
    phrase, end = words[at], at + 1
    found = LEXICON.get(phrase), end
    while phrase in PHRASE_STARTS:
        phrase, end = f"{phrase} {words[end]}", end + 1
        if phrase in LEXICON:
            found = LEXICON[phrase], end
    return found
