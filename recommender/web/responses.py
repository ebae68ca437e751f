"""Typed values as responses."""

import msgspec
from flask import Response

JSON = "application/json"
NDJSON = "application/x-ndjson"


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, content_type=JSON)


def json_line(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"
