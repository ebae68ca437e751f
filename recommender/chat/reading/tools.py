"""Which libraries and algorithms may be used. Naming one in passing restricts nothing."""

from recommender.algorithms import ALGORITHMS, LIBRARIES
from recommender.chat.language.lexicon import ALGORITHMS_NAMED, LIBRARY_NAMED
from recommender.chat.language.text import SENTENCE, Text
from recommender.chat.reading.facts import Facts

_TOOL = "LIBRARY|ALGORITHM"
_LISTED = f"({_TOOL} COMMA|or|and|nor|SLASH{{1,2}} a|an|the?){{0,4}}"


def read_tools(text: Text, facts: Facts) -> None:
    if "ANY_LIBRARY" in text.tags:
        facts.libraries, facts.algorithms = [], []
    libraries: list[str] = []
    in_use: list[str] = []  # counts only where no library is insisted on
    algorithms: list[str] = []
    for at in text.where(f"{_TOOL}|CLUSTER"):
        name, tags = text[at].text, text[at].tags
        library = "spark" if "CLUSTER" in tags else LIBRARY_NAMED.get(name)
        if _is_barred(text, at):
            _bar(facts, library, ALGORITHMS_NAMED.get(name, []))
        elif "ALGORITHM" in tags:
            if _is_mandated(text, at):
                libraries += [library] if library else []
                algorithms += ALGORITHMS_NAMED[name]
        elif library and "LIBRARY" in tags and (_is_mandated(text, at) or _is_in_use(text, at)):
            widens = text.has("also|too|ADD|TOLERATE", text.around(at)) and text.before(
                len(text), "also|too|TOLERATE|QUESTION STOP?"
            )
            named = libraries if _is_mandated(text, at) else in_use
            named += [*facts.libraries, library] if widens else [library]
    if libraries := libraries or in_use:
        facts.libraries = list(dict.fromkeys(libraries))
        facts.algorithms = []
    if any(ALGORITHMS[name].library not in libraries for name in algorithms):
        if any(ALGORITHMS[name].title.lower() in libraries for name in algorithms):
            facts.libraries = []  # "only XGBoost or a random forest"
        facts.algorithms = list(dict.fromkeys(algorithms))


def _bar(facts: Facts, library: str | None, algorithms: list[str]) -> None:
    if library:
        rest = [other for other in facts.libraries if other != library]
        facts.libraries = rest or [other for other in LIBRARIES if other != library]
    else:
        facts.algorithms = [name for name in facts.algorithms or ALGORITHMS if name not in algorithms]


def _is_barred(text: Text, at: int) -> bool:
    if text.has("why|ASK_WHY|should|whether", text.around(at)) or text.before(
        at, "NEG TOP|WISH? HAVE to ~1 | NEG ~4 ANYTHING except|EXCLUDE"
    ):
        return False
    verbs = "WORD (?=with) | with | WISH|KEPT|HAVE|LIMIT|to|any|a|an|the|on|INSTALL"
    return bool(
        text.before(at, f"NEG|EXCLUDE|BARRED ({verbs}){{0,4}} {_LISTED}")
        or text.after(at, "CLUSTER? BE? BARRED")
        or (text.before(at, "from|off") and text.after(at, f"to {_TOOL} | and WISH ~3 {_TOOL}"))
    )


def _is_mandated(text: Text, at: int) -> bool:
    if text.before(at, "NEG ~4 ANYTHING except|EXCLUDE"):
        return True
    clause = text.around(at)
    # Whoever says that a library must be used, it must.
    doubts = (
        range(at, clause.stop)
        if text.before(at, "(i|we must | (?=WISH) MANDATE) KEPT|BE|INSTALL ~2")
        else clause
    )
    return bool(
        text.before(
            at,
            f"(MANDATE (BE WORD (?=with|in))? | KEPT it (?=to)) "
            "KEPT|BE|to|with|in|on|a|an|the|me|LIMIT|INSTALL|between|at{0,3} "
            f"{_LISTED}",
        )
        or text.before(at, "only the MOD from|in")
        or text.after(at, "(only | it is) (STOP|COMMA|BREAK|WISH | $)")
    ) and not text.has("SPENT|OPTIONAL", doubts)


def _is_in_use(text: Text, at: int) -> bool:
    """Whether the library is named as the place where the work is done."""
    if text.after(at, "NUM? BE|OPEN? MOD? ALGORITHM|IMPORT") or text.before(
        at, "ALGORITHM in|from|OPEN|with|on | IMPORT ~2"
    ):
        return False
    if text.after(at, "or|vs (in|on|with|to|KEPT|WORD){0,3} LIBRARY|not") or text.before(
        at, "LIBRARY or|vs ~3"
    ):
        return False
    clause, sentence = text.around(at), text.around(at, SENTENCE)
    asked = text.after(sentence.stop - 1, "QUESTION")
    if text.before(at, "which (of the)?") and text.after(at, "CLASSIFY|MODEL|NOISE"):
        return True
    if text.before(at, "do|INSTALL it in|with|on") and "CORRECTION" in text.tags:
        return True
    if text.has("OPTIONAL|TRIAL|FUTURE", clause) or (
        asked and text.has("OPTIONAL", range(at, sentence.stop)) and text.has("it|that", sentence)
    ):
        return False
    return not (
        asked
        and text.after(clause.start - 1, "is|do|does|would|will|can|could")
        and not text.has("KEPT", clause)
    )
