"""Dates and times of day, and the numeric columns that stand for them."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import pandas as pd

from recommender.data.tables.cells import quoted
from recommender.data.tables.rule import Kind, Rule

_DAYS = "(when - pd.Timestamp('1970-01-01', tz='UTC')).dt.total_seconds() / 86400"
_HOUR = "when.dt.hour + when.dt.minute / 60"
PARTS: dict[Kind, dict[str, str]] = {
    "date": {"days": _DAYS, "weekday": "when.dt.day_of_week"},
    "date and time": {"days": _DAYS, "weekday": "when.dt.day_of_week", "hour": _HOUR},
    "time": {"hour": _HOUR},
}

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)?"
_END = rf"(,?[ t_]+{_CLOCK}.{{0,12}})?"
_ISO = re.compile(rf"\d{{4}}(-\d\d|([-/.])\d\d?\2\d\d?{_END})", re.IGNORECASE)
_NUMERIC = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d){_END}", re.IGNORECASE)
_WORDED = re.compile(
    rf"([a-z]{{3,9}},? )?(\d\d?[-/ ]?{_MONTH}[-/ ,]*(\d\d){{1,2}}"
    rf"|{_MONTH}\.?[- ](\d\d?(st|nd|rd|th)?,? )?\d{{4}}){_END}",
    re.IGNORECASE,
)
_TIME = re.compile(_CLOCK, re.IGNORECASE)
_WORDED_FORMATS = (
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d%b%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b-%Y",
)
_CLOCK_FORMATS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
_LOOKED_AT = 50


def stored_date_rule(column: pd.Series) -> Rule:
    return with_time_of_day(Rule("date", "pd.to_datetime(", ", errors='coerce', utc=True)"), column)


def with_time_of_day(rule: Rule, values: pd.Series) -> Rule:
    when = rule.apply(values.head(5000)).dropna()
    timed = rule.kind == "date" and (when.dt.hour * 60 + when.dt.minute).nunique() > 1
    return replace(rule, kind="date and time") if timed else rule


def date_rule(typical: list[str], texts: list[str], preparation: str) -> Rule | None:
    """The rule for a column if its `typical` values look like dates. `preparation` gives its `texts`."""
    some = typical[:: max(1, len(typical) // _LOOKED_AT)]

    def mostly(pattern: re.Pattern[str]) -> list[str]:
        matching = [text for text in some if pattern.fullmatch(text)]
        return matching if len(matching) >= 0.8 * len(some) else []

    def rule(kind: Kind, form: str, extra: str = "") -> Rule:
        return Rule(
            kind, "pd.to_datetime(", f"{preparation}, format={form!r}{extra}, errors='coerce', utc=True)"
        )

    if dates := mostly(_ISO):
        return rule("date", "mixed" if re.search(r"[a-su-y,_]", "".join(dates).lower()) else "ISO8601")
    if dates := mostly(_WORDED):
        return rule("date", _format(dates, _with_clocks(_WORDED_FORMATS)))
    if times := mostly(_TIME):
        return rule("time", _format(times, list(_CLOCK_FORMATS)))
    if not (dates := mostly(_NUMERIC)):
        return None
    fields = [match.groups() for match in map(_NUMERIC.fullmatch, texts) if match]
    day_first = sum(int(first) > 12 for first, *_ in fields)
    month_first = sum(int(second) > 12 for _, _, second, *_ in fields)
    _, mark, _, year, *_ = fields[0]
    if len(year) == 2 and mark == "." and any(len(first) == 1 for first, *_ in fields):
        return None  # version numbers
    is_day_first = day_first > month_first or (day_first == month_first and mark == ".")
    order = ["%d", "%m"] if is_day_first else ["%m", "%d"]
    form = _format(dates, _with_clocks((mark.join([*order, "%Y" if len(year) == 4 else "%y"]),)))
    found = rule("date", form, ", dayfirst=True" if form == "mixed" and is_day_first else "")
    if day_first or month_first:
        return found
    return found.remarking(
        f"has dates such as {quoted(dates[0])} that could be day first or month first; they were read "
        f"{'day' if is_day_first else 'month'} first. Write them as 2024-01-31 if that is wrong"
    )


def _with_clocks(formats: tuple[str, ...]) -> list[str]:
    return [*formats, *(f"{date} {clock}" for date in formats for clock in _CLOCK_FORMATS)]


def _format(texts: list[str], formats: list[str]) -> str:
    """One format for all of the texts, which is far faster than 'mixed'."""
    for form in formats:
        with suppress(ValueError):
            for text in texts:
                datetime.strptime(text, form)
            return form
    return "mixed"
