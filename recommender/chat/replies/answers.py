"""Picks the answer for each topic that was asked about."""

from collections.abc import Callable

from recommender.algorithms import ALGORITHMS
from recommender.chat.replies import choices, costs
from recommender.chat.replies.discussion import Discussion, sentence

_OFFER = "ask how long one will take, whether it fits in memory, why it ranks where it does, or for the code"

_ANSWERS: dict[str, Callable[[Discussion], list[str]]] = {
    "time": costs.fit_time,
    "memory": costs.memory,
    "latency": costs.latency,
    "model_size": costs.model_size,
    "cores": costs.more_cores,
    "fewer_rows": costs.fewer_rows,
    "why": choices.why,
    "compare": choices.compare,
    "runner_up": choices.runner_up,
    "avoid": choices.avoid,
    "spark": choices.spark,
    "trust": choices.trust,
    "quality": choices.quality,
    "rare_class": choices.rare_class,
    "code": choices.code,
    "thanks": lambda _: ["You're welcome. Tell me if the data or the limits change."],
    "unclear": lambda talk: [
        f"I found nothing new in that; you can {_OFFER}.",
        *choices.recommendation(talk)[:1],
    ],
}


def answer_question(talk: Discussion) -> str:
    if not talk.candidates:
        return " ".join(["None of these can run on this data.", *talk.answer.notes[:1]])
    topics = talk.question.topics
    if not topics:
        said = choices.recommendation(talk)
    elif len(topics) == 1:
        said = _ANSWERS[topics[0]](talk)
    else:
        said = _ANSWERS[topics[0]](talk)[:2] + _ANSWERS[topics[1]](talk)[:1]
    return " ".join(dict.fromkeys([*_without_figures(talk), *said]))


def _without_figures(talk: Discussion) -> list[str]:
    """Says so when the algorithm asked about is not among those that the reply can speak of."""
    present = {candidate.algorithm for candidate in talk.candidates}
    reasons = {candidate.algorithm: candidate.reason for candidate in talk.answer.ruled_out}
    return [
        sentence(
            f"I have no figures for {ALGORITHMS[ids[0]].title}: "
            f"{reasons.get(ids[0], 'it is outside what you allowed')}"
        )
        for ids in talk.question.subjects
        if present.isdisjoint(ids)
    ][:1]
