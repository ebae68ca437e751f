"""Limits on time, memory, size and quality, told apart from times already spent and sizes of files."""

from recommender.chat.language.text import SENTENCE, Text
from recommender.chat.reading.facts import Facts
from recommender.metrics import BATCH_ROWS
from recommender.units import MB_IN, SECONDS_IN

_DAY = 86_400
_SLOWEST_LATENCY = 30  # seconds; a longer time near "predict" is the horizon of the prediction
_SHORT = 10  # tokens; in so short a follow-up, a time can only be the limit anew
_LIFTED_BY_VALUE = "UNLIMITED the|that|my TIME|SIZE | TIME|SIZE CONSTRAINT BE? UNLIMITED"
_ACTIVITY = "FIT|PREDICT|LATENCY|CPU"


def read_limits(text: Text, facts: Facts) -> dict[str, float]:
    """The limits that this message states. Of two on one metric the tighter holds, unless it is corrected."""
    found = _rates(text, facts) if "NUM" in text.tags else []
    for at in text.unused("TIME|SIZE"):
        if text[at].value > 0 and not text.is_rejected(at) and not text.after(at, "CONSTRAINT BE? UNLIMITED"):
            limit = _time_limit(text, at, facts) if "TIME" in text[at].tags else _size_limit(text, at, facts)
            if limit:
                found.append((at, *limit))
    if "NUM" in text.tags and not text.tags.isdisjoint(("SIZE", "TIME")):
        found += _with_borrowed_units(text)
    stated: dict[str, float] = {}
    for at, metric, value in found:
        text.used.add(at)
        corrected = text.before(at, "CORRECTION COMMA? ~4")
        stated[metric] = value if corrected else min(value, stated.get(metric, value))
    if "MEASURE" in text.tags:
        for match in text.find(
            "LIMIT ~3 MEASURE ~3 NUM|SHARE | MEASURE ~2 LIMIT|above|NEXT ~3 NUM|SHARE "
            "| LIMIT ~2 NUM|SHARE MEASURE"
        ):
            at = text.where("NUM|SHARE", range(*match.span()))[-1]
            if 0 < text[at].value <= 1 and not text.has("SPENT|HAVE", range(*match.span())):
                text.used.add(at)
                stated["quality"] = text[at].value
    return stated


def lifted_limits(text: Text, facts: Facts) -> list[str]:
    """The limits that this message takes back: "forget the memory limit"."""
    lifted = []
    for clause in text.split("STOP|COMMA|but") if facts.limits else ():
        if text.has("TIME|SIZE", clause) and not text.has(_LIFTED_BY_VALUE, clause):
            continue
        if not text.has(
            "UNLIMITED|NEG ~4 CONSTRAINT|TIME|SIZE | CONSTRAINT ~3 UNLIMITED|NEG | DISMISS | NEG ~3 CARE",
            clause,
        ):
            continue
        named = [
            metric
            for metric, tags in [
                ("memory_mb", "RAM|SIZE"),
                ("model_mb", "MODEL_SIZE|SMALL"),
                ("latency_ms", "LATENCY|PREDICT"),
                ("predict_seconds", "PREDICT"),
                ("cpu_seconds", "CPU"),
                ("quality", "QUALITY"),
            ]
            if text.has(tags, clause)
        ]
        if text.has("FIT", clause) or (text.has("SPEED|FINISH|TIME", clause) and "latency_ms" not in named):
            named.append("fit_seconds")
        if not named and (constraint := text.has("CONSTRAINT", clause)):
            every = "PLURAL" in text[constraint.start()].tags or len(facts.limits) == 1
            named = list(facts.limits) if every else facts.latest
        lifted += named
    return lifted


def _with_borrowed_units(text: Text) -> list[tuple[int, str, float]]:
    """The unit carries over: "it ate 30 GB and I only have 16", "it took 40 minutes; I need it under 5"."""
    found = []
    for match in text.find(
        """SIZE !QUANTITY{0,12} (HAVE|LIMIT|SOLE|KEPT (it|the MODEL?
        | me|us)? ABOUT? NUM (?=STOP|COMMA|LIMIT|BREAK|for | $)
            | NUM (?=(of it|that|those|them)? BE ABOUT? LIMIT|KEPT))
        | TIME !QUANTITY{0,12} (LIMIT | (?=KEPT) MOD
        | NEG ~4 BEYOND) NUM (?=STOP|COMMA|LIMIT|BREAK|CALENDAR | $)"""
    ):
        lender, at = text[match.start()], match.end() - 1
        if at not in text.used and 0 < text[at].value <= 1024:
            unit = lender.text.split()[-1]
            if "SIZE" in lender.tags:
                found.append((at, "memory_mb", text[at].value * MB_IN.get(unit, 1024)))
            elif (seconds := SECONDS_IN.get(unit, 60)) < 1:
                found.append((at, "latency_ms", text[at].value * seconds * 1000))
            else:
                found.append((at, "fit_seconds", text[at].value * seconds))
    return found


