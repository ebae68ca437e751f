"""Reads the user's messages in order, each on top of what the earlier ones stated."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from recommender.chat.language.text import Text
from recommender.chat.reading import priorities
from recommender.chat.reading.classes import Balance, read_class_count, read_odds, read_share, read_tally
from recommender.chat.reading.facts import Facts
from recommender.chat.reading.followups import read_bare_numbers, read_relative
from recommender.chat.reading.leftovers import read_leftovers
from recommender.chat.reading.limits import lifted_limits, read_limits
from recommender.chat.reading.mentions import find_mentions
from recommender.chat.reading.scope import read_scope
from recommender.chat.reading.shape import read_shape
from recommender.chat.reading.tools import read_tools
from recommender.metrics import METRICS, QUALITY_METRICS

_DATA_TALK = {
    "ROWS",
    "FEATURES",
    "CLASSES",
    "ENTITY",
    "MEASURED",
    "KIND",
    "LABEL",
    "TARGET",
    "BINARY",
    "DATA",
}
_DATA_TALK |= {"CLASSIFY", "PREDICT", "DETECT", "FIT", "MODEL", "ALGORITHM", "LIBRARY", "EACH"}


class Turn(NamedTuple):
    text: Text
    before: Facts
    facts: Facts


def read_conversation(messages: Iterable[str], start: Facts | None = None) -> list[Turn]:
    turns: list[Turn] = []
    facts = start or Facts()
    for message in messages:
        text = Text(message)
        before, facts = facts, facts.copy()
        if "RESET" in text.tags and not text.has("same|still"):
            facts = Facts()
        facts.on_topic |= bool(turns or start) or not text.tags.isdisjoint(_DATA_TALK)
        _read(text, facts)
        if "UNDO" in text.tags and facts == before:
            facts = _before_last_change(turns) or facts
        turns.append(Turn(text, before, facts))
    return turns


def _before_last_change(turns: list[Turn]) -> Facts | None:
    changed = (turn.before for turn in reversed(turns) if turn.before != turn.facts)
    earlier = next(changed, None)
    return earlier.copy() if earlier and not earlier.missing else None


def _read(text: Text, facts: Facts) -> None:
    for metric in lifted_limits(text, facts):
        facts.limits.pop(metric, None)
    limits = read_limits(text, facts) if "QUANTITY" in text.tags else {}
    if "NO_PRIORITIES" in text.tags:
        facts.priorities = {}
    levels = priorities.read_priorities(text)
    counts = _read_data(text, facts)
    facts.out_of_scope = read_scope(text, counts, facts)
    leaning: dict[str, float] = {}
    if "NUM" in text.tags:
        leaning = read_bare_numbers(text, facts, counts)
    _store(facts, counts | limits | leaning)
    if "FACTOR" in text.tags or "SHARE" in text.tags:
        _read_relative(text, facts, counts | limits)
    if facts.rows_per_class and "classes" in facts.counts and "rows" not in leaning:
        facts.counts["rows"] = facts.rows_per_class * facts.counts["classes"]
    for name in limits:  # whoever sets a limit on something cares about it after all
        if text.has("i|we do CARE") and facts.priorities.get(METRICS[name].weight_name) == priorities.IGNORED:
            del facts.priorities[METRICS[name].weight_name]
    _update_priorities(facts, levels, adds=bool(text.has("also|too")))
    read_tools(text, facts)
    for at in text.where("MEASURE") if "MEASURE" in text.tags else ():
        if not text.before(at, "NEG|INSTEAD_OF|than ~2"):
            facts.quality_metric = next(name for name in QUALITY_METRICS if name in text[at].tags)
    if "SPARSE" in text.tags:
        facts.sparse = not text.has("NEG SPARSE")


def _read_relative(text: Text, facts: Facts, stated: Mapping[str, float]) -> None:
    for name, value in read_relative(text, facts, stated).items():
        # In "double it to 200k rows" the count is already the result.
        if name not in stated or (
            text.has("KEPT ~4 SHARE") and not text.has("SHARE ~5 OPEN|COMMA? ~2 NUM ROWS")
        ):
            facts.rows_per_class = None
            _store(facts, {name: value})


def _store(facts: Facts, values: Mapping[str, float]) -> None:
    for name, value in values.items():
        if name in METRICS:
            facts.limits[name] = min(value, 1e18)
        else:
            facts.counts[name] = round(min(value, 1e18))
    if values:
        facts.latest = list(values)


def _read_data(text: Text, facts: Facts) -> dict[str, int]:
    """The counts that the message states. Also notes how unequal the classes are."""
    has_numbers = "NUM" in text.tags
    tally = (read_odds(text) if "LABEL" in text.tags else None) or (read_tally(text) if has_numbers else None)
    named_classes = read_class_count(text)
    if facts.counts.get("classes", 2) > 2 and not text.has("BINARY|CORRECTION|CLASSES|TARGET|KEPT|SOLE"):
        named_classes = None  # "frozen or crashed?" does not undo a count that was given
    balance = (
        tally
        or (read_share(text, bool(facts.minority_share)) if "QUANTITY" in text.tags else None)
        or Balance()
    )
    counts = read_shape(text, find_mentions(text), facts, balance.rows) if has_numbers else {}
    if "MANY_CLASSES" in text.tags and not text.has("NEG a? MANY_CLASSES"):
        facts.many_classes = True
        named_classes = None if named_classes == 2 else named_classes
        if facts.counts.get("classes") == 2:
            del facts.counts["classes"]
    if counts.get("classes", 2) < 2 and not text.has("only|just NUM CLASSES"):
        del counts["classes"]  # "one class is rare"
    if classes := counts.get("classes") or balance.classes or named_classes:
        counts["classes"] = classes
        if classes != facts.counts.get("classes", classes):
            facts.minority_share = None
    if balance.rows:
        counts.setdefault("rows", balance.rows)
    counts |= read_leftovers(text, facts, counts)
    known = facts.counts | counts
    share = balance.share
    if balance.rare_rows and balance.rare_rows < known.get("rows", 0):
        share = balance.rare_rows / known["rows"]
    if share:
        if (
            "classes" not in known
            and not facts.many_classes
            and (not balance.of_rarest or "LABEL" in text.tags)
        ):
            counts["classes"] = known["classes"] = 2
        if share <= 0.5 or known.get("classes", 2) == 2:
            facts.minority_share = round(min(share, 1 - share), 12)
    elif text.has("(?<!NEG) EVEN") and "IMBALANCE" in text.tags:
        facts.minority_share = None
    return counts


def _update_priorities(facts: Facts, levels: dict[str, float], adds: bool) -> None:
    """A new leader sends the old one back to its usual weight, unless it is named as well as that one."""
    if max(levels.values(), default=0) >= priorities.TOP:
        facts.priorities = {
            name: min(level, priorities.CARED)
            for name, level in facts.priorities.items()
            if adds or level <= priorities.LESSER
        }
    facts.priorities |= levels
