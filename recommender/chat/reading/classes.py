"""How many classes there are and how unequal, when that is said with no plain "3 classes"."""

from typing import NamedTuple

from recommender.chat.language.quantities import YEARS
from recommender.chat.language.text import SENTENCE, Text

_NAME = "((NEG|in | out of)? NAME|no|a|other|up|down{1,2} in|out|off?)"
_LIST = (
    f"{_NAME} (COMMA|SLASH|vs|or {_NAME}){{0,11}} (COMMA? and|or {_NAME})? "
    "(?=STOP|COMMA|CLOSE|FUNCTION|OPEN|KEPT | $)"
)
_THE_REST = "COMMA|and{1,2} ((MOD BE | all)? the rest|others|remainder | (?=TOP|WORD) MOD else)"
_NOT_A_SHARE = (
    "QUALITY|FLAW|SPLIT|CPU|RAM|FEATURES|TYPE|SPEED|STORAGE|FIT|ADD|REMOVE|HELD_OUT|PREDICT|ASK_RARE"
)
_ABOUT_CLASSES = "LABEL|RAREST|IMBALANCE|CLASSES|TARGET|COMMONEST|BINARY"


class Balance(NamedTuple):
    """What a message says of the classes' sizes."""

    classes: int | None = None
    share: float | None = None
    rows: int | None = None
    rare_rows: int | None = None  # of one class, where the total is given apart
    of_rarest: bool = False  # said of "the rarest class", so there may be any number


def read_class_count(text: Text) -> int | None:
    """From the classes' names: "yes/no", "low, medium or high", "digits 0-9"."""
    if "NUM" in text.tags:
        for match in text.find(
            """(TARGET|CLASSES|KIND|NOISE|CLASSIFY|RATING (BE|COLON|from|OPEN|as|a|between|WORD{0,3}
            | ~2 in OPEN | to|COLON DATA? OPEN{1,2}))
            (?P<first>NUM) (DASH|to NUM | (COMMA|SLASH|or|and|vs{1,2} NUM){1,11})
            (?!ROWS|FEATURES|COLON|CLASSES)
            | (?P<pair>NUM) SLASH|or NUM (?!ROWS|FEATURES|CLASSES|CORES)"""
        ):
            numbers = text.where("NUM", range(*match.span()))
            values = [text[at].value for at in numbers]
            if values[0] not in (0, 1) or text.used.intersection(numbers):
                continue
            ranged = (
                text.after(numbers[0], "DASH|to")
                and values[1].is_integer()
                and 0 < values[1] - values[0] < 100
            )
            if ranged or (values == [values[0] + step for step in range(len(values))] and not match["pair"]):
                text.used.update(numbers)
                return int(values[-1] - values[0]) + 1
            if sorted(values) == [0, 1]:
                text.used.update(numbers)
                return 2
    for match in text.find(
        f"""(TARGET|CLASSES|KIND (BE|COLON|OPEN|either{{1,2}} (NUM of)? | SPENT the LEVELS)
        | CLASSIFY|ESTIMATE ~4 as|into|OPEN|COLON either? | CLASSIFY NUM? MOD{{1,2}} to|in
        | BE either | HAVE|BE (?=USABLE) CLASSIFY
        | (?P<loose>BE|ESTIMATE|CLASSIFY|DETECT (the|a|an MOD)? either?)) (?P<names>{_LIST})"""
    ):
        names = range(*match.span("names"))
        if match["loose"] and not (text.has("or", names) and text.has("LABEL", names)):
            continue
        count = _count_names(text, names)
        if count > 2 or (
            count == 2 and (text.has("SLASH|vs|or", names) or len(text.where("LABEL", names)) == 2)
        ):
            return count
    if listed := text.has(f"{_NAME} (COMMA|and|or{{1,2}} {_NAME}){{2,11}} (?=as|BE the|my? TARGET|CLASSES)"):
        return _count_names(text, range(*listed.span()))
    for match in text.find(f"(?<=OPEN) {_NAME} (COMMA {_NAME}){{2,11}} (?=CLOSE)"):
        names = range(*match.span())
        if text.has("LABEL|GOOD", names) and not text.before(names.start, "FEATURES ~2"):
            return _count_names(text, names)
    if listed := text.has(
        "(?<=EACH|in|as|either|a) NAME (COMMA a? NAME){1,9} COMMA? or a? NAME (?=STOP | $)"
    ):
        return _count_names(text, range(*listed.span()))
    if chain := text.has("NAME (vs NEG? NAME|NEG){1,11} | NAME|up (SLASH NAME|down){2,11}"):
        return len(text.where("vs|SLASH", range(*chain.span()))) + 1
    for match in text.find(
        f"(^ | (?<=STOP|COMMA|OPEN|COLON)) ({_NAME} COMMA){{0,6}}? {_NAME} COMMA? or "
        f"{_NAME} (?=STOP|COMMA|CLOSE | $)"
    ):
        names = range(*match.span())
        if not text.after(names.stop - 1, "QUESTION") and not text.has("TOP|CARE|GOOD|LIMIT|OPTIONAL", names):
            return _count_names(text, names)
    binary = text.has(
        """(?<!NUM) BINARY (?!MOD? FEATURES|MEASURED) | TIMES NUM BINARY
        | LABEL or|SLASH|vs|from LABEL|NEG | NAME or|SLASH|vs does|did? NEG | and who|which NEG
        | (?<=STOP|COMMA|OPEN) (MOD or|SLASH|and LABEL | LABEL or|SLASH MOD) (?=STOP|COMMA|CLOSE | $)
        | LABEL SLASH LABEL
        | (?=ESTIMATE|CLASSIFY|DETECT) MOD ~2 whether|if (?!it|this BE OPTIONAL) | TARGET BE|COLON whether
        | whether EACH | TARGET|ESTIMATE BE a (?=TYPE) MOD (?=STOP|COMMA | $) | as NAME or NAME (?=STOP | $)
        | NAME (or|SLASH LABEL | SLASH NAME TARGET) (?=STOP|COMMA | $)
        | NAME|up or they|it? (did|do|does|will|is|was NEG | NEG (?=STOP))
        | (?<=STOP|COMMA) NAME{1,2} vs (?!ALGORITHM|LIBRARY)
        MOD{1,2} (?=STOP|COMMA | $)
        | OPEN !QUANTITY|STOP{1,3} SLASH|or|vs NEG MOD? CLOSE"""
    )
    return 2 if binary else None


