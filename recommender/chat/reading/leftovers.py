"""Counts that no rule has claimed, which their size and their company explain."""

from recommender.chat.language.quantities import YEARS
from recommender.chat.language.text import SENTENCE, Text
from recommender.chat.reading.facts import Facts

_FEWEST_ROWS = 100
_FEWEST_ROWS_OF_NOISE = 5000  # "415k epochs" are rows of sleep, and "500 epochs" are passes
_MOST_CLASSES = 50


def read_leftovers(text: Text, facts: Facts, stated: dict[str, int]) -> dict[str, int]:
    """Beside a count of features, the largest spare count is the rows, and a last small one the classes."""
    if "features" not in stated:
        return {}
    found = {}
    spare = [at for at in text.unused("NUM") + text.set_aside if _is_spare(text, at)]
    if "rows" not in stated and "rows" not in facts.counts and not facts.rows_per_class:
        large = [at for at in spare if text[at].value >= _fewest_rows(text, at)]
        if large:
            found["rows"] = max(large, key=lambda at: text[at].value)
    if "classes" not in stated and "classes" not in facts.counts:
        for at in spare:
            if 2 <= text[at].value <= _MOST_CLASSES and _ends_the_shape(text, at):
                found["classes"] = at
    text.used.update(found.values())
    return {name: int(text[at].value) for name, at in found.items()}


def _is_spare(text: Text, at: int) -> bool:
    token = text[at]
    return (
        token.value.is_integer()
        and not (token.value in YEARS and token.text.isdecimal())
        and not text.is_rejected(at)
        and not text.after(at, "MOD{0,2} (SETTING | EACH|SLASH UNIT | BE? for|in|as? HELD_OUT)")
        and not text.before(at, "SETTING|NOISE|HELD_OUT|AMOUNT|CONSTRAINT DATA? COLON|BE|of? ABOUT?")
    )


def _fewest_rows(text: Text, at: int) -> int:
    return _FEWEST_ROWS_OF_NOISE if text.after(at, "MOD{0,2} (?!SITE) NOISE") else _FEWEST_ROWS


def _ends_the_shape(text: Text, at: int) -> bool:
    """As in "95k frames, 26 features, 4 sound environments"."""
    return bool(
        text.before(at, "FEATURES|MEASURED COMMA|and{1,2}")
        and text.after(at, "MOD{0,2} (?=WORD|LEVELS) PLURAL (STOP | $)")
        and len(text.where("NUM", text.around(at, SENTENCE))) > 2
    )
