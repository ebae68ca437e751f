"""What matters to the user and what does not: the aspects that each phrase names, and its stance on them."""

from dataclasses import dataclass

from recommender.chat.language.text import Text

# Levels, as multiples of the weight that quality has by default.
SOLE, TOP, CARED, LESSER, IGNORED = 50.0, 3.0, 1.25, 0.4, 0.0
_STEP_DOWN = 0.4  # from one place in a ranked list to the next

_ASPECTS = {"QUALITY": "quality", "MODEL_SIZE": "model_size", "RAM": "memory", "CPU": "cpu", "DISK": "disk"}
_ASPECTS["LATENCY"] = "latency"
_ASPECT_TAGS = frozenset([*_ASPECTS, "SPEED", "SMALL", "FIT", "PREDICT"])
_ASPECT = "|".join(sorted(_ASPECT_TAGS))
_STANCES = frozenset(
    ["TOP", "SUPERLATIVE", "CARE", "GOOD", "SCARCE", "DISMISS", "TOLERATE", "LESSER", "NEXT"]
)
_STANCES |= {"OUTRANKS", "SACRIFICE", "EQUALLY", "WISH", "WEIGHT"}
_QUESTION = "ASK_TIME|ASK_MEMORY|ASK_SIZE|ASK_QUALITY|ASK_TRUST|why"


@dataclass(slots=True)
class _Phrase:
    span: range
    aspects: list[str]
    level: float | None


def read_priorities(text: Text) -> dict[str, float]:
    """Levels by weight name, for the aspects on which this message takes a stance."""
    if text.tags.isdisjoint(_ASPECT_TAGS):
        return {}
    if echo := text.has("^ NEG BE|does (?P<named>MOD{1,3}) STOP? $"):  # "Neither is training time."
        return dict.fromkeys(_aspects(text, range(*echo.span("named"))), IGNORED)
    if text.tags.isdisjoint(_STANCES):
        return {}
    levels = _weights_in_figures(text) if "WEIGHT" in text.tags else {}
    if levels:
        return levels
    lead_in = None  # of a heading such as "Priorities:" on a line of its own
    spoken_of: list[str] = []
    for sentence in text.split("STOP"):
        phrases = [
            phrase
            for span in text.split("COMMA|BREAK|OPEN|CLOSE", sentence)
            for phrase in _phrases(text, span)
        ]
        _spread_over_lists(text, phrases, lead_in)
        for phrase in phrases:
            if phrase.aspects:
                spoken_of = phrase.aspects
            elif (
                phrase.level is not None
                and _refers_back(text, phrase.span)
                and not text.has("ORDERED", phrase.span)
            ):
                phrase.aspects = spoken_of  # "CPU is what we pay for, so that's the priority"
        spoken_of = spoken_of if any(phrase.aspects for phrase in phrases) else []
        lead_in = phrases[-1].level if phrases and not phrases[-1].aspects and len(sentence) < 8 else None
        for phrase in phrases:
            for aspect in phrase.aspects:
                if phrase.level is not None and (
                    aspect not in levels or phrase.level in (IGNORED, TOP, SOLE)
                ):
                    levels[aspect] = phrase.level
    for one, other in [("predict_time", "latency"), ("latency", "predict_time")]:
        # People seldom tell the two speeds of prediction apart.
        if one in levels:
            levels.setdefault(other, min(levels[one] / 2, 1.0))
    return levels


def _refers_back(text: Text, span: range) -> bool:
    """Whether a stance is on the aspect named just before: "so ignore that", "Training time? Don't care."."""
    return bool(
        text.after(span.start - 1, "(thats | that|it|this|which NEG? BE|CARE|TOP) (?!a|an (?!CARE|TOP))")
        or text.has("DISMISS|TOP|CARE about|for|on? that|it $", span)
        or (
            text.before(span.start, f"{_ASPECT} QUESTION|COMMA")
            and not text.has("WORD|NUM|ROWS|DATA|MODEL|ORDERED", span)
        )
    )


