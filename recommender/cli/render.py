"""An answer as text for a terminal."""

import shutil
import textwrap

from msgspec import UNSET

from recommender.advise.answer import Answer, Candidate, Estimate, Problem
from recommender.metrics import METRICS, METRICS_BY_WEIGHT, QUALITY_LABELS, Metric

_ALWAYS_SHOWN = ("quality", "fit_seconds", "predict_seconds", "memory_mb")
_WITH_RANGE = ("quality", "fit_seconds")
_REASONS_SHOWN = 3


def render_answer(answer: Answer, with_code: bool = False) -> str:
    problem = answer.problem
    parts = [_heading(problem)]
    if answer.ranking:
        parts.append(_ranking_table(answer))
        lines = [f"{c.algorithm}: {c.reason}" for c in answer.ranking[:_REASONS_SHOWN]]
        lines += [f"{c.algorithm}: {'; '.join(c.risks)}." for c in answer.ranking[_REASONS_SHOWN:] if c.risks]
        parts.append(_bullets(lines))
    if answer.ruled_out:
        parts.append("Ruled out\n" + _bullets([f"{c.algorithm}: {c.reason}" for c in answer.ruled_out]))
    if problem.dropped:
        parts.append(
            "Columns left out\n" + _bullets([f"{name}: {why}" for name, why in problem.dropped.items()])
        )
    parts.append("Notes\n" + _bullets(answer.notes))
    if with_code and answer.ranking:
        parts.append(f"# {answer.ranking[0].algorithm}\n{answer.ranking[0].code.rstrip()}")
    return "\n\n".join(parts)


def table(rows: list[list[str]], left: int = 1) -> str:
    """The first `left` columns are aligned left, and the rest right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if position < left else cell.rjust(width)
            for position, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )


def printable(text: str) -> str:
    """Names and labels come from the user's files, and must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _heading(problem: Problem) -> str:
    heading = f"{problem.rows:,} rows × {problem.features:,} features, {problem.classes:,} classes"
    if problem.train_rows is not UNSET:
        return f"{heading}, trained on {problem.train_rows:,} rows. In brackets: what was predicted."
    return f"{heading}, {problem.cores} core{'s' * (problem.cores > 1)}. In brackets: 90% ranges."


def _ranking_table(answer: Answer) -> str:
    problem = answer.problem
    weighed = [METRICS_BY_WEIGHT[name].name for name, weight in problem.weights.items() if weight]
    shown = [
        metric for name, metric in METRICS.items() if name in (*_ALWAYS_SHOWN, *weighed, *problem.limits)
    ]
    labels = {"quality": QUALITY_LABELS[problem.quality_metric], "predict_seconds": "10k rows"}
    rows = [["algorithm", "score", *(labels.get(metric.name, metric.label) for metric in shown), "source"]]
    for candidate in answer.ranking:
        cells = [_cell(metric, candidate) for metric in shown]
        rows.append(
            [candidate.algorithm, f"{candidate.score:.3f}", *cells, candidate.metrics["fit_seconds"].source]
        )
    return table(rows)


def _cell(metric: Metric, candidate: Candidate) -> str:
    estimate = candidate.metrics[metric.name]
    value = metric.format(estimate.value)
    if candidate.predicted:
        return f"{value} ({metric.format(candidate.predicted[metric.name].value)})"
    return f"{value} ({_range(metric, estimate)})" if metric.name in _WITH_RANGE else value


def _range(metric: Metric, estimate: Estimate) -> str:
    low, high = metric.format(estimate.low), metric.format(estimate.high)
    number, _, unit = low.partition(" ")
    return f"{number if high.endswith(f' {unit}') else low}–{high}"


def _bullets(lines: list[str]) -> str:
    width = min(shutil.get_terminal_size((110, 0)).columns, 110)
    return "\n".join(
        textwrap.fill(line, width, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
        for line in map(printable, lines)
    )
