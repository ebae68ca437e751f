"""Attaches each plain number to the noun that it counts, and weighs how firmly it is meant."""

import math
from dataclasses import dataclass

from recommender.chat.language.text import REACH, SENTENCE, Text

ROLES = {"ROWS": "rows", "FEATURES": "features", "CLASSES": "classes", "CORES": "cores"}
_MANY_SITES = 500  # so many shops or servers are the rows, not where the rows come from
_MANY_CORES = 4096  # more are of rock or ice
_MANY_FIELDS = 2000  # more are of wheat
_ROLE = "|".join(ROLES)
_SYMBOLS = {"ROWS_SYMBOL": "rows", "FEATURES_SYMBOL": "features", "CLASSES_SYMBOL": "classes"}
_HEAD = f"""(of the|my|our|those|these | of (?={_ROLE}))? (more|less|other|ABOUT | or so)? (
    (!PLURAL|FUNCTION|QUANTITY|STOP|COMMA|COLON|OPEN|CLOSE|SLASH|NEG|EACH|HAVE|DATA|TARGET){{0,3}}?
    (?P<role>{_ROLE})
  | (?!{_ROLE}) MOD (and|or|SLASH (?!{_ROLE}) MOD)? (?P<late>{_ROLE})
  | MOD{{0,3}}? (?P<noun>PLURAL|NOISE) )"""
_CHOSEN_FROM = "(to|into|as|with NUM | which) of the? ABOUT?"
_ENDS_CLAUSE = "(or so | ABOUT | in ABOUT)? (STOP|COMMA|BREAK|CLOSE|EACH | $)"
_LABEL_FIRST = f"""(?P<role>{_ROLE}) (COUNT)? (in|of the|my|our? DATA)?
    (?P<link>BE|COLON|of|to|KEPT|at|DASH|OPEN)?
    (?P<hedge>ABOUT|KEPT|to){{0,2}}"""


@dataclass(slots=True)
class Mention:
    at: int
    value: int
    role: str | None  # None while the noun leaves it open, as "genes" or "wines" do
    head: int  # the noun's position, or the number's if it has none
    strength: float = 0.0  # of two counts of the same thing, the stronger is meant
    change: int = 0  # 1 for "10 more", -1 for "drop 10"
    in_passing: bool = False  # of another run or of rows to score, so it corrects nothing


def find_mentions(text: Text) -> list[Mention]:
    mentions = _shapes(text)
    lenders = list(mentions)  # a count that is itself set aside can still lend its noun
    heads: set[int] = set()
    for at in text.unused("NUM"):
        if not text[at].value.is_integer():
            continue
        mention = _attach(text, at, heads) or _with_distant_noun(text, at, heads)
        if not (mention := mention or _without_its_noun(text, at, lenders[-3:])):
            continue
        heads.add(mention.head)
        lenders.append(mention)
        if _is_aside(text, mention):
            text.used.add(at)
            if "NOISE" in text[mention.head].tags:
                text.set_aside.append(at)
        else:
            _weigh(text, mention)
            mentions.append(mention)
    return mentions


def _shapes(text: Text) -> list[Mention]:
    """Rows and features as a pair: "(120000, 45)", "800k by 36"."""
    mentions = []
    for match in text.find("OPEN NUM COMMA NUM CLOSE | NUM ROWS? TIMES NUM (TIMES NUM)?"):
        first, second, *more = text.where("NUM", range(*match.span()))
        if first in text.used or not (text[first].value.is_integer() and text[second].value.is_integer()):
            continue
        if text.after(second, "MOD? PLURAL|CORES") and not text.after(second, "MOD? FEATURES|DATA"):
            continue  # "200 genes x 80 patients": the nouns say which is which
        text.used.update((first, second, *more))
        picture = text[first].value == text[second].value and "IMAGES" in text.tags
        if more or picture or text.before(match.start(), "FAILED_ARRAY|HELD_OUT DATA? COLON|BE|HAVE?"):
            continue
        rows = Mention(first, int(text[first].value), "rows", first, -0.5)
        _weigh(text, rows)
        mentions += [rows, Mention(second, int(text[second].value), "features", second, rows.strength)]
    return mentions


