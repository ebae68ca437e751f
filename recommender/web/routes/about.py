"""What the service says about itself."""

from flask import Blueprint, Response

from recommender.algorithms import ALGORITHMS
from recommender.web.messages import AlgorithmSummary, Health
from recommender.web.openapi import specification
from recommender.web.responses import json_response

blueprint = Blueprint("about", __name__)


@blueprint.get("/health")
def health() -> Response:
    return json_response(Health("ok"))


@blueprint.get("/algorithms")
def algorithms() -> Response:
    return json_response(list(map(AlgorithmSummary.of, ALGORITHMS.values())))


@blueprint.get("/openapi.json")
def openapi() -> Response:
    return json_response(specification())
