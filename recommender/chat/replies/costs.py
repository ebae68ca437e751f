"""Answers to "what will it cost?": time, memory, latency, size, and what would lower them."""

from msgspec.structs import asdict

from recommender.advise.answer import Candidate
from recommender.advise.limits import check_limits
from recommender.advise.request import MAX_CORES, ShapeRequest, parse_request
from recommender.advise.shape import advise_shape
from recommender.chat.replies.discussion import Discussion, figure, name, ranged, sentence, title
from recommender.metrics import BATCH_ROWS, METRICS
from recommender.units import format_mb, format_seconds

_MORE_CORES = 4  # times as many
_FEWER_ROWS = 10  # times fewer


def fit_time(talk: Discussion) -> list[str]:
    subject, cores = talk.subject, talk.answer.problem.cores
    machine = subject.cluster or ("one core" if cores == 1 else f"{cores} cores")
    said = [
        sentence(f"{title(subject)} should take {ranged(subject, 'fit_seconds')} for one fit on {machine}")
    ]
    if spent := talk.question.spent_seconds:
        estimate, so_far = subject.metrics["fit_seconds"], format_seconds(spent)
        if spent > estimate.high:
            said.append(
                f"{so_far} is past that range, so look for swapping, unscaled features or a parameter search."
            )
        elif spent > estimate.value:
            said.append(
                f"At {so_far} it is late but probably not stuck; "
                f"allow {format_seconds(estimate.high - spent)} more."
            )
        else:
            said.append(
                f"At {so_far} it is not stuck: expect about {format_seconds(estimate.value - spent)} more."
            )
    return said + _against_limit(talk, "fit_seconds") + _beside_the_others(talk, "fit_seconds")


def memory(talk: Discussion) -> list[str]:
    subject = talk.subject
    said = [
        f"{title(subject)} should peak at {ranged(subject, 'memory_mb')} while it fits, the data included."
    ]
    room = (
        f"With Python itself, plan for {format_mb(subject.metrics['memory_mb'].high + subject.idle_mb)} free."
    )
    return said + (_against_limit(talk, "memory_mb") or [room]) + _beside_the_others(talk, "memory_mb")


def latency(talk: Discussion) -> list[str]:
    subject = talk.subject
    said = (
        f"{title(subject)} should score one row alone in {ranged(subject, 'latency_ms')}, "
        f"and a batch of {BATCH_ROWS:,} in {ranged(subject, 'predict_seconds')}."
    )
    return [said, *_against_limit(talk, "latency_ms"), *_beside_the_others(talk, "latency_ms")]


def model_size(talk: Discussion) -> list[str]:
    said = f"Saved, {name(talk.subject)} should take {ranged(talk.subject, 'model_mb')}."
    return [said, *_against_limit(talk, "model_mb"), *_beside_the_others(talk, "model_mb")]


def more_cores(talk: Discussion) -> list[str]:
    cores = min(talk.answer.problem.cores * _MORE_CORES, MAX_CORES)
    now, then = _fit_seconds(talk), _fit_seconds(talk, cores=cores)
    if then > 0.85 * now:
        return [
            f"More cores would do little for {name(talk.subject)}: "
            f"its fit stays at {ranged(talk.subject, 'fit_seconds')}."
        ]
    scaled = format_seconds(talk.subject.metrics["fit_seconds"].value * then / now)
    return [
        f"On {cores} cores, {name(talk.subject)} should fit in about {scaled}, "
        f"down from {figure(talk.subject, 'fit_seconds')}."
    ]


def fewer_rows(talk: Discussion) -> list[str]:
    problem = talk.answer.problem
    rows = max(problem.rows // _FEWER_ROWS, problem.classes)
    scaled = talk.subject.metrics["fit_seconds"].value * _fit_seconds(talk, rows=rows) / _fit_seconds(talk)
    return [
        f"On {rows:,} rows, {name(talk.subject)} should fit in about {format_seconds(scaled)}, "
        f"against {figure(talk.subject, 'fit_seconds')} on all of them.",
        "What that costs in quality depends on the data, so compare the two on a held-out set.",
    ]


def _fit_seconds(talk: Discussion, **changes: int) -> float:
    """Predicted from the shape. The ratio of two of these also scales a figure that was probed."""
    problem = asdict(talk.answer.problem)
    fields = {field: problem[field] for field in ("rows", "features", "classes", "cores")} | changes
    answer = advise_shape(parse_request(fields | {"algorithms": [talk.subject.algorithm]}, ShapeRequest))
    return answer.ranking[0].metrics["fit_seconds"].value


def _against_limit(talk: Discussion, metric: str) -> list[str]:
    limit = talk.answer.problem.limits.get(metric)
    if limit is None:
        return []
    shown = METRICS[metric].format(limit)
    if talk.subject in talk.answer.ruled_out:
        return [sentence(f"It is ruled out: {_lowered(talk.subject.reason)}")]
    if check_limits(talk.subject, {metric: limit})[1]:
        return [f"That is probably within your {shown}, but the top of the range is not."]
    return [f"That is within your {shown}."]


def _beside_the_others(talk: Discussion, metric: str) -> list[str]:
    pick = talk.pick
    if pick and pick is not talk.subject:
        return [f"I would use {name(pick)}, at {ranged(pick, metric)}."]
    cheapest = min(talk.answer.ranking, key=lambda candidate: _cost(candidate, metric), default=None)
    if cheapest and not talk.named and 2 * _cost(cheapest, metric) < _cost(talk.subject, metric):
        return [
            f"It is my first choice overall; the lowest {METRICS[metric].label} is "
            f"{name(cheapest)}'s, at {figure(cheapest, metric)}."
        ]
    return ["It is also my first choice here."] if pick else []


def _cost(candidate: Candidate, metric: str) -> float:
    return candidate.metrics[metric].value


def _lowered(text: str) -> str:
    return text[:1].lower() + text[1:] if text[1:2].islower() else text