def _count_names(text: Text, names: range) -> int:
    """In "hotel reviews, good or bad", what comes before the pair of opposites is no class."""
    items = text.split("COMMA|SLASH|vs|or|and", names)
    if len(items) == 3 and text[items[0][0]].text == text[items[1][0]].text:
        return 2
    if len(items) == 3 and text.after(items[0][-1], "COMMA MOD{1,2} or"):
        plural = ["PLURAL" in text[item[-1]].tags for item in items]
        opposites = all(text.has("LABEL", item) for item in items[1:]) and not text.has("LABEL", items[0])
        if (plural[0] and not any(plural[1:])) or (opposites and len(items[0]) > 1):
            return 2
    return len(items)


def read_odds(text: Text) -> Balance | None:
    """From one class set against the other: "200 legit for every fraud", "19 times as many negatives"."""
    odds = text.has(
        """NUM LABEL MOD? EACH (LABEL | WORD NUM)
        | EACH LABEL MOD? COMMA? there|we|i BE|HAVE|DETECT ABOUT? NUM MOD? who? LABEL
        | FACTOR (as many | more) LABEL MOD? as|than | LABEL MOD? BE ABOUT? FACTOR (as|more WORD
        | RAREST) as|than"""
    )
    if not odds:
        return None
    at = text.where("NUM|FACTOR", range(*odds.span()))[0]
    text.used.add(at)
    return Balance(2, 1 / (text[at].value + 1))


def read_tally(text: Text) -> Balance | None:
    """From the rows of each class: a pasted value_counts(), "45,000 negatives and 5,000 positives"."""
    numbers = _pasted_counts(text) or _labelled_counts(text)
    sizes = [text[at].value for at in numbers]
    if not sizes or not all(sizes):
        return None
    text.used.update(numbers)
    if len(sizes) == 1:
        return Balance(
            rare_rows=int(sizes[0]), of_rarest=bool(text.has("RAREST|SMALL", text.around(numbers[0])))
        )
    total = sum(sizes)
    is_shares = total < 1.01 or (total == 100 and bool(text.has("NUM ROWS")))
    return Balance(len(sizes), min(sizes) / total, None if is_shares else int(total))


