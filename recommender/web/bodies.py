"""From the body of a request to plain values, which `parse_request` then checks."""

import re
from contextlib import suppress
from typing import Any

import msgspec
from flask import request
from werkzeug.datastructures import FileStorage

from recommender.errors import InputError
from recommender.web import limits
from recommender.web.failures import Refusal

FORM = "multipart/form-data"

_JSON_FIELDS = ("weights", "limits", "cores")
_LIST_FIELDS = ("drop", "libraries", "algorithms")
# JSON has no such numbers, but Python's json module writes them.
_NOT_FINITE = re.compile(rb'"(\w{1,40})"\s*:\s*(?:NaN|-?Infinity)')
# The hook lets 1e999 through as infinity, so that the check of its field is what refuses it.
_decode = msgspec.json.Decoder(float_hook=float).decode


def json_body() -> Any:
    """Whatever type it declares, since `curl -d` calls everything a form."""
    request.max_content_length = limits.MAX_JSON_BYTES
    return _decoded(request.stream.read(), "body")


def uploaded_file() -> FileStorage:
    if unknown := [name for name in request.files if name != "file"]:
        raise InputError(unknown[0][:80], "only the field named file may hold a file")
    files = request.files.getlist("file")
    if len(files) != 1:
        raise InputError("file", f"attach one table to a {FORM} form, as `curl -F file=@table.csv` does")
    return files[0]


def form_fields() -> dict[str, Any]:
    return {name: _form_value(name, texts) for name, texts in request.form.lists()}


def _form_value(name: str, texts: list[str]) -> Any:
    if name in _LIST_FIELDS:
        return [item for text in texts for item in _items(text)]
    if len(texts) > 1:
        raise InputError(name[:80], "give it once")
    return _decoded(texts[0].encode(), name) if name in _JSON_FIELDS else texts[0]


def _items(text: str) -> list[str]:
    """A list is given as a JSON array, or by repeating its field."""
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(text, type=list[str])
    return [text]


def _decoded(content: bytes, field: str) -> Any:
    try:
        return _decode(content.removeprefix(b"\xef\xbb\xbf"))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        if number := _NOT_FINITE.search(content):
            raise InputError(number[1].decode(), "must be a finite number") from None
        raise Refusal(400, field, f"not valid JSON ({str(error)[:200]})") from None