def _role(text: Text, at: int) -> str:
    return next(role for tag, role in ROLES.items() if tag in text[at].tags)


def _attach(text: Text, at: int, heads: set[int]) -> Mention | None:
    if text.after(at, "SETTING"):
        return None
    value = int(text[at].value)
    noun = text.after(at, _HEAD)
    label = text.before(at, _LABEL_FIRST)
    if label and label.start() not in heads and _label_leads(text, at, label.start(), bool(label["link"])):
        return Mention(at, value, _role(text, label.start()), label.start())
    if text.before(at, "ROWS_SYMBOL|FEATURES_SYMBOL|CLASSES_SYMBOL COLON|BE? ABOUT?"):
        symbol = text.where("|".join(_SYMBOLS), range(max(0, at - 3), at))[-1]
        role = next(role for tag, role in _SYMBOLS.items() if tag in text[symbol].tags)
        if role != "classes" or not (
            value > 1000 or text.has("ALGORITHM|NOISE|CLUSTERING", text.around(at, SENTENCE))
        ):
            return Mention(at, value, role, symbol, -0.25)
    if text[at].text == "one" and not text.after(
        at, "more|ADD? CORES|FEATURES|CLASSES (?!that ~3 BINARY|TARGET)"
    ):
        return None
    if text.before(at, "NOISE|LIBRARY COLON?") and not (noun and noun["role"]) and value < 1000:
        return None
    if (
        noun
        and text[noun.end() - 1].text in ("class", "way")
        and text.after(noun.end() - 1, "BE|HAVE|at|and|WORD")
    ):
        # "A 3-class problem" counts classes, and "my stats 301 class" does not.
        return Mention(at, value, "classes", noun.end() - 1, -1.75) if value <= 30 else None
    if part := text.after(at, f"out? of the|my|our? MOD? NUM (?P<role>{_ROLE}) BE|HAVE{{0,2}} KEPT|USABLE"):
        return Mention(at, value, _role(text, part.start("role")), at, 3)
    if text.before(at, "KEPT") and (part := text.after(at, f"out? of the|my|our MOD? NUM (?P<role>{_ROLE})")):
        return Mention(at, value, _role(text, part.start("role")), at, 3)
    if called := text.after(at, "(?!FEATURES|CLASSES) MOD{1,3} as the|my? FEATURES|CLASSES"):
        return Mention(at, value, _role(text, called.end() - 1), called.end() - 1)
    if text.after(
        at,
        "USABLE ones | (BE|HAVE | of them BE?) USABLE (?=STOP|COMMA|BREAK | $) | HAVE a USABLE TARGET",
    ):
        return Mention(at, value, "rows", at, 1)
    if noun and (noun["role"] or noun["late"]):
        head = noun.end() - 1
        role = _role(text, head)
        of_land = text[head].text == "fields" and value > _MANY_FIELDS
        return Mention(
            at, value, None if of_land or (role == "cores" and value > _MANY_CORES) else role, head
        )
    if text.after(at, "WORD TARGET") and text[at + 1].text in ("level", "category"):
        return Mention(at, value, "classes", at + 1)
    if text.after(at, "FEATURES_SYMBOL") and value > 3:
        return Mention(at, value, "features", at + 1)
    if text.after(at, "TYPE | BINARY TYPE") and not text.after(at, "TYPE TARGET|CLASSIFY|ENTITY"):
        return Mention(at, value, "features", at + 1)
    if text.before(at, "CLASSES CLOSE STOP|to OPEN NUM COMMA NUM CLOSE"):
        return Mention(at, value, "classes", at)  # what print(X.shape, y.nunique()) prints
    if text.before(at, "TARGET BE NUM of") and text.after(at, "STOP | $"):
        return Mention(at, value, "classes", at)  # "the label is one of twelve"
    if text.after(at, "CPU"):
        return Mention(at, value, "cores", at + 1)
    if (
        noun
        and "NOISE" in text[noun.end() - 1].tags
        and (
            text.before(at, _CHOSEN_FROM)
            or text.after(noun.end() - 1, "(of WORD)? to ESTIMATE|CLASSIFY (STOP | $)")
        )
    ):
        return Mention(at, value, "classes", at, -1.5)  # "routed to one of 23 teams"
    if noun:
        return Mention(at, value, None, noun.end() - 1)
    if text.before(at, "(TARGET ~2 | CLASSES) HAVE|BE|COLON|SPENT ABOUT?") and text.after(
        at, "WORD? (STOP|COMMA|BREAK | $)"
    ):
        return Mention(at, value, "classes", at, -0.5) if 1 < value <= 1000 else None
    if text.after(at, "of them|those|these (?=STOP|COMMA|ABOUT|in|with|CLOSE|and | $)") and not heads:
        if text.before(at, "KIND !QUANTITY{0,3}"):
            return Mention(at, value, "classes", at, -0.5)
        antecedent = text.before(at, f"{_ROLE} !QUANTITY{{0,8}}")
        if antecedent or text.before(at, "PLURAL !QUANTITY{0,8} | i|we HAVE ABOUT?"):
            return Mention(at, value, _role(text, antecedent.start()) if antecedent else "rows", at, -0.5)
    if value >= 50 and text.after(at, "BE KEPT (?=KEPT) FIT | of them as my|our|the (?=KEPT) DATA"):
        return Mention(at, value, "rows", at, 1)
    if value >= 50 and (
        text.before(at, "(DATA|FIT BE|COLON|of|HAVE? | out of) ABOUT{0,2}")
        or text.after(at, "FIT|DATA | (?=KEPT) FIT")
        or (text.after(at, "BAD") and text[at + 1].text == "long")
    ):
        return Mention(at, value, "rows", at, -0.5)
    return None


