"""`recommender evaluate`"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from recommender.advise.table_run import DEFAULT_TIMEOUT
from recommender.errors import InputError
from recommender.evaluation.folds import extrapolation_folds, family_folds
from recommender.evaluation.lazy import against_lazypredict, lazypredict_version
from recommender.evaluation.shape_page import shape_sections
from recommender.evaluation.tables import LEAST_ROWS, Listed, listed_tables, try_table
from recommender.evaluation.tables_page import lazy_section, tables_sections
from recommender.evaluation.trials import run_trials
from recommender.files import write_atomically
from recommender.history.runs import corpus_files, read_runs, run_files
from recommender.predict.store import current_predictor
from recommender.predict.train import on_usual_cores, usable
from recommender.settings import user_results
from recommender.units import SECONDS_IN, parse_amount

_LAZY_PREDICT_ROWS = 25_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "tables",
        nargs="?",
        type=Path,
        metavar="FOLDER",
        help="real tables, with `file` and `target` in index.tsv",
    )
    add(
        "--results",
        type=Path,
        metavar="PATH",
        action="append",
        help="saved runs to use instead of the corpus",
    )
    add("--timeout", metavar="TIME", help="for each full fit on a table (default 5min)")
    add("--lazypredict", metavar="PYTHON", help="also run LazyPredict on a table, with this interpreter")
    add("--output", type=Path, metavar="FILE", help="write the page here instead of printing it")


def run(arguments: argparse.Namespace) -> int:
    if arguments.lazypredict and not arguments.tables:
        raise InputError("lazypredict", "it needs a FOLDER of tables")
    timeout = parse_amount(arguments.timeout, SECONDS_IN, "timeout") if arguments.timeout else DEFAULT_TIMEOUT
    tables = listed_tables(arguments.tables) if arguments.tables else None
    records = on_usual_cores(usable(read_runs(run_files(arguments.results or corpus_files()))))
    if len({record.dataset.family for record in records if record.outcome.fits}) < 2:
        raise InputError(
            "results", "holding data out takes finished fits on two families of datasets or more"
        )

    from_files = [] if tables is None else list(_from_files(tables, timeout, arguments.lazypredict))
    _say("Training in each fold")
    machines = " and ".join(sorted({str(record.environment.machine) for record in records}))
    sections = [
        "# Accuracy",
        f"Written by `recommender evaluate`, from {len(records):,} cases measured on {machines}.",
        *from_files,
        *shape_sections(run_trials(family_folds(records)), run_trials(extrapolation_folds(records))),
    ]
    page = "\n\n".join(sections)
    if arguments.output:
        write_atomically(arguments.output, f"{page}\n".encode())
    else:
        print(page)
    return 0


def _from_files(tables: list[Listed], timeout: float, lazy_python: str | None) -> Iterator[str]:
    predictor = current_predictor(own_models=False)  # the user's may have learnt from these very tables
    lazy_version = lazy_python and lazypredict_version(lazy_python)  # before hours of measuring
    trials = []
    for listed in tables:
        _say(listed.path.name)
        if trial := try_table(listed, predictor, timeout, user_results(), _say):
            trials.append(trial)
    if not trials:
        raise InputError("tables", f"none of them has {LEAST_ROWS:,} rows")
    yield from tables_sections(trials, timeout)
    if lazy_python and lazy_version:
        nearest = min(trials, key=lambda trial: abs(trial.rows - _LAZY_PREDICT_ROWS))
        _say(f"LazyPredict on {nearest.listed.path.name}")
        yield lazy_section(nearest, lazy_version, *against_lazypredict(nearest.listed, lazy_python))


def _say(line: str) -> None:
    print(line, file=sys.stderr)