def _weights_in_figures(text: Text) -> dict[str, float]:
    """Weights such as "accuracy 3, training time 1" or "70% accuracy, 30% speed"."""
    figures: dict[str, int] = {}
    for span in text.split("STOP|COMMA|BREAK"):
        numbers = text.where("NUM|SHARE", span)
        if len(numbers) == 1 and not text.has("ROWS|FEATURES|CLASSES|CORES", span):
            words = (
                range(span.start, numbers[0]) if numbers[0] == span[-1] else range(numbers[0] + 1, span.stop)
            )
            figures |= dict.fromkeys(_aspects(text, words, after_a_figure=True), numbers[0])
    most = max((text[at].value for at in figures.values()), default=0)
    if len(set(figures.values())) < 2 or not most:
        return {}
    text.used.update(figures.values())
    return {aspect: TOP * text[at].value / most for aspect, at in figures.items()}


def _phrases(text: Text, span: range) -> list[_Phrase]:
    """One phrase, or one for each side of a comparison or each place in a ranking."""
    if not text.has(_ASPECT, span):
        return [
            _Phrase(
                span, [], _stance(text, span) if text.has("TOP|CARE|DISMISS|LESSER|ORDERED", span) else None
            )
        ]
    if trade := text.has("SACRIFICE ~5 (?P<pivot>for|to|if)", span):
        given, gained = range(span.start, trade.end()), range(trade.end(), span.stop)
        if _aspects(text, gained):
            return [
                _Phrase(given, _aspects(text, given), LESSER),
                _Phrase(gained, _aspects(text, gained), TOP),
            ]
    for pivot in text.where("OUTRANKS|above", span)[:2]:
        left, right = range(span.start, pivot), range(pivot + 1, span.stop)
        winners, losers = _aspects(text, left), _aspects(text, right)
        if (
            winners
            and (losers or text.has("else|TOP|all|rest", range(pivot, span.stop)))
            and not text.has("TIME|SIZE|SHARE | NUM PLURAL", right)
        ):
            if text.has("less|LESSER", left) or text[pivot].text == "less than":
                winners, losers = losers, winners
            return [_Phrase(left, winners, TOP), _Phrase(right, losers, LESSER)]
    places = text.split("NEXT", span)
    if len(places) > 1 and all(_aspects(text, place) for place in places[:2]):
        return [
            _Phrase(own, _aspects(text, own), TOP * _STEP_DOWN**place) for place, own in enumerate(places)
        ]
    return [_Phrase(span, _aspects(text, span), _stance(text, span))]


def _aspects(text: Text, span: range, after_a_figure: bool = False) -> list[str]:
    aspects = []
    for at in text.where(_ASPECT, span):
        tags = text[at].tags
        if (
            not after_a_figure
            and text.before(at, "QUANTITY of?")
            and not text[at - 1].tags & {"NUM", "VAGUE"}
        ):
            continue  # "8 GB of RAM" is a limit
        if named := [aspect for tag, aspect in _ASPECTS.items() if tag in tags]:
            if named[0] == "disk" and text.before(at, "SMALL on"):
                aspects.append("model_size")
            elif named[0] != "disk" or not text.has("MODEL|MODEL_SIZE", span):
                aspects.append(named[0])
        elif "SPEED" in tags and not text.before(at, "CPU"):
            aspects += _speeds(text, at, span)
        elif "SMALL" in tags and not (
            text.after(at, "~2 RAM|CPU|LATENCY") or text.before(at, "RAM|CPU|LATENCY !or{0,3}")
        ):
            owner = text.nearest(at, "MODEL|DATA|ROWS|CLASSES|MACHINE|FEATURES", span)
            if (
                "MODEL" in owner
                or (not owner and text.has("MODEL|MODEL_SIZE", text.around(at, "STOP")))
                or (not owner and text[at].text == "size" and text.after(at, "BE|NEG{0,2} CARE|DISMISS"))
            ):
                aspects.append("model_size")
            elif text[at].text == "footprint" and not owner:
                aspects.append("memory")
    if aspects or text.has("QUANTITY|DATA|ROWS", span):
        return aspects
    # "Training doesn't matter", "cheapest to train", and the first half of "training and scoring time".
    if text.has(
        "FIT|PREDICT WORD? BE|NEG{1,2} a|an|the? CARE|DISMISS|TOP | (?=SUPERLATIVE|GOOD) MOD FIT|PREDICT",
        span,
    ) or (text.after(span.stop - 1, "and FIT|PREDICT SPEED") and text.before(span.stop, "FIT|PREDICT")):
        return ["fit_time" if text.has("FIT", span) else "predict_time"]
    return []


