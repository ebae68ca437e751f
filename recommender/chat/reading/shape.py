"""Decides which of a message's numbers are the rows, features, classes and cores."""

from itertools import pairwise

from recommender.chat.language.quantities import YEARS
from recommender.chat.language.text import SENTENCE, Text
from recommender.chat.reading.facts import Facts
from recommender.chat.reading.mentions import Mention

_FEWEST_UNNAMED_ROWS = 20
_MOST_UNNAMED_CLASSES = 1000


def read_shape(text: Text, mentions: list[Mention], facts: Facts, tallied_rows: int | None) -> dict[str, int]:
    """The counts that this message states."""
    unnamed = [mention for mention in mentions if mention.role is None]
    predicted = _predicted_nouns(text) if unnamed else set()
    for mention in unnamed:
        mention.role = _class_role(text, mention, predicted) or facts.nouns.get(text[mention.head].text)
        mention.strength -= 1.5
    for groups, rows in pairwise(mentions):
        if (
            groups.role is None
            and rows.role == "rows"
            and text.after(rows.head, "EACH (?!MOD)")
            and text[rows.head + 1].text == "of each"
        ):
            groups.role = "classes"  # "26 signs, 800 samples of each"
    per_class = _take_rows_per_class(text, mentions)
    if "EACH" in text.tags and not per_class:
        _multiply_groups(text, mentions)
    if facts.on_topic:
        _name_domain_nouns(text, mentions, facts, has_rows=bool(per_class or tallied_rows))
    stated = {}
    for role in ("rows", "features", "classes", "cores"):
        if own := [mention for mention in mentions if mention.role == role]:
            text.used.update(mention.at for mention in own)
            if role in facts.counts and all(mention.in_passing for mention in own):
                continue
            if (count := _settle(text, own, facts.counts.get(role))) is not None:
                stated[role] = count
    if per_class or "rows" in stated:
        facts.rows_per_class = None if "rows" in stated else per_class
    if features := stated.get("features"):
        stated["features"] = features - _columns_that_are_not_features(text, mentions)
    return stated


def _predicted_nouns(text: Text) -> set[str]:
    """The "speaker" of "identify the speaker", and the "crop" of "crop type"."""
    pattern = "CLASSIFY|ESTIMATE|DETECT the|which MOD (?=STOP|COMMA|from|it|BE | $) | MOD (?=SORT|CLASSES)"
    return {text[match.end() - 1].text for match in text.find(pattern)}


def _class_role(text: Text, mention: Mention, predicted: set[str]) -> str | None:
    """Whether a noun such as "levels" or "species" counts the classes, or only one column's values."""
    at, noun = mention.at, text[mention.head].tags
    chosen_from = text.before(at, "(NUM|which of | into|among) the? ABOUT? | CLASSIFY between? ABOUT?")
    most = (
        _FEWEST_UNNAMED_ROWS - 1
        if chosen_from and "CLASSIFY" in text[chosen_from.start()].tags
        else _MOST_UNNAMED_CLASSES
    )
    if text.before(at, "ESTIMATE which of the|my|our?") and mention.value <= _MOST_UNNAMED_CLASSES:
        return "classes"
    if "KIND" in noun and text.before(at, "ROWS|ENTITY from|for? EACH of? the|my|our?"):
        return "classes"
    if chosen_from and "ENTITY" not in noun and mention.value <= most:
        return "classes"
    if (
        text.after(mention.head, "MOD? (which|that ~2 WISH)? to PREDICT|CLASSIFY | as the? TARGET|CLASSES")
        and mention.value < 100
        and not text.after(mention.head, "to ESTIMATE MOD")  # "34 scores to predict relapse"
    ):
        return "classes"
    if text.before(at, "TARGET (BE TYPE with | BE|HAVE|COLON|with) ABOUT?"):
        return "classes"
    if mention.value > _MOST_UNNAMED_CLASSES:
        return None
    if text[mention.head].text.removesuffix("s") in predicted:
        return "classes"
    if noun.isdisjoint(("KIND", "LEVELS")):
        return None
    owner = text.nearest(at, "TARGET|CLASSIFY|ESTIMATE|FEATURES|TYPE", range(text.around(at).start, at))
    if owner and owner.isdisjoint(("FEATURES", "TYPE")):
        return "classes" if "MEASURED" not in noun or "TARGET" in owner else None
    if owner and text.before(at, "FEATURES|TYPE ~4 HAVE|with ABOUT?"):
        return "aside"
    return "classes" if "KIND" in noun or ("MEASURED" not in noun and mention.value <= 20) else None