def _with_distant_noun(text: Text, at: int, heads: set[int]) -> Mention | None:
    """A count that ends a remark on a noun which has no count yet: "as for features, we are at 110"."""
    if text[at].value < 2 or not text.after(at, _ENDS_CLAUSE):
        return None
    if not text.before(at, "BE|HAVE|ABOUT|COLON|COMMA|QUESTION|at|to|COUNT|KEPT"):
        return None
    span = range(text.around(at, SENTENCE).start, at)
    if text.before(at, f"{_ROLE} QUESTION ~4"):
        span = range(max(0, at - 6), at)
    nouns = [noun for noun in text.where(_ROLE, span) if noun not in heads]
    if not nouns or text.has("QUALITY|NOISE|ALGORITHM|LIBRARY|TIME|SIZE", range(nouns[-1], at)):
        return None
    if text.before(nouns[-1], "QUANTITY of? the? MOD? | EACH") or (
        "PLURAL" not in text[nouns[-1]].tags and not (text.after(nouns[-1], "WORD|COUNT|BE|COLON"))
    ):
        return None
    return Mention(at, int(text[at].value), _role(text, nouns[-1]), nouns[-1], -0.75)


def _without_its_noun(text: Text, at: int, earlier: list[Mention]) -> Mention | None:
    """A count that borrows an earlier noun: "25 columns, which become 340", "50k rows, sorry, 500k"."""
    named = [mention for mention in earlier if mention.role and mention.value and 0 < at - mention.at < REACH]
    value = int(text[at].value)
    if not named or value < 2 or text.after(at, "SLASH|COLON|DASH|MACHINE"):
        return None
    cued = text.before(
        at,
        """KEPT|CORRECTION|SHRINK|REMOVE
        COMMA|it|them|that|to|the|TOP|SUPERLATIVE|ABOUT|a|HAVE|i|we|BE|me{0,4}
        | KEPT (a WORD | the other) | it|them down|up? to ABOUT?
        | but (i|we could|can? ABOUT? HAVE | mine BE|HAVE) ABOUT{0,2}
        | from ABOUT? NUM MOD{1,2} down|up? to ABOUT?""",
    )
    usable = text.after(at, "(of them|those|these)? BE|HAVE{1,2} ABOUT|a? USABLE")
    if not cued and not usable and not text.after(at, "BE|of|them{0,3} KEPT | to be WORD (?=STOP|COMMA)"):
        return None
    lender = min(named, key=lambda mention: abs(math.log(value / mention.value)) + (at - mention.at) / 8)
    return Mention(at, value, lender.role, at, float(bool(usable)))


