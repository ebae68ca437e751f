"""Numbers written as text: decimal commas, thousands separators, currencies, accountants' negatives."""

import re
from collections.abc import Iterable

from recommender.data.tables.cells import looks_numeric, quoted
from recommender.data.tables.rule import Rule

PLAIN = Rule("number", "pd.to_numeric(", ", errors='coerce')")

_DIGITS = re.compile(r"[.,]?\d[\d.,]*")
_POINT_STYLE = re.compile(r"(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?")
_COMMA_STYLE = re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?")
_WITH_UNIT = re.compile(r"-?\d[\d.,]* ?([a-zA-Z°µ/]{1,8})")
# What to look for, what to replace and with what.
_REPAIRS = [
    (r"[$€£¥₹%'’]|\S\s+\S|[^\S ]", "[$€£¥₹%'’ \xa0\u202f\u2009]", ""),
    ("−", "−", "-"),
    (r"\)", r"^ *\((.*)\) *$", r"-\1"),
    (r"- *$", r"^ *(.+)- *$", r"-\1"),
]


def _styles(texts: Iterable[str]) -> tuple[int, int]:
    """How many of the numbers make sense only with a decimal point, and only with a decimal comma."""
    points = commas = 0
    for text in texts:
        if ("," in text or "." in text) and looks_numeric(text):
            digits = _DIGITS.findall(re.sub(r"[\s'’]", "", text))[0]
            point, comma = bool(_POINT_STYLE.fullmatch(digits)), bool(_COMMA_STYLE.fullmatch(digits))
            points += point and not comma
            commas += comma and not point
    return points, commas


def uses_decimal_comma(texts: Iterable[str]) -> bool | None:
    points, commas = _styles(texts)
    return commas > points if points or commas else None


def common_unit(texts: list[str]) -> str:
    """The unit, such as kg, that follows a number in nearly all of the texts, or nothing."""
    units = [match[1] for match in map(_WITH_UNIT.fullmatch, texts) if match]
    return units[0] if units and units.count(units[0]) >= 0.9 * len(texts) else ""


def number_rule(texts: list[str], table_uses_comma: bool | None, unit: str = "") -> Rule:
    """The rule that reads those of `texts` that are numbers."""
    numbers = list(filter(looks_numeric, (text.replace(unit, "") for text in texts)))
    joined = ";".join(number.strip(" ") for number in numbers)
    repairs = [(old, new) for sign, old, new in _REPAIRS if re.search(sign.replace("*$", "*(;|$)"), joined)]
    if unit:
        repairs.insert(0, (unit, ""))
    comma = uses_decimal_comma(numbers) if "," in joined or table_uses_comma else False
    remarks: tuple[str, ...] = ()
    if comma is None:
        comma = bool(table_uses_comma)
        doubtful = next((number for number in numbers if "," in number), None)
        if doubtful and table_uses_comma is None:
            remarks = (f"has numbers such as {quoted(doubtful)}; the comma was taken to separate thousands",)
    if comma:
        repairs += [(r"\.", "")] * ("." in joined) + [(",", ".")]
    elif "," in joined:
        repairs.append((r",(\d\d)", r"\1"))
    steps = "".join(f".replace({old!r}, {new!r}, regex=True)" for old, new in repairs)
    return Rule("number", PLAIN.before, steps + PLAIN.after, remarks)