def _take_rows_per_class(text: Text, mentions: list[Mention]) -> int | None:
    class_stems = {text[mention.head].text[:4] for mention in mentions if mention.role == "classes"}
    mention_at = {mention.at: mention for mention in mentions}
    if repeated := text.has("EACH of the? NUM KIND|CLASSES ~3 FACTOR"):
        text.used.add(repeated.end() - 1)
        return int(text[repeated.end() - 1].value)
    for at in text.unused("NUM") if "EACH" in text.tags else ():
        mention = mention_at.get(at)
        if mention and (mention.role not in ("rows", None) or "MEASURED" in text[mention.head].tags):
            continue
        each = text.after(
            mention.head if mention else at,
            "(from | WORD (?=EACH))? EACH|SLASH (of the|my|our? NUM (WORD (?=CLASSES))?)? (?P<noun>MOD)?",
        )
        if each and each["noun"]:
            noun = text[each.end() - 1]
            is_class = bool(noun.tags & {"CLASSES", "TARGET", "KIND"}) or noun.text in ("category", "group")
            is_class = is_class or noun.text[:4] in class_stems
        else:
            follows_classes = each and any(m.role == "classes" and 0 < at - m.head < 6 for m in mentions[:8])
            is_class = bool(follows_classes) or bool(
                text.before(at, "CLASSES|KIND COMMA|OPEN|COLON? EACH? HAVE|of? ABOUT?")
                and (each or text.before(at, "EACH HAVE|of? ABOUT?"))
            )
        if is_class or text.before(at, "EACH (CLASSES | of the? NUM MOD? KIND|CLASSES i|we) HAVE ABOUT?"):
            text.used.add(at)
            if mention:
                mentions.remove(mention)
            return int(text[at].value)
    return None


def _multiply_groups(text: Text, mentions: list[Mention]) -> None:
    """Rows that come in equal groups, where no total is given: "3 files of 100k rows each"."""
    group = text.has(
        """(?P<groups>NUM) MOD{1,2} COMMA|OPEN|and? (of|HAVE? ABOUT? NUM MOD{1,2} EACH (?!MOD)
        | EACH of|HAVE ABOUT? NUM MOD)
        | NUM MOD{1,3} (EACH|SLASH (?P<period>UNIT)
        | (?P<article>TIME)) COMMA|and? (for|over|KEPT the? CALENDAR? ABOUT?) TIME"""
    )
    if not group:
        return
    span = range(*group.span())
    count = text.where("NUM", span)[-1]
    unit = text.has("NUM ROWS EACH MOD")  # "one row per visit"
    period = (
        group.start("period") if group["period"] else group.start("article") if group["article"] else None
    )
    is_rows = text.after(count, "MOD{0,2} ROWS|ENTITY" if period else "MOD? ROWS") or (
        unit and text[count + 1].text.startswith(text[unit.end() - 1].text)
    )
    others = [mention for mention in mentions if mention.at not in span]
    # With the features given apart, what each group holds can only be rows.
    is_rows = is_rows or (
        not period
        and any(other.role == "features" for other in others)
        and not text.has("MEASURED|TYPE|KIND", span)
    )
    if not is_rows or any(mention.role == "rows" for mention in others):
        return
    if period:
        groups = text[span[-1]].value / text[period].value
    elif text.has("FEATURES|CLASSES|CORES", span):
        return
    else:
        groups = text[span.start].value
    text.used.update(span)
    mentions[:] = [*others, Mention(count, round(groups * text[count].value), "rows", count + 1)]


