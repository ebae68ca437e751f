"""The OpenAPI document, generated from the types that validate requests and encode answers."""

from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec

from recommender.advise.answer import Answer
from recommender.advise.request import FileRequest, ShapeRequest
from recommender.algorithms import ALGORITHMS, LIBRARIES
from recommender.chat import ChatAnswer, ChatRequest
from recommender.metrics import METRICS, METRICS_BY_WEIGHT
from recommender.web import limits
from recommender.web.bodies import FORM
from recommender.web.failures import Failure
from recommender.web.messages import AlgorithmSummary, Health, RerankRequest
from recommender.web.protocol import Progress, TableColumns
from recommender.web.responses import JSON, NDJSON

Schema = dict[str, Any]

_REQUESTS = (ShapeRequest, FileRequest, RerankRequest, ChatRequest)
_ANSWERS = (Answer, ChatAnswer, TableColumns, Progress, Health, AlgorithmSummary, Failure)
_FILE = {"type": "string", "format": "binary", "description": "CSV, Parquet, Excel or ARFF, packed or not."}
_WITH_UNIT = {"type": "string", "description": "A number with a unit, such as 8GB or 10min."}
_FAILURES = {
    400: "The body is not valid JSON.",
    403: "The request comes from another site's page, or names an unknown host.",
    413: "The body is too large.",
    422: "A field is wrong.",
    429: "Too many of these are running.",
}


@cache
def specification() -> Schema:
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "recommender",
            "summary": "Which classifier should I use, and what will it cost me?",
            "version": version("recommender"),
        },
        "paths": _paths(),
        "components": {"schemas": _schemas()},
    }


def _paths() -> Schema:
    html = {"text/html": {"schema": {"type": "string"}}}
    shape = _json(ShapeRequest, {"rows": 50_000, "features": 20, "limits": {"memory_mb": 8192}})
    stream = {
        "type": "string",
        "description": "For an upload, if Accept asks: lines of Progress, then one Answer or one Failure.",
    }
    file_alone = {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
    question = {"messages": [{"role": "user", "content": "1.2M rows, 64 features, 8 GB of RAM"}]}
    return {
        "/": _get("page", "The page", html),
        "/health": _get("health", "Whether the server is up", _json(Health)),
        "/algorithms": _get(
            "algorithms",
            "The algorithms that are ranked",
            {JSON: {"schema": {"type": "array", "items": _reference(AlgorithmSummary)}}},
        ),
        "/openapi.json": _get("openapi", "This document", {JSON: {"schema": {"type": "object"}}}),
        "/report": _get("report", "The comparison report", html, 429),
        "/recommend": _post(
            "recommend",
            "Rank the classifiers for a shape, or for an uploaded table",
            shape | {FORM: {"schema": _reference(FileRequest)}},
            _json(Answer) | {NDJSON: {"schema": stream}},
            429,
        ),
        "/columns": _post(
            "columns", "List a table's columns", {FORM: {"schema": file_alone}}, _json(TableColumns), 429
        ),
        "/rerank": _post(
            "rerank", "Rank an answer again, without probing", _json(RerankRequest), _json(Answer)
        ),
        "/chat": _post("chat", "Reply to a conversation", _json(ChatRequest, question), _json(ChatAnswer)),
    }


def _schemas() -> Schema:
    _, schemas = msgspec.json.schema_components(
        _REQUESTS + _ANSWERS, ref_template="#/components/schemas/{name}"
    )
    for kind in (ShapeRequest, FileRequest, RerankRequest):
        _add_names_and_units(schemas[kind.__name__]["properties"])
    for field in schemas[RerankRequest.__name__]["properties"].values():
        field.pop("default", None)  # the answer's own values are the defaults
    form = schemas[FileRequest.__name__]
    budget = form["properties"]["budget"] | {"maximum": limits.MAX_BUDGET_SECONDS}
    form["properties"] |= {"file": _FILE, "budget": {"anyOf": [budget, _WITH_UNIT]}}
    form["required"].append("file")
    return schemas


def _add_names_and_units(fields: Schema) -> None:
    """What `parse_request` checks and accepts beyond the types."""
    fields["weights"]["propertyNames"] = {"enum": list(METRICS_BY_WEIGHT)}
    fields["limits"]["propertyNames"] = {"enum": list(METRICS)}
    fields["limits"]["additionalProperties"] = {
        "anyOf": [fields["limits"]["additionalProperties"], _WITH_UNIT]
    }
    fields["libraries"]["items"] = {"enum": list(LIBRARIES)}
    fields["algorithms"]["items"] = {"enum": list(ALGORITHMS)}


def _get(name: str, summary: str, answer: Schema, *failures: int) -> Schema:
    return {"get": _operation(name, summary, answer, {403, *failures})}


def _post(name: str, summary: str, body: Schema, answer: Schema, *failures: int) -> Schema:
    operation = _operation(name, summary, answer, {400, 403, 413, 422, *failures})
    return {"post": operation | {"requestBody": {"required": True, "content": body}}}


def _operation(name: str, summary: str, answer: Schema, failures: set[int]) -> Schema:
    responses = {"200": {"description": "The answer.", "content": answer}}
    for status in sorted(failures):
        responses[str(status)] = {"description": _FAILURES[status], "content": _json(Failure)}
    return {"operationId": name, "summary": summary, "responses": responses}


def _json(kind: type, example: object = None) -> Schema:
    return {JSON: {"schema": _reference(kind)} | ({"example": example} if example else {})}


def _reference(kind: type) -> Schema:
    return {"$ref": f"#/components/schemas/{kind.__name__}"}