def _rates(text: Text, facts: Facts) -> list[tuple[int, str, float]]:
    """Scoring speed as rows in a time: "2,000 rows per second", "score a million rows in 5 minutes"."""
    found = []
    for match in text.find(
        """NUM (PER_SECOND | MOD{0,2} EACH|SLASH UNIT | MOD{1,2} (?P<article>TIME))
        | PREDICT on|for? a? HELD_OUT? of? ABOUT? NUM MOD{0,2} ~4 (?<=in|LIMIT) ABOUT? (?P<batch>TIME)
        | HELD_OUT of NUM MOD{0,2} ~6 (?P<whole>TIME)
        | (?P<first>TIME) (EACH|for|to PREDICT?) (a? HELD_OUT of)? NUM PLURAL"""
    ):
        span = range(*match.span())
        count, times = text.where("NUM", span)[0], text.where("TIME|UNIT", span)
        rows, seconds = text[count].value, text[times[-1]].value if times else 1.0
        sentence = text.around(count, SENTENCE)
        if not rows or not seconds or (match["article"] and not text[times[-1]].text.startswith("a")):
            continue
        if text.before(count, "SPENT ~4") or (
            times
            and "latency_ms" not in facts.limits
            and not text.has("PREDICT|LATENCY|REQUEST | WISH to TARGET", sentence)
        ):
            continue
        if match["batch"] or match["whole"] or match["first"]:
            if "FIT" in text.nearest(times[-1], _ACTIVITY, sentence) or text.has("FEATURES|CLASSES", span):
                continue
            limit = (
                ("predict_seconds", seconds / rows * BATCH_ROWS)
                if rows > 1
                else ("latency_ms", seconds * 1000)
            )
            found.append((count, *limit))
        elif seconds <= 60:
            found.append((count, "latency_ms", 1000 * seconds / rows))
        text.used.update((count, *times))
    return found


def _mood(text: Text, at: int, clause: range) -> frozenset[str]:
    """Whether the words before a quantity make it a wish (LIMIT) or a report (SPENT)."""
    lead = range(clause.start, at)
    if text.before(at, "BEYOND ABOUT?") and (
        text.has("NEG|if|ANYTHING", lead)
        or (text.after(at, "!STOP{0,8} CUT_OFF") and not text.has("SPENT", lead))
    ):
        return frozenset(["LIMIT"])  # "don't go over 2 GB", "if it takes more than 5 minutes"
    return text.nearest(at, "LIMIT|SPENT", lead)


def _time_limit(text: Text, at: int, facts: Facts) -> tuple[str, float] | None:
    seconds = text[at].value
    clause, sentence = text.around(at), text.around(at, SENTENCE)
    if (
        text.before(at, "(?<!i|we) CUT_OFF (any|every MOD | FINISH|MACHINE|ANYTHING)? after")
        and seconds > _SLOWEST_LATENCY
    ):
        return "fit_seconds", seconds
    if text.before(at, "ALGORITHM !STOP|LIMIT{0,6} which|it FIT in ABOUT?"):
        return None  # "my forest, which trains in 4 minutes"
    if text.before(at, "(?!LIMIT) (?<!BE|FINISH) CALENDAR (BE? in)? the|ABOUT?") and not text.has(
        "NEG|CUT_OFF", clause
    ):
        return None
    if text.after(
        at,
        "ago | in (?=on|and|with|COMMA|STOP) | of (?!FIT|CPU|SPEED|FINISH|LATENCY|PREDICT) "
        "| (?!every) CALENDAR (?!FIT|PREDICT) | ROWS|MEASURED|LABEL|ENTITY",
    ):
        return None
    if text.before(at, "ROWS|ENTITY BE a|an? | NUM PLURAL of") or text.after(
        at, "MOD of (?!FIT|CPU|SPEED|FINISH|TIME)"
    ):
        return None  # "each row is a 5-second window"
    mood = _mood(text, at, clause) or text.nearest(at, "LIMIT|SPENT", clause)
    if _already_happened(text, at, mood, clause):
        return None
    per_row = text.after(at, "LIMIT{0,2} EACH|SLASH|for a|NUM? WORD|MODEL? ROWS|PREDICT|REQUEST|WORD")
    activity = text.nearest(at, _ACTIVITY, clause)
    if follows := text.after(at, f"LIMIT? of|for|to? the? {_ACTIVITY}"):
        activity = text[follows.end() - 1].tags
    if per_row and seconds <= _SLOWEST_LATENCY:
        return "latency_ms", seconds * 1000
    alone = not text.has("WORD|LABEL|DATA|ESTIMATE", clause) and bool(
        mood or not text.has("SPENT|ALGORITHM", sentence)
    )
    earlier = [metric for metric in (*facts.latest, *facts.limits) if metric in ("fit_seconds", "latency_ms")]
    if (
        not activity
        and earlier
        and (
            text.before(at, "that|it|LIMIT (down|up)? to ABOUT?")
            or text.after(at, "COMMA? not|INSTEAD_OF TIME|NUM")
            or (len(text) < _SHORT and not text.has("SPENT|ALGORITHM|CALENDAR|LABEL|ESTIMATE"))
        )
    ):
        mood = frozenset(["LIMIT"])
    if not activity and (mood or alone):
        if seconds < 1:
            return "latency_ms", seconds * 1000
        activity = text.nearest(at, _ACTIVITY, range(sentence.start, at))
        if seconds > _SLOWEST_LATENCY and "FIT" not in activity:
            activity = frozenset()
        if not activity and earlier[:1] == ["latency_ms"] and seconds <= 2:
            return "latency_ms", seconds * 1000
    if "CPU" in activity and follows:
        return "cpu_seconds", seconds
    if "FIT" in activity:
        wished = (
            mood
            or alone
            or follows
            or text.before(at, "in ABOUT?")
            or text.after(at, "BE all")
            or text.before(at, "nor ~3")
        )
        return ("fit_seconds", seconds) if wished else None
    if activity & {"PREDICT", "LATENCY"}:
        return ("latency_ms", seconds * 1000) if seconds <= _SLOWEST_LATENCY else None
    if text.has(
        "LABEL|whether|TARGET|who | will|BE|did the|a|an|this|each (?!MODEL|FINISH|FIT|LIMIT) REQUEST|WORD",
        range(clause.start, at),
    ):
        return None
    if text.has("FINISH|SPEED", clause) and (mood or text.has("HAVE|in", clause)):
        return "fit_seconds", seconds
    if seconds <= _DAY and (mood or (alone and text[at].text != "a second")):
        return "fit_seconds", seconds
    return None