def _speeds(text: Text, at: int, span: range) -> list[str]:
    if text.after(at, "WORD") and text[at + 1].text in ("question", "series", "one"):
        return []
    if text.before(at, "CALENDAR|this|each|same") and text[at].text == "time":
        return []
    if text.has("LATENCY", span) and not text.has("FIT", span):
        return []
    if text.has("FIT or|SLASH|nor PREDICT | PREDICT or|SLASH|nor FIT", span):
        return ["fit_time", "predict_time"]
    activity = text[at].tags & {"FIT", "PREDICT"} or text.nearest(at, "FIT|PREDICT", span)
    if (
        not activity
        and text.before(span.start, "FIT|PREDICT !STOP{0,5}")
        and not text.before(span.start, "SPEED !STOP{0,5}")
    ):
        activity = text.nearest(at, "FIT|PREDICT", text.around(at, "STOP"))
    if "PREDICT" in activity or text[at].text == "throughput":
        return ["predict_time"]
    if not activity and text[at].text == "speed" and _stance(text, span) == IGNORED:
        return ["fit_time", "predict_time"]
    return ["fit_time"]


def _stance(text: Text, span: range) -> float | None:
    negated = text.has("NEG", span)
    if text.has("LESSER", span) and not text.has("TOP|DISMISS", span):
        return LESSER
    if text.has(
        "TRIAL ~3 TOP | you ESTIMATE | ^ which of those|them|these | would|is|will LIBRARY ~2 GOOD", span
    ):
        return None
    if text.has("not that ~4 NEG | DISK|RAM|CPU BE GOOD $", span):
        return None
    if text.has(f"NEG|ANYTHING ~2 CARE ~3 except|EXCLUDE ~3 {_ASPECT}", span):
        return SOLE
    if text.has("DISMISS", span) and not text.has(
        "DISMISS BE|HAVE|FIT|PREDICT|SPENT|FINISH|WORD|KEPT|WISH|LIMIT ~2 SUPERLATIVE|TOP", span
    ):
        if text.has("CONSTRAINT", span) and not text.has("CARE", span):
            return None  # lifts a limit
        return CARED if text.has("NEG DISMISS", span) else IGNORED
    if text.has("NEG ~5 CARE | CARE ~1 NEG | NEG ~1 a|an TOP | NEG ABOUT? TOP", span):
        if text.has("NEG ~5 but|except", range(span.start, span.stop + 1)) and text.has(
            "else|any|WORD (?=$)", span
        ):
            return None
        return LESSER if text.has("NEG ~1 as|the ~1 CARE", span) else IGNORED
    if text.has("TOLERATE", span) and text.has("BAD", span) and not negated:
        return None if text.has("TIME|SIZE", text.around(span.start, "STOP")) else IGNORED
    if text.has("TOP|SUPERLATIVE", span) and negated and not text.has("SOLE|than|BAD", span):
        return LESSER if text.has("NEG ~2 TOP|SUPERLATIVE", span) else None
    if text.has("TIME|SIZE|SHARE|UNIT", span) and not text.has(
        "TOP ~2 CARE|BE | CARE|BE ~2 TOP | (?!LIMIT) SUPERLATIVE QUALITY", span
    ):
        return None
    if text.has("TIME|SIZE BE the TOP|SUPERLATIVE (?!CARE)", span):
        return None  # "8 seconds is the most it can take"
    if text.has("SOLE ~4 CARE | CARE ~1 SOLE", span):
        return SOLE
    if text.has(
        f"{_QUESTION} | where|what BE the EQUALLY | ABOUT that GOOD | GOOD than that | to ASK_WHY",
        span,
    ) and not text.has("CARE|TOP", span):
        return None
    if text.has("TOP|ORDERED | CARE ~1 more | more CARE", span) or (
        text.has("SUPERLATIVE", span) and not _best_is_the_model(text, span)
    ):
        return TOP
    asks_for_a_fact = text.after(span.start - 1, "would|will|does|is") and text.after(
        span.stop - 1, "QUESTION"
    )
    if (asks_for_a_fact or text.has("SPENT|TRIAL|too", span)) and not text.has("CARE", span):
        return None
    if text.has("CARE|SCARCE|EQUALLY | WISH ~2 LATENCY", span) or (
        text.has("GOOD", span) and not text.has("ALGORITHM", span)
    ):
        return CARED
    return CARED if text.has("NEG|WISH ~3 BAD", span) and negated and text.has("WISH|LIMIT", span) else None