def _pasted_counts(text: Text) -> list[int]:
    entry = (
        "CLASSES? (NUM | (?!ROWS|FEATURES|CLASSES|CORES|HELD_OUT|FIT|TYPE|FEATURES_SYMBOL) "
        "MOD|no|other|a{1,2}) COLON|HAVE|BE? NUM ROWS?"
    )
    for match in text.find(
        f"(?<=STOP|OPEN|COLON|COMMA|HAVE|BE|TALLY|LIMIT|DETECT) "
        f"({entry} (COMMA|STOP|CLOSE|and{{1,2}} | $)){{2,40}} "
        f"| ^({entry} (COMMA|STOP|and{{1,2}} | $)){{2,40}}"
    ):
        entries = text.split("COMMA|STOP|CLOSE|and", range(*match.span()))
        named = all(
            text.has("LABEL|CLASSES", own) or text[own.start].text in ("0", "1", "2", "3") for own in entries
        )
        if (
            named
            or text.before(match.start(), "TALLY|CLASSES|TARGET|IMBALANCE !QUANTITY{0,6}")
            or text.after(match.end() - 1, "!QUANTITY{0,5} TALLY")
        ):
            text.used.update(text.where("NUM", range(*match.span())))
            return [text.where("NUM", own)[-1] for own in entries]
    listed = text.has(
        """(TALLY | CLASSES (HAVE|of|COUNT|OPEN|COLON){1,2}) BE|COLON|OPEN|of|ABOUT|CLOSE|TARGET{0,5}
        (?P<sizes>NUM (COMMA|SLASH|and{1,2} NUM){1,40}) (?!FEATURES|CLASSES|CORES|TYPE|TIMES)"""
    )
    sizes = text.where("NUM", range(*listed.span("sizes"))) if listed else []
    values = [text[at].value for at in sizes]
    return sizes if sizes and min(values) > 2 and max(values) > 2 * len(values) else []


def _labelled_counts(text: Text) -> list[int]:
    if listed := text.has("TALLY BE|COLON (ABOUT? NUM NAME{1,2} (COMMA|and{1,2} | (?=STOP | $))){2,12}"):
        return text.where("NUM", range(*listed.span()))
    if both := text.has(
        "(?<!FEATURES COLON|COMMA|OPEN) NUM BE (?!TYPE) NAME COMMA|and{1,2} ABOUT? NUM "
        "BE (?!TYPE) NAME|NEG (?=STOP | $) | NUM NAME{1,2} vs|and ABOUT? NUM NAME ones "
        "| NUM MOD? who MOD{1,2} and ABOUT? NUM who"
    ):
        return text.where("NUM", range(*both.span()))
    numbers = []
    for at in text.unused("NUM"):
        if text[at].value < 3 or not text[at].value.is_integer() or text.is_rejected(at):
            continue
        if text.after(at, "USABLE ones"):
            continue
        if text.after(at, "of the|my|our|those|these ROWS|ENTITY BE a|an? LABEL"):
            numbers.append(at)
            continue
        if text.before(at, "SETTING|NOISE COLON") or text.after(at, "with NEG TARGET"):
            continue
        if text.after(at, "of them") and _repeats_a_name(text, range(at, text.around(at).stop)):
            numbers.append(at)
            continue
        if text.after(at, "PLURAL among the|my|our? NUM | LABEL out of NUM") or (
            text.before(at, "COMMA ABOUT?") and text.after(at, f"BE|WORD|KEPT ~4 {_THE_REST}")
        ):
            numbers.append(at)
            continue
        if (
            text.after(at, "MOD? out? of the|my|our|those|these? NUM MOD{0,2} BE|HAVE? a|an? LABEL")
            and text[at].value > 9
        ):
            numbers.append(at)
            continue
        if text.before(at, "NUM MOD? (in|from | out? of) EACH|the|my|our|those|these?") or text.after(
            at, "MOD{1,2} EACH|to NUM|LABEL"
        ):
            continue
        counted = "(of them|those|these|which)? ROWS|ENTITY?"
        labelled = text.after(
            at,
            f"""{counted} (BE|who|that|CLASSIFY|with|as){{0,2}} WORD{{0,2}} (NEG? LABEL (?!SLASH|or|vs
            LABEL|NEG) | NEG WORD)
            (?!MOD? FEATURES|CLASSES|KIND|LEVELS|MEASURED) | {counted} BE? in|of|for|from? the? (RAREST
            | (?<!NUM) CLASSES NUM|WORD|a)""",
        )
        if labelled or text.before(
            at,
            """RAREST|LABEL CLASSES|NUM? (?<=RAREST|CLASSES) HAVE|BE|COLON|with ABOUT{0,2}
            | CLASSES COMMA|and|OPEN|STOP|but{1,2} the? (?=SUPERLATIVE) SMALL NUM? HAVE|BE ABOUT{0,2}
            | SMALL|RAREST of the|my|our NUM? CLASSES HAVE|BE ABOUT{0,2}
            | CLASSES the (?=SUPERLATIVE) SMALL HAVE|BE ABOUT{0,2}""",
        ):
            paired = text.before(at, "NUM ROWS|ENTITY|WORD? and|vs|COMMA")
            if paired and not numbers and text[labelled.end() - 1 if labelled else at].text == "controls":
                numbers.append(paired.start())
            numbers.append(at)
        elif text.before(at, "ROWS|ENTITY ~2 COMMA|OPEN? of which ABOUT?") or text.after(
            at, "of them|which|those BE? WORD"
        ):
            of_rows = not text.before(at, "FEATURES COMMA|OPEN? ABOUT?")
            if of_rows and not text.has(_NOT_A_SHARE, range(at, text.around(at).stop)):
                numbers.append(at)
    if len(numbers) == 1:
        # "50k fraud records" is the whole table; one class's rows come beside a total or with "only".
        at = numbers[0]
        largest = max(text[other].value for other in text.where("NUM"))
        if text[at].value == largest and not (text.before(at, "only|just") or text.after(at, "~2 BE")):
            return []
    return numbers


