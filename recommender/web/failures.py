"""Every error as JSON that names the field and the cause."""

from flask import Flask, Response
from msgspec import Struct
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from recommender.errors import InputError
from recommender.units import MB, format_mb
from recommender.web import limits
from recommender.web.responses import json_response

SERVER_FAULT = "something went wrong on the server; its log says what"

_RETRY_SECONDS = 5
_BY_STATUS = {
    404: ("path", "nothing is here; /openapi.json lists what there is"),
    405: ("method", "this path does not take it; the Allow header says what it takes"),
    413: (
        "body",
        f"too large; the limits are {format_mb(limits.MAX_JSON_BYTES / MB)} of JSON, "
        f"{format_mb(limits.MAX_UPLOAD_BYTES / MB)} for a form with its file, "
        f"and {format_mb(limits.MAX_FORM_FIELD_BYTES / MB)} for any other field of a form",
    ),
    500: ("server", SERVER_FAULT),
}


class Refusal(InputError):
    """An error with a status of its own. Any other `InputError` is a 422."""

    def __init__(self, status: int, field: str, cause: str) -> None:
        super().__init__(field, cause)
        self.status = status


class Failure(Struct):
    """What was wrong. `error` is the field and the cause in one line."""

    error: str
    field: str
    cause: str


def failure_of(error: InputError) -> Failure:
    return Failure(str(error), error.field, error.cause)


def refusal_for(status: int, description: str) -> Refusal:
    """For the errors that Flask and waitress find by themselves."""
    return Refusal(status, *_BY_STATUS.get(status, ("request", description)))


def install(app: Flask) -> None:
    app.register_error_handler(InputError, _answer_input_error)
    app.register_error_handler(HTTPException, _answer_http_error)


def _answer_input_error(error: InputError) -> Response:
    response = json_response(failure_of(error), error.status if isinstance(error, Refusal) else 422)
    if response.status_code == 429:
        response.headers["Retry-After"] = str(_RETRY_SECONDS)
    return response


def _answer_http_error(error: HTTPException) -> Response:
    response = _answer_input_error(refusal_for(error.code or 500, error.description or error.name))
    if isinstance(error, MethodNotAllowed):
        response.allow.update(error.valid_methods or ())
    return response
