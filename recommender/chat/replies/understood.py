"""The line that says what was understood, so that a misreading shows."""

from recommender.advise.answer import Answer
from recommender.algorithms import ALGORITHMS
from recommender.chat.reading.conversation import Turn
from recommender.chat.reading.facts import Facts
from recommender.chat.reading.priorities import IGNORED, LESSER
from recommender.chat.replies.discussion import listed, percent
from recommender.metrics import BATCH_ROWS, METRICS, METRICS_BY_WEIGHT, QUALITY_LABELS

_ONE = {"rows": "row", "features": "feature", "classes": "class", "cores": "core"}


def describe(turn: Turn, file: Answer | None) -> str:
    """`file` is the answer for the uploaded file, while the conversation is about it."""
    facts = turn.facts
    parts = [part for part in (_shape(facts), _limits(facts), *_priorities(facts), _tools(facts)) if part]
    if facts.quality_metric and not file:
        parts.append(f"quality as {QUALITY_LABELS[facts.quality_metric]}")
    sentences = [f"Understood: {'your file, ' if file else ''}{'; '.join(parts)}."] if parts else []
    if not facts.missing and "classes" not in facts.counts:
        sentences.append(
            "How many classes are there? Until you say, these figures are for two."
            if facts.many_classes
            else "I assumed two classes."
        )
    if facts.sparse:
        sentences.append(
            "I have measured only dense tables; on sparse input, linear models cost far less than this."
        )
    if file and (
        facts.counts.get("cores", file.problem.cores) != file.problem.cores
        or facts.quality_metric not in (None, file.problem.quality_metric)
    ):
        sentences.append("Other cores or another measure of quality need the file to be probed again.")
    if (
        parts
        and facts == turn.before
        and (unused := turn.text.unused("NUM|SHARE"))
        and turn.text[unused[0]].value != 1
    ):
        sentences.append(
            f"I did not use the {turn.text[unused[0]].value:,g}; if it matters, say what it counts."
        )
    return " ".join(sentences)


def _shape(facts: Facts) -> str:
    parts = []
    for name, singular in _ONE.items():
        if (count := facts.counts.get(name)) is not None:
            parts.append(f"{count:,} {singular if count == 1 else name}")
        if name == "classes" and facts.minority_share:
            parts.append(f"{percent(facts.minority_share)} in the rarest class")
    return ", ".join(parts)


def _limits(facts: Facts) -> str:
    parts = []
    for name, limit in facts.limits.items():
        metric = METRICS[name]
        batch = f" for {BATCH_ROWS:,} rows" if name == "predict_seconds" else ""
        parts.append(
            f"{metric.label} {'at least' if metric.higher_is_better else 'up to'} "
            f"{metric.format(limit)}{batch}"
        )
    return ", ".join(parts)


def _priorities(facts: Facts) -> list[str]:
    by_level: dict[float, list[str]] = {}
    for name, level in sorted(facts.priorities.items(), key=lambda item: -item[1]):
        by_level.setdefault(level, []).append(METRICS_BY_WEIGHT[name].label)
    ranked = [listed(labels) for level, labels in by_level.items() if level > LESSER]
    minor = [label for level, labels in by_level.items() if IGNORED < level <= LESSER for label in labels]
    return [
        ", then ".join([f"{ranked[0]} first", *ranked[1:]]) if ranked else "",
        f"little weight on {listed(minor)}" if minor else "",
        f"no weight on {listed(by_level[IGNORED])}" if IGNORED in by_level else "",
    ]


def _tools(facts: Facts) -> str:
    parts = [f"{listed(facts.libraries)} only"] if facts.libraries else []
    if len(facts.algorithms) > len(ALGORITHMS) / 2:
        parts.append(
            "without "
            f"{listed([each.title for name, each in ALGORITHMS.items() if name not in facts.algorithms])}"
        )
    elif facts.algorithms:
        parts.append(f"only {listed([ALGORITHMS[name].title for name in facts.algorithms])}")
    return ", ".join(parts)
