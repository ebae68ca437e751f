"""The options that `recommend` and `bench` share, and printing their answer."""

import argparse
from typing import Any

import msgspec

from recommender.advise.answer import Answer
from recommender.algorithms import LIBRARIES
from recommender.cli.render import render_answer
from recommender.errors import InputError
from recommender.metrics import METRICS, METRICS_BY_WEIGHT, QUALITY_METRICS


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", metavar="COLUMN", help="the label column's name, or its position from 0")
    parser.add_argument("--drop", metavar="COLUMN", action="append", help="leave a column out (repeats)")


def add_preference_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    weights = ", ".join(METRICS_BY_WEIGHT)
    add("--weight", metavar="NAME=NUMBER", action="append", help=f"of {weights}; the unnamed weigh 0")
    add("--limit", metavar="METRIC=AMOUNT", action="append", help=f"on {', '.join(METRICS)}; such as 8GB")
    add("--library", action="append", help=f"only these of {', '.join(LIBRARIES)} (repeats)")
    add("--algorithm", metavar="ID", action="append", help="only these, such as sklearn.mlp (repeats)")
    add("--quality-metric", metavar="NAME", help=f"one of {', '.join(QUALITY_METRICS)}")
    add("--scoring", metavar="NAME", help="practical (the default) or minmax")
    add("--cores", metavar="N", help="cores to train on (default 1)")
    add("--json", action="store_true", help="print only JSON")


def request_fields(arguments: argparse.Namespace, *own: str) -> dict[str, Any]:
    """What was given, by the request's field names. `own` names the command's other options."""
    fields = {name: getattr(arguments, name) for name in (*own, "quality_metric", "scoring", "cores")}
    for name in fields.keys() & {
        "rows",
        "features",
        "classes",
        "minority_share",
        "continuous_share",
        "cores",
    }:
        fields[name] = fields[name] and _number(name, fields[name])
    weights = _pairs("weights", arguments.weight, "quality=3")
    fields |= {
        "weights": {name: _number(f"weights.{name}", text) for name, text in weights.items()},
        "limits": _pairs("limits", arguments.limit, "memory_mb=8GB"),
        "libraries": arguments.library,
        "algorithms": arguments.algorithm,
    }
    return {name: value for name, value in fields.items() if value is not None}


def print_answer(answer: Answer, as_json: bool) -> None:
    print(msgspec.json.encode(answer).decode() if as_json else render_answer(answer, with_code=True))


def _number(field: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(field, f"{text[:80]!r} is not a number") from None


def _pairs(field: str, texts: list[str] | None, example: str) -> dict[str, str]:
    pairs = {}
    for text in texts or []:
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(field, f"write {text[:80]!r} as NAME=VALUE, such as {example}")
        pairs[name.strip()] = value
    return pairs
