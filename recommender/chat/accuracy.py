"""Scores the chat on labelled conversations: python -m recommender.chat.accuracy FILE.jsonl"""

import argparse
import math
from pathlib import Path
from typing import Any

import msgspec

from recommender.advise.scoring import DEFAULT_WEIGHTS
from recommender.chat import ChatAnswer, ChatRequest, Message, respond

_LIMITS = {
    "max_fit_seconds": "fit_seconds",
    "max_memory_mb": "memory_mb",
    "max_predict_ms_per_row": "latency_ms",
    "max_model_mb": "model_mb",
}
_ONLY_IF_LABELLED = {"cores", "quality_metric", "max_model_mb"}
_TOLERANCE = {"minority_share": 0.03}  # labels round it; counts must be exact


class Case(msgspec.Struct):
    turns: list[str]
    expect: dict[str, Any]


def read_cases(path: Path) -> list[Case]:
    return msgspec.json.Decoder(Case).decode_lines(path.read_bytes())


def misses(case: Case) -> list[str]:
    """Each fact that is wrong, missing or invented."""
    found = _labels(respond(ChatRequest([Message("user", turn) for turn in case.turns])))
    expected = {
        key: sorted(value) if key == "ignored" else value for key, value in case.expect.items() if value != []
    }
    # Labels may use one name for both speeds of prediction, and leave out that quality leads by default.
    if found.get("top_priority") == "latency" and expected.get("top_priority") == "predict_time":
        found["top_priority"] = "predict_time"
    if "latency" not in expected.get("ignored", ()) and "predict_time" in found.get("ignored", ()):
        found["ignored"] = [name for name in found["ignored"] if name != "latency"]
    keys = expected.keys() | (found.keys() - _ONLY_IF_LABELLED - {"recommends"})
    if (
        "top_priority" not in expected
        and found.get("top_priority") == "quality"
        and not found["quality_raised"]
    ):
        keys.remove("top_priority")
    return [
        f"{key}: expected {expected.get(key)}, got {found.get(key)}"
        for key in sorted(keys - {"quality_raised"})
        if not _agrees(key, expected.get(key), found.get(key))
    ]


def _labels(answer: ChatAnswer) -> dict[str, Any]:
    """The answer in the keys of a labelled case."""
    found = msgspec.to_builtins(answer.problem)
    limits, weights, libraries = found.pop("limits", {}), found.pop("weights", {}), found.pop("libraries", [])
    found.pop("algorithms", None)
    found |= {key: limits[metric] for key, metric in _LIMITS.items() if metric in limits}
    found["recommends"] = answer.recommendation is not None
    if len(libraries) == 1:
        found["library"] = libraries[0]
    heaviest = [name for name, weight in weights.items() if weight == max(weights.values())]
    if len(heaviest) == 1:
        found["top_priority"] = heaviest[0]
        found["quality_raised"] = weights["quality"] > DEFAULT_WEIGHTS["quality"]
    if ignored := sorted(name for name, weight in weights.items() if weight == 0):
        found["ignored"] = ignored
    return found


def _agrees(key: str, expected: Any, found: Any) -> bool:
    if isinstance(found, float) and isinstance(expected, int | float):
        return math.isclose(expected, found, rel_tol=_TOLERANCE.get(key, 0.005))
    return bool(expected == found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="one JSON object a line, with `turns` and `expect`")
    try:
        cases = read_cases(parser.parse_args().file)
    except (OSError, msgspec.DecodeError) as error:
        parser.error(str(error))
    if not cases:
        parser.error("the file holds no conversations")
    right = 0
    for number, case in enumerate(cases, 1):
        if wrong := misses(case):
            print(f"{number}: {case.turns}", *wrong, sep="\n    ")
        else:
            right += 1
    print(f"{right} of {len(cases)} conversations right ({right / len(cases):.1%})")


if __name__ == "__main__":
    main()