def _name_domain_nouns(text: Text, mentions: list[Mention], facts: Facts, has_rows: bool) -> None:
    """Let "96 patients" and "18,000 genes" fill whatever plainer words have left open."""
    unnamed = [mention for mention in mentions if mention.role is None and not _is_year(text, mention)]
    if not unnamed:
        return
    named = {mention.role for mention in mentions if mention.strength > -1 or mention.role != "rows"}
    named |= {mention.role for mention in mentions if text[mention.head].text in facts.nouns}
    if has_rows:
        named.add("rows")
    restated = "CORRECTION" in text.tags or len(unnamed) > 1 or bool(named & {"rows", "features"})
    wanted = {"rows", "features"} - named - (set() if restated else set(facts.counts))

    def describes_a_row(mention: Mention) -> bool:
        return bool(text.after(mention.head, "MOD? EACH") or text.before(mention.at, "EACH ~3"))

    def row_likeness(mention: Mention) -> tuple[bool, bool, float, int]:
        noun = text[mention.head].tags
        source = bool(text.before(mention.at, "PLURAL from|across|of|by ABOUT?")) and "ENTITY" in noun
        measured = "MEASURED" in noun and "ENTITY" not in noun
        return not describes_a_row(mention), not measured and not source, mention.strength, mention.value

    def assign(mention: Mention, role: str) -> None:
        mention.role = facts.nouns[text[mention.head].text] = role

    rows = [mention for mention in unnamed if mention.value >= _FEWEST_UNNAMED_ROWS]
    if "rows" in wanted and rows:
        best = max(rows, key=row_likeness)
        dwarfed = (
            max(mention.value for mention in rows) > 500 * best.value and "ENTITY" not in text[best.head].tags
        )
        if ("MEASURED" in text[best.head].tags or dwarfed) and len(rows) > 1:
            best = max(rows, key=lambda mention: (not describes_a_row(mention), mention.value))
        alone = "features" in wanted and len(unnamed) == 1
        if not (
            alone and "MEASURED" in text[best.head].tags and (best.value < 1000 or describes_a_row(best))
        ):
            assign(best, "rows")
    has_table = has_rows or "rows" in facts.counts or any(mention.role for mention in mentions)
    if "features" in wanted:
        for mention in sorted(
            unnamed,
            key=lambda mention: ("MEASURED" not in text[mention.head].tags, not describes_a_row(mention)),
        ):
            if mention.role:
                continue
            noun = text[mention.head].tags
            from_elsewhere = text.before(mention.at, "from|across|in|at|over|for|of the? ABOUT?")
            if ("MEASURED" in noun and not text.before(mention.at, "WORD at")) or (
                has_table and "WORD" in noun and (describes_a_row(mention) or not from_elsewhere)
            ):
                if "features" not in wanted and not (
                    "MEASURED" in noun and text.before(mention.at, "and|plus")
                ):
                    break
                assign(mention, "features")
                wanted.discard("features")


def _is_year(text: Text, mention: Mention) -> bool:
    written = text[mention.at].text
    return (
        mention.value in YEARS
        and written.isdecimal()
        and bool(text.before(mention.at, "from|in|since|to|the|a|until|DASH|my|our"))
    )


def _settle(text: Text, mentions: list[Mention], earlier: int | None) -> int | None:
    changes = [mention for mention in mentions if mention.change]
    totals = [mention for mention in mentions if not mention.change]
    if not totals:
        if earlier is None:
            return max(mention.value for mention in changes) if changes[0].change > 0 else None
        return earlier + sum(mention.change * mention.value for mention in changes)
    best = max(totals, key=lambda mention: (mention.strength, mention.value))
    count = best.value
    if best.role == "features":
        parts = [mention for mention in totals if _is_part(text, mention)]
        wholes = [mention for mention in totals if not _is_part(text, mention)]
        if len(parts) > 1 and not wholes and not _contains_the_rest(text, parts):
            count = sum(part.value for part in parts)
        elif wholes and best in parts and best.strength <= max(whole.strength for whole in wholes):
            count = max(best.value, *(whole.value for whole in wholes))
        for mention in totals:  # "51 columns: 50 features and the label"
            if text.after(mention.head, "and|plus the|a|NUM? TARGET") and mention.value == count - 1:
                count = mention.value
    elif best.role == "rows":
        changes = [mention for mention in changes if mention.change < 0]
    return count + sum(mention.change * mention.value for mention in changes if mention.at > best.at)


def _is_part(text: Text, mention: Mention) -> bool:
    """Whether this counts features of one sort: "12 categorical", "30 sensor features"."""
    return mention.head > mention.at + 1 or (
        "FEATURES" not in text[mention.head].tags and mention.head > mention.at
    )


def _contains_the_rest(text: Text, parts: list[Mention]) -> bool:
    first = parts[0]
    opens_a_list = text.after(first.head, "OPEN|COLON | COMMA? (of which | including | NUM of)")
    return bool(opens_a_list) or any(
        part.strength != first.strength for part in parts[1:] if part.strength > 0
    )


def _columns_that_are_not_features(text: Text, mentions: list[Mention]) -> int:
    """One for each of the target and an identifier, when the count of columns is said to include them."""
    for mention in mentions:
        if mention.role != "features":
            continue
        included = text.after(
            mention.head,
            """CLOSE? ABOUT? (in ABOUT)? COMMA|OPEN|STOP|and|DASH{0,2} (including
            | with? the? (NUM|CALENDAR|LESSER)
            (NUM|COLUMNS | of which|them|those|these)? BE | (of which NUM BE)) ~3 TARGET|ID (?!HAVE)""",
        ) or text.after(mention.head, "COMMA|OPEN? the? TARGET INCLUDED")
        if included:
            rest = range(mention.head, text.around(included.end() - 1, SENTENCE).stop)
            if "COLUMNS" in text[mention.head].tags or mention.head == mention.at or "including" in text.tags:
                return bool(text.has("TARGET", rest)) + bool(text.has("ID", rest))
    return 0