def read_share(text: Text, corrects: bool) -> Balance | None:
    """From a proportion: "3% positives", "9:1", "1 in 500". `corrects` says that one is known."""
    if "NUM" in text.tags and (ratio := _ratio(text)):
        return ratio
    if "SHARE" not in text.tags:
        for match in text.find(
            "(?=IMBALANCE|RAREST) MOD (of the? LABEL)? CLASSES|COUNT|WORD? BE|COLON|of? ABOUT? NUM"
        ):
            if 0 < text[match.end() - 1].value < 1:
                return Balance(share=text[match.end() - 1].value, of_rarest=True)
        return None
    shares = [at for at in text.unused("SHARE") if 0 < text[at].value < 1]
    whole = len(shares) > 2 and abs(sum(text[at].value for at in shares) - 1) < 0.02
    if not whole or text.has(_NOT_A_SHARE, text.around(shares[0], SENTENCE)):
        shares = [at for at in shares if _is_class_share(text, at, corrects and len(shares) == 1)]
    if not shares:
        return None
    text.used.update(shares)
    values = [text[at].value for at in shares]
    if len(values) > 1 and abs(sum(values) - 1) < 0.02:
        return Balance(len(values), min(values))
    return Balance(
        share=min(values), of_rarest=bool(text.has("RAREST|COMMONEST|SUPERLATIVE", text.around(shares[0])))
    )


def _ratio(text: Text) -> Balance | None:
    for match in text.find(
        """NUM MOD{0,2} (?P<whole>in | out of | from (?=NUM MOD BE) | of (?=EACH)) (every|EACH|ABOUT)? NUM
        | NUM MOD{0,2} (?P<each>EACH|to) ABOUT? NUM
        | NUM (COLON|SLASH|DASH|vs NUM){1,9} SHARE?
        | NUM (COLON|SLASH|DASH NUM){0,9} COLON|SLASH|DASH SHARE"""
    ):
        numbers = text.where("NUM|SHARE", range(*match.span()))
        parts = [text[at].value * (100 if "SHARE" in text[at].tags else 1) for at in numbers]
        first = numbers[0]
        if text.used.intersection(numbers) or not all(parts) or text.is_rejected(first):
            continue
        if match["whole"] and text[numbers[1]].text.isdecimal() and parts[1] in YEARS and parts[1] != 2000:
            continue  # "I ran one in 2020"
        cues = f"{_ABOUT_CLASSES}|SPLIT|FLAW|FEATURES"
        cue = text.nearest(first, cues, text.around(first))
        if text.has("SPLIT|FIT", text.around(first)) and not text.has("LABEL|CLASSES", text.around(first)):
            continue
        if (not cue and not text.has("split", text.around(first))) or (
            sum(parts) == 100 and min(parts) not in (20, 25, 30)
        ):
            cue = cue or text.nearest(first, cues, text.around(first, SENTENCE))
        if not cue and text.has(
            "IMBALANCE|CLASSES|BINARY COMMA|OPEN|split|ABOUT|BE|a{1,3} NUM",
            range(max(0, first - 4), first + 1),
        ):
            cue = frozenset(["IMBALANCE"])
        if not cue and sum(parts) == 100 and min(parts) % 5 and min(parts) != 33:
            cue = frozenset(["IMBALANCE"])  # nobody splits 86/14 for testing
        per_thousand = (
            match["each"]
            and parts[1] in (100, 1000, 10_000, 100_000)
            and "EACH" in text[match.start("each")].tags
            and not text.after(numbers[1], "LABEL")
            and text.has(_ABOUT_CLASSES, text.around(first, SENTENCE))
        )
        if (
            (match["whole"] or per_thousand)
            and parts[0] < (parts[1] if per_thousand else min(parts[1], 10))
            and not (cue & {"FLAW", "FEATURES"} and text.has("FLAW|FEATURES", text.around(first)))
        ):
            text.used.update(numbers)
            return Balance(share=parts[0] / parts[1], of_rarest="RAREST" in cue)
        if cue.isdisjoint(_ABOUT_CLASSES.split("|")) or match["whole"]:
            continue
        if 1 in parts or abs(sum(parts) - 100) < 1.1 or (text.after(first, "COLON") and "IMBALANCE" in cue):
            text.used.update(numbers)
            return Balance(len(parts), min(parts) / sum(parts))
    return None


