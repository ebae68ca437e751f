"""What the text of one cell stands for."""

import re
import unicodedata

# What pandas takes for a gap unless told otherwise.
PANDAS_GAPS = frozenset(
    {"", "NA", "N/A", "n/a", "<NA>", "NULL", "null", "None", "NaN", "-NaN", "nan", "-nan"}
    | {"#N/A", "#N/A N/A", "#NA", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}
)
_GAPS = frozenset(
    {text.lower() for text in PANDAS_GAPS - {"None"}}
    | {"?", "\\n", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
# Gaps among numbers or dates, but real levels among categories.
_PLACEHOLDERS = frozenset({"none", "-", "--", "–", "—", ".", "..", "missing", "unknown", "n.a.", "nat"})
_BLANKS = _GAPS | _PLACEHOLDERS | {"0000-00-00", "0000-00-00 00:00:00"}
_NUMBER = re.compile(r"[-+−(]?[$€£¥₹]? ?[-+−]?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)? ?[$€£¥₹%]?[-)]?")


def fold(text: object) -> str:
    """The form in which spellings that differ only in case and blanks are equal."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).casefold().split())


def is_gap(value: object) -> bool:
    # "Na" and "Nan" are an element and a name.
    return isinstance(value, str) and value.strip().lower() in _GAPS and value.strip() not in ("Na", "Nan")


def is_blank(value: object) -> bool:
    """Whether this is a gap in a column of numbers or dates."""
    return isinstance(value, str) and value.strip().lower() in _BLANKS


def looks_numeric(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text.strip()))


def quoted(value: object) -> str:
    """A user's text, cut to a length that suits a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")