def _already_happened(text: Text, at: int, mood: frozenset[str], clause: range) -> bool:
    if "SPENT" in mood:
        # "Something that takes 5 minutes at most" is a wish all the same.
        return not (
            text.after(at, "LIMIT (STOP|COMMA|BREAK | $) | CONSTRAINT")
            or text.has("LIMIT ~4 that|it SPENT", clause)
        )
    if not mood:
        return bool(text.before(at, "for ABOUT? | ALGORITHM ~4"))
    return bool(text.before(at, "(?<!that|it) SPENT LIMIT")) and not text.has(
        "WISH|CONSTRAINT|if|NEG|ANYTHING", clause
    )


def _size_limit(text: Text, at: int, facts: Facts) -> tuple[str, float] | None:
    owners = "RAM|MACHINE|STORAGE|FILE|MODEL|MODEL_SIZE"
    clause = text.around(at)
    lead = range(clause.start, at)
    mood = _mood(text, at, clause) or text.nearest(at, "LIMIT", clause)
    if "SPENT" in mood and not text.before(at, "my|our|the|of | MACHINE (that|which)? HAVE ABOUT?"):
        return None
    if text.after(at, "of? RAM? EACH (?!FINISH)") and text.has(
        "NOISE|CLUSTER|LIBRARY", text.around(at, SENTENCE)
    ):
        return None  # of each node of a cluster
    subject = text.nearest(at, owners, lead)
    if named := text.after(at, f"of? WORD|LIMIT|TRIAL{{0,2}}? {owners}"):
        owner = text[named.end() - 1].tags
        if "RAM" in owner and "STORAGE" in subject and text.before(at, "STORAGE WORD|NUM? HAVE"):
            return None
    elif text.before(at, "RAM COLON|of") and text[at - 2].text == "memory usage" and not mood:
        return None  # the last line of DataFrame.info()
    elif "FILE" in subject and mood and text.has("MODEL|MODEL_SIZE", lead):
        owner = frozenset(["MODEL"])
    elif "FILE" in subject and text.before(at, "ASK_MEMORY|FIT in|into? ABOUT|my|our?"):
        owner = frozenset(["RAM"])
    else:
        owner = subject or text.nearest(at, owners, clause)
    if owner & {"MODEL", "MODEL_SIZE"}:
        if text.has("FIT|FINISH", lead) and not text.has("MODEL_SIZE", lead) and text[at].value >= 256:
            return "memory_mb", text[at].value
        return ("model_mb", text[at].value) if mood else None
    if owner & {"RAM", "MACHINE"}:
        return "memory_mb", text[at].value
    if owner or (not mood and text.before(at, "ROWS|FEATURES|FILE|CLOSE (OPEN ABOUT? | COMMA ABOUT)")):
        return None
    if "model_mb" in facts.latest or (
        not text.has("RAM") and text.has("MODEL_SIZE", text.around(at, SENTENCE))
    ):
        return "model_mb", text[at].value
    if "memory_mb" in facts.limits and (
        text.before(at, "it BE|HAVE ABOUT?") or (len(text) < 2 * _SHORT and "CORRECTION" in text.tags)
    ):
        return "memory_mb", text[at].value
    if mood or text.has("HAVE|CORRECTION|on|ASK_MEMORY", clause) or not text.has("WORD|BE", clause):
        return "memory_mb", text[at].value
    return None