def _repeats_a_name(text: Text, span: range) -> bool:
    """Whether a word of a pair of outcomes comes again: "claim or no claim. 6% had a claim"."""
    pairs = text.find("NAME or|SLASH|vs ~2 NAME (?=STOP|COMMA|COLON)")
    names = {
        text[at].text for pair in pairs if pair.end() <= span.start for at in (pair.start(), pair.end() - 1)
    }
    return any(text[at].text in names for at in span)


def _is_class_share(text: Text, at: int, corrects: bool) -> bool:
    if text.is_rejected(at):
        return False
    clause = text.around(at, "STOP|COMMA|BREAK|OPEN|CLOSE|with")
    if text.before(at, "RAREST|ASK_RARE CLASSES? (STOP it)? BE|HAVE ABOUT?"):
        return True
    if text.after(at, "BE? in the RAREST | RAREST") or text.before(at, "RAREST | ^ PLURAL BE ABOUT?"):
        return True
    if text.before(at, "SHRINK ~3 by | SPARSE DATA? COMMA|OPEN ABOUT?"):
        return False
    if text.after(at, "WORD? LABEL|RAREST") and not text.has("QUALITY|ASK_RARE", clause):
        return True
    if text.before(at, "KEPT|ASK_RARE|DETECT ~2") and text.after(at, "of|ROWS"):
        return False
    if text.before(at, "the (?=SUPERLATIVE) SMALL NUM? BE|HAVE|at ABOUT?") and not text.has("MODEL", clause):
        return True
    if text.after(at, f"~5 {_THE_REST} | did|do (STOP | $)"):
        return not text.has(_NOT_A_SHARE, clause)
    if text.after(at, "of the|my (?!PLURAL|ROWS|DATA|TARGET|LABEL) MOD (STOP|COMMA | $)"):
        return False  # "30% of the grade"
    cue = text.nearest(at, f"{_ABOUT_CLASSES}|{_NOT_A_SHARE}", clause)
    if not cue and corrects and text.before(at, "BE ABOUT{0,2}"):
        return True
    if cue:
        return cue.isdisjoint(_NOT_A_SHARE.split("|")) and not text.has("QUALITY", clause)
    if text.after(at, "of the|my|our|all? ROWS|ENTITY|them BE"):
        return True
    if text.before(at, "^ (CORRECTION|ABOUT|COMMA|BE|no|and|it|thats|WORD){0,6}") and text.after(
        at, "(or so)? STOP? $"
    ):
        return text[at].text[0].isdecimal()  # an answer or a correction; "half" is said of the rows
    if text.has("ALGORITHM|MODEL|LIMIT|CORRECTION", clause):
        return False
    if _repeats_a_name(text, range(at, clause.stop)):
        return True
    stated_of_rows = text.after(at, "(of the|my|our|all? PLURAL|them|which|DATA)? BE|HAVE|NEG? a|an? WORD")
    sentence = text.nearest(at, f"{_ABOUT_CLASSES}|QUALITY|SPLIT|FLAW|ALGORITHM", text.around(at, SENTENCE))
    return bool(stated_of_rows) or not sentence.isdisjoint(_ABOUT_CLASSES.split("|"))
