"""From each algorithm's figures to an answer: limits first, then scores, reasons and notes."""

from msgspec.structs import asdict, replace

from recommender.advise.answer import Answer, Candidate, Problem
from recommender.advise.limits import Breach, check_limits
from recommender.advise.notes import nothing_fits, spark_verdict
from recommender.advise.reasons import explain
from recommender.advise.request import Preferences
from recommender.advise.scoring import scores
from recommender.errors import InputError
from recommender.metrics import METRICS


def rank(problem: Problem, candidates: list[Candidate], data_notes: list[str]) -> Answer:
    """Fills in the candidates' scores, reasons and risks."""
    allowed, ruled_out = [], []
    misses: list[tuple[Candidate, list[Breach]]] = []
    for candidate in candidates:
        candidate.score, candidate.risks = None, []
        if candidate.failure:
            candidate.reason = candidate.failure
            ruled_out.append(candidate)
            continue
        breaches, candidate.risks = check_limits(candidate, problem.limits)
        if breaches:
            text = "; ".join(map(str, breaches))
            candidate.reason = f"{text[0].upper()}{text[1:]}."
            ruled_out.append(candidate)
            misses.append((candidate, breaches))
        else:
            allowed.append(candidate)

    for candidate, score in zip(allowed, scores(problem, allowed), strict=True):
        candidate.score = round(score, 9)
    allowed.sort(key=lambda candidate: (-(candidate.score or 0), candidate.metrics["fit_seconds"].value))
    explain(allowed, problem)

    notes = [] if allowed else [nothing_fits(misses)]
    if verdict := spark_verdict(candidates, problem):
        notes.append(verdict)
    return Answer(problem, allowed, ruled_out, notes + data_notes, data_notes)


def rerank(answer: Answer, preferences: Preferences) -> Answer:
    """The same figures under other weights, limits, scoring or choice of algorithms.

    The measure of quality and the cores stay, since the figures are for them.
    """
    fields = asdict(preferences)
    changes = {name: fields[name] for name in ("weights", "limits", "libraries", "algorithms", "scoring")}
    problem = replace(answer.problem, **changes)
    problem.check()
    chosen = {algorithm.id for algorithm in problem.chosen_algorithms()}
    candidates = [replace(c) for c in answer.ranking + answer.ruled_out if c.algorithm in chosen]
    if not candidates:
        raise InputError("algorithms", "the answer has figures for none of these")
    for candidate in candidates:
        if not candidate.failure and not _complete(candidate):
            raise InputError("answer", f"{candidate.algorithm} lacks a usable figure for some metric")
    return rank(problem, candidates, answer.data_notes)


def _complete(candidate: Candidate) -> bool:
    """An answer that comes back from a client may hold anything."""
    return candidate.metrics.keys() == METRICS.keys() and all(
        0 <= figure <= (1 if name == "quality" else 1e100)
        for name, estimate in candidate.metrics.items()
        for figure in (estimate.low, estimate.value, estimate.high)
    )
