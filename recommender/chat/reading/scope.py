"""Notices tasks other than classifying a table."""

from recommender.chat.language.text import Text
from recommender.chat.reading.facts import Facts

_TASKS = frozenset(["OTHER_TASK", "CLUSTERING", "FORECASTING", "REGRESSION", "IMAGES", "TEXT"])


def read_scope(text: Text, stated: dict[str, int], facts: Facts) -> str | None:
    """The tag of the task that is out of scope as of this message, if there is one."""
    earlier = facts.out_of_scope
    classifies = "classes" in stated or not text.tags.isdisjoint(("CLASSIFY", "MANY_CLASSES", "BINARY"))
    tabular = "features" in stated and "RAW_MEDIA" not in text.tags
    for at in text.where("|".join(sorted(_TASKS))) if text.tags & _TASKS else ():
        [task, *_] = sorted(text[at].tags & _TASKS)
        if text.before(at, "NEG|INSTEAD_OF|UNLIMITED ~2") or (
            task == "FORECASTING" and "classes" in facts.counts
        ):
            continue
        if task in ("IMAGES", "TEXT"):
            if not tabular and not text.has("FEATURES|SPARSE|EXTRACTED"):
                return task
        elif (
            task == "OTHER_TASK"
            or not classifies
            or (task == "REGRESSION" and _is_insisted_on(text, at, stated))
        ):
            return task
    amount = text.has(
        """(ESTIMATE | TARGET BE|COLON) (the|a|an|their|its|each|WORD|BE|CALENDAR|of|REQUEST){0,4} AMOUNT
        (?!LEVELS|KIND|CLASSES|WORD|ROWS|FEATURES)"""
    )
    if amount and not classifies:
        return "REGRESSION"
    if (
        text.has("NUM|BE|of MOD? UNLABELLED | UNLABELLED DATA")
        and not classifies
        and not text.has("USABLE|LABEL|TARGET")
    ):
        return "CLUSTERING"
    if earlier in ("IMAGES", "TEXT"):
        return None if tabular or "EXTRACTED" in text.tags else earlier
    return None if classifies else earlier


def _is_insisted_on(text: Text, at: int, stated: dict[str, int]) -> bool:
    return "classes" not in stated and bool(text.after(at, "~2 COMMA? NEG|INSTEAD_OF a? CLASSIFY"))
