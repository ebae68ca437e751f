"""The columns of an upload."""

from flask import Blueprint, Response

from recommender.web.uploads import list_upload

blueprint = Blueprint("tables", __name__)


@blueprint.post("/columns")
def columns() -> Response:
    return list_upload()
