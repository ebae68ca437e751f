"""`recommender compare`"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import msgspec

from recommender.cli.render import printable, table
from recommender.history.compare import COMPARED_METRICS, Change, Comparison, choose_runs, compare
from recommender.history.runs import read_run
from recommender.metrics import METRICS, QUALITY, QUALITY_LABELS
from recommender.settings import user_results

_LINES_SHOWN = 15
_LABELS = {name: metric.label for name, metric in METRICS.items()} | {
    str(name): label for name, label in QUALITY_LABELS.items()
}
_HEADINGS = _LABELS | {
    "balanced_accuracy": "bal. acc.",
    "f1_weighted": "F1",
    **{name: label.split()[0] for name, label in _LABELS.items() if name in METRICS},
}
_MARKS = {"worse": "!", "better": "*", "same": " ", "not_judged": "?"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", nargs="?", metavar="OLD", help="a path, or a run's number (default: the last run but one)")
    add("new", nargs="?", metavar="NEW", help="the same (default: the last run)")
    add(
        "--storage",
        type=Path,
        metavar="FOLDER",
        help="where the numbered runs are (default: ./results or those of `bench`, whichever is newer)",
    )
    add("--metric", action="append", choices=COMPARED_METRICS, help="compare only this one; repeats")
    add("--check", action="store_true", help="exit 1 if anything is worse, newly failing or missing")
    add("--allow-missing", action="store_true", help="with --check, accept a new run of fewer cases")
    add("--json", action="store_true", help="print JSON, with every list in full")


def run(arguments: argparse.Namespace) -> int:
    storages = [arguments.storage] if arguments.storage else [Path("results"), user_results()]
    old, new = choose_runs(arguments.old, arguments.new, *storages)
    comparison = compare(read_run(old), read_run(new), arguments.metric or COMPARED_METRICS)
    complete = not comparison.missing and not comparison.on_other_data
    passed = not comparison.regressed and (complete or (arguments.allow_missing and comparison.compared > 0))
    if arguments.json:
        answer = {"old": str(old), "new": str(new), "passed": passed} | msgspec.to_builtins(comparison)
        print(msgspec.json.format(msgspec.json.encode(answer)).decode())
    else:
        parts = [f"Old: {old}\nNew: {new}", *_sections(comparison), _summary(comparison, passed)]
        print("\n\n".join(parts))
    return int(arguments.check and not passed)


def _sections(comparison: Comparison) -> Iterator[str]:
    yield from _section("Differences", [[d.what, f"{d.old} -> {d.new}"] for d in comparison.differences], 2)
    if comparison.algorithms:
        yield _overview(comparison.algorithms)
    # An algorithm of one case would only repeat that case.
    changes = [change for change in comparison.algorithms if change.cases > 1]
    changes += sorted(comparison.cases, key=_past_noise, reverse=True)
    for verdict in ("worse", "better"):
        yield from _section(verdict.capitalize(), [_row(c) for c in changes if c.verdict == verdict], 3)
    for title, cases in (
        ("Newly failing", comparison.newly_failing),
        ("Stopped at a limit that the old run was near", comparison.near_limit),
        ("Newly passing", comparison.newly_passing),
        ("Missing from the new run", comparison.missing),
        ("Only in the new run", comparison.added),
    ):
        yield from _section(title, [[c.algorithm, c.dataset, c.status, c.detail] for c in cases], 4)
    yield from comparison.notes


def _section(title: str, rows: list[list[str]], left: int) -> Iterator[str]:
    if rows:
        shown = [list(map(printable, row)) for row in rows]
        lines = table(shown[:_LINES_SHOWN], left).splitlines()
        if len(rows) > _LINES_SHOWN:
            lines.append(f"and {len(rows) - _LINES_SHOWN:,} more, which --json lists")
        yield "\n  ".join([title, *lines])


def _overview(changes: list[Change]) -> str:
    cells = {(c.algorithm, c.metric): _amount(c) + _MARKS[c.verdict] for c in changes}
    metrics = [name for name in COMPARED_METRICS if any(change.metric == name for change in changes)]
    rows = [["algorithm", *(f"{_HEADINGS[name]} " for name in metrics)]]
    for algorithm in dict.fromkeys(change.algorithm for change in changes):
        rows.append([algorithm, *(cells.get((algorithm, name), "- ") for name in metrics)])
    key = "Quality in points, costs as new / old.  ! worse  * better  ? not judged  - too small or disturbed"
    return f"{table(rows)}\n{key}"


def _amount(change: Change) -> str:
    if change.metric in METRICS:
        return f"×{change.change:.2f}"
    return f"{change.change * 100:+z.1f}"


def _row(change: Change) -> list[str]:
    metric = METRICS.get(change.metric, QUALITY)
    noise = f"±{change.noise * 100:.1f}" if metric is QUALITY else f"×{change.noise:.2f}"
    return [
        change.algorithm,
        change.dataset or f"over {change.cases:,} datasets",
        _LABELS[change.metric],
        f"{metric.format(change.old)} -> {metric.format(change.new)}",
        _amount(change),
        f"(noise {noise})",
    ]


def _past_noise(change: Change) -> float:
    if change.metric in METRICS:
        return max(change.change, 1 / change.change) / change.noise
    return abs(change.change) / change.noise


def _summary(comparison: Comparison, passed: bool) -> str:
    worse = {c.algorithm for c in comparison.algorithms + comparison.cases if c.verdict == "worse"}
    return (
        f"{'Passed' if passed else 'Failed'}. Cases compared: {comparison.compared:,}; "
        f"newly failing: {len(comparison.newly_failing):,}; missing: {len(comparison.missing):,}. "
        f"Algorithms that got worse: {len(worse)}."
    )