def _label_leads(text: Text, at: int, label: int, linked: bool) -> bool:
    """Whether the noun before the number names it, as in "rows: 5000" or "rows 5000 features 20"."""
    if text.after(at, f"MOD? {_ROLE}"):
        return bool(text.after(at, f"(ROWS_SYMBOL? {_ROLE} COLON? NUM){{1,4}} (?!{_ROLE})"))
    if "CLASSES" in text[label].tags and (text[at].value < 2 or text.after(at, "COLON|SLASH|DASH|to NUM")):
        return False
    if text.after(at, "MOD? ENTITY|NOISE | TYPE and|COMMA|plus NUM") and "ROWS" not in text[label].tags:
        return False
    return linked or "PLURAL" in text[label].tags or at > label + 1 or " " in text[label].text


def _is_aside(text: Text, mention: Mention) -> bool:
    """Whether the number counts something else than what is to be trained on."""
    at, end = mention.at, max(mention.at, mention.head)
    noun = text[mention.head].tags
    if text.is_rejected(at) or ("NOISE" in noun and not ("SITE" in noun and mention.value >= _MANY_SITES)):
        return True
    if mention.role in ("classes", "cores"):
        return False
    if text.has("HELD_OUT|FLAW", range(at, end)) and mention.role != "features":
        return True
    if text.after(at, "of the|my|our|those|these FEATURES BE TYPE"):
        return True
    if text.after(end, "BE|HAVE|with|that{0,2} ABOUT? FLAW") and not text.before(at, "HAVE ABOUT?"):
        whole = text.before(at, "of the|my|our")  # "most of my 1,100 features are sparse"
        return mention.role == "features" and bool(text.after(end, "BE|that")) and not whole
    if mention.role == "features":
        return False
    return bool(
        text.after(end, "BE? (for|in|as|to a|the|my?)? HELD_OUT (?!COLON|NUM|BE)")
        or text.before(at, "HELD_OUT DATA|ROWS? BE|COLON|of|HAVE|on|with? another|ABOUT{0,2}")
        or text.after(end, "EACH|SLASH UNIT")
        or (text.after(end, "TIME") and text[end + 1].text.startswith("a"))
    )


def _weigh(text: Text, mention: Mention) -> None:
    at, end = mention.at, max(mention.at, mention.head)
    clause = text.around(at)
    lead = range(clause.start, at)
    if (
        text.has("KEPT", lead)
        or text.has("FIT", range(at, end))
        or text.after(end, "BE? KEPT")
        or text.before(at, "FIT COLON? | after ~4 COMMA ~4")
    ):
        mention.strength += 1
    if text.before(at, "mine !STOP{0,12}"):
        mention.strength += 1
    if text.has("TRIAL|FUTURE", clause):
        mention.strength -= 2
    is_part = text.after(at, "of the|my|our|those|these") and not text.has("KEPT|CORRECTION", clause)
    if is_part and text.has("REMOVE it|them", range(at, text.around(at, SENTENCE).stop)):
        mention.change = -1
    mention.in_passing = bool(
        (is_part and not mention.change and not text.has("REMOVE|ADD|USABLE", clause))
        or text.before(at, "PREDICT on|for? a? ABOUT?")
        or (text.has("TRIAL", clause) and "CORRECTION" not in text.tags)
    )
    if mention.role == "cores" and text[mention.head].text == "threads":
        mention.strength -= 0.5
    if text.before(at, "PREDICT on? ABOUT? | of which | of them|those|these COMMA? ABOUT?"):
        mention.strength -= 0.75
    if text.before(at, "!STOP{2} STOP|COMMA|DASH{0,3} ~1 CORRECTION COMMA? ~4"):
        mention.strength += 2
    if text.before(at, "SHRINK ~5 to"):
        mention.strength += 1
    if not text.before(at, "to|KEPT ABOUT?"):
        if text.before(at, "ADD the|a|an? ABOUT?") or text.after(at, "ADD (?!than)"):
            mention.change = 1
        if text.before(at, "REMOVE the? ABOUT? | KEPT|REMOVE ~2 by") or text.after(at, "REMOVE"):
            mention.change = -1