def _best_is_the_model(text: Text, span: range) -> bool:
    """ "The best classifier for my RAM" states no priority."""
    return all(
        text[at].text == "best" and not text.after(at, "WORD? QUALITY|SPEED|LATENCY")
        for at in text.where("SUPERLATIVE", span)
    )


def _spread_over_lists(text: Text, phrases: list[_Phrase], lead_in: float | None) -> None:
    """Give a bare aspect the stance of its list: "ignore time, memory and disk", "A, then B, then C"."""
    previous = _Phrase(range(0), [], lead_in)
    waiting: list[_Phrase] = []
    for phrase in phrases:
        span = phrase.span
        ranked = previous.aspects and previous.level is not None and previous.level > LESSER
        bare = (
            phrase.aspects
            and not text.has("QUANTITY|SPENT|ALGORITHM|HAVE|" + _QUESTION, span)
            and len(span) < 7
        )
        if phrase.aspects and text.has("NEXT", span) and (ranked or waiting):
            for first in waiting:
                first.level = TOP
            phrase.level = (previous.level or TOP) * _STEP_DOWN
        elif phrase.level is None and bare:
            if text.after(span.start - 1, "it BE") and text.has("NEG", previous.span) and previous.aspects:
                previous.level, phrase.level = None, TOP  # "my priority isn't accuracy, it's latency"
            elif ranked and text.after(span.start - 1, "not"):
                phrase.level = IGNORED
            elif (
                previous.level in (IGNORED, LESSER)
                and text.before(span.stop, f"{_ASPECT} BE|does|do")
                and not text.has("NEG", span)
                and not text.before(span.start, "or|and|so")
            ):
                phrase.level = TOP  # "accuracy isn't the point, speed is"
            elif text.after(span.start - 1, "same | NEG|as BE|does") or text.before(
                span.start + 1, "so BE|does"
            ):
                phrase.level = previous.level
            elif previous.level is not None and _opens_a_list(text, previous):
                is_ranking = ranked and "ORDERED" in text.tags and not text.has("EQUALLY")
                phrase.level = previous.level * (_STEP_DOWN if is_ranking else 1)
            else:
                waiting.append(phrase)
        elif phrase.level is not None and waiting and not text.before(span.start, "but"):
            closes_a_list = (
                text.before(span.start, "and") or text.has("or|all|both", span) or not phrase.aspects
            )
            for earlier in waiting if closes_a_list else ():
                earlier.level = phrase.level
        if phrase.level is not None or not bare:
            waiting = []
        previous = phrase


def _opens_a_list(text: Text, phrase: _Phrase) -> bool:
    """Whether the stance comes before its aspects, so that more may follow."""
    if not phrase.aspects:
        return bool(text.before(phrase.span.stop, "COLON|BE|TOP|about")) if phrase.span else True
    return bool(text.before(phrase.span.stop, f"{_ASPECT}|WORD"))
