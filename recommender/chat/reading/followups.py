"""Numbers that lean on earlier turns: "32", "sorry, 5 million", "half the rows", "twice the RAM"."""

import math
from collections.abc import Mapping

from recommender.chat.language.text import Text
from recommender.chat.reading.facts import Facts

_SCALABLE = {
    "FEATURES": "features",
    "CLASSES": "classes",
    "CORES": "cores",
    "RAM": "memory_mb",
    "LATENCY": "latency_ms",
    "SPEED": "fit_seconds",
    "FINISH": "fit_seconds",
    "ROWS": "rows",
    "DATA": "rows",
    "ENTITY": "rows",
    "CONSTRAINT": "fit_seconds",
}
_UNITS = {"memory_mb": 1024, "fit_seconds": 60, "latency_ms": 1}  # that a bare number is taken to be in
_SHORT = 14  # tokens; a longer message has other uses for a number


def read_relative(text: Text, facts: Facts, stated: Mapping[str, float]) -> dict[str, float]:
    """Counts and limits that are given as multiples of what they were."""
    known = facts.counts | facts.limits
    changed: dict[str, float] = {}
    for at in text.unused("FACTOR|SHARE"):
        clause = text.around(at)
        nouns = "|".join(_SCALABLE)
        if text.is_rejected(at):
            continue
        if text.has("(?!KEPT) SPLIT | FLAW|QUALITY|LABEL", clause) or text.after(
            at, "~4 BE (?!TOLERATE|ASK_MEMORY)"
        ):
            continue
        if "SHARE" in text[at].tags and (
            text.after(at, "who|that|which (?!much|many)") or text.before(at, "it|PLURAL BE ABOUT?")
        ):
            continue
        following = text.after(at, f"~4 {nouns}")
        noun = text[following.end() - 1].tags if following else text.nearest(at, nouns, clause)
        name = next((name for tag, name in _SCALABLE.items() if tag in noun), None)
        if name is None and text.after(at, "KEPT"):
            name = "rows"  # "a 10% sample of that"
        if name is None and len(text) < _SHORT:
            own = [facts.nouns[text[other].text] for other in clause if text[other].text in facts.nouns]
            if not own and (stated or text.has("AMOUNT", clause)) and not text.has("KEPT", clause):
                continue
            name = own[0] if own else facts.latest[0] if len(facts.latest) == 1 else "rows"
        if (
            name not in known
            or not text[at].value
            or (text.after(at, "as? GOOD|BAD") and name == "fit_seconds")
        ):
            continue
        factor = text[at].value
        shrinks = text.after(at, "REMOVE|GOOD") or text.before(at, "REMOVE ~1 | SHRINK ~3 by")
        if "FACTOR" in text[at].tags:
            factor = 1 / factor if shrinks and factor > 1 else factor
        elif shrinks:
            factor = 1 - factor
        elif text.after(at, "ADD") or text.before(at, "ADD|by"):
            factor += 1
        text.used.add(at)
        both = text.after(at, "both | the? ROWS|FEATURES and the? ROWS|FEATURES") and not facts.missing
        changed |= {each: known[each] * factor for each in (("rows", "features") if both else (name,))}
    return changed


def read_bare_numbers(text: Text, facts: Facts, stated: dict[str, int]) -> dict[str, float]:
    """Numbers with no noun: answers to the question just asked, or corrections."""
    bare = [
        at
        for at in text.unused("NUM")
        if text[at].value >= 1
        and text[at].text != "one"
        and not text.is_rejected(at)
        and not text.before(at, "NOISE|LIBRARY|WORD COLON | NOISE|SETTING|LIBRARY|TOP")
        and not text.after(
            at, "PLURAL|NOISE|MACHINE|COLON|SLASH | ~3 SETTING | DASH|to|or|and QUANTITY (?!STOP|$)"
        )
    ]
    if not bare or len(bare) > 3 or (not facts.counts and not stated and text.after(bare[-1], "WORD")):
        return {}
    if "SETTING" in text.tags and not facts.on_topic:
        return {}
    missing = [name for name in facts.missing if name not in stated]
    plain = len(text.where("WORD")) < 4 and len(text) < 2 * _SHORT
    found: dict[str, float] = {}
    wrong = [text[at].value for at in text.where("NUM") if text.is_rejected(at)]
    known = {name: value for name, value in facts.counts.items() if name not in stated}
    corrects = wrong or text.has("CORRECTION|KEPT|ADJUST | ^ no|and | that|it to NUM | if i|we ABOUT? HAVE")
    if (
        corrects
        and known
        and len(bare) == 1
        and not stated
        and (wrong or not missing or _is_like_known(text, bare[0], known))
    ):
        value = text[bare[0]].value
        if plain or wrong or text.has("FEATURES|ROWS|CLASSES"):
            found = _correction(text, value, wrong, facts)
    elif (
        missing
        and plain
        and (len(bare) > 1 or len(missing) == 1 or (text[bare[0]].value >= 50 and len(text) < 6))
    ):
        if len(bare) > 1 and len(missing) == 1 and text.after(bare[0], "DASH|to|or"):
            bare = bare[1:]
        if not stated or len(text) < 8:
            found = dict(zip([*missing, "classes"], (text[at].value for at in bare), strict=False))
    elif plain and len(text) < 5 and len(bare) == 1 and not stated and known:
        value = text[bare[0]].value
        found = (
            {"classes": value}
            if "classes" not in known and facts.many_classes
            else _correction(text, value, [], facts)
        )
    if found:
        text.used.update(bare)
    return found


def _is_like_known(text: Text, at: int, known: dict[str, int]) -> bool:
    """Whether a number is nearer to being the known count again than to being the missing one."""
    return (text[at].value >= 1000) == ("rows" in known)


def _correction(text: Text, value: float, wrong: list[float], facts: Facts) -> dict[str, float]:
    """Replace the number that is named, or else the one that is most like the new one."""
    known = facts.counts | {
        name: facts.limits[name] / unit for name, unit in _UNITS.items() if name in facts.limits
    }
    named = [name for name, count in known.items() if count in wrong]
    named = named or [name for tag, name in _SCALABLE.items() if tag in text.tags and name in known][:1]

    def distance(name: str) -> float:
        if facts.latest == [name]:
            likelier = 1.5
        elif name in facts.limits:
            likelier = 0.5 if name in facts.latest else -0.5
        else:
            likelier = 0 if name in ("rows", "features") else -1 if known[name] == 2 else -0.5
        return abs(math.log(value / max(known[name], 0.001))) - likelier

    if not named and "ADJUST" in text.tags:
        named = [name for name in known if name in facts.limits]
    name = min(named or known, key=distance)
    return {name: value * _UNITS.get(name, 1)}
