"""The conversation."""

import msgspec
from flask import Blueprint, Response

from recommender.advise.request import field_error
from recommender.chat import ChatRequest, respond
from recommender.web.bodies import json_body
from recommender.web.models import working_predictor
from recommender.web.responses import json_response

blueprint = Blueprint("chat", __name__)


@blueprint.post("/chat")
def chat() -> Response:
    try:
        conversation = msgspec.convert(json_body(), ChatRequest)
    except msgspec.ValidationError as error:
        raise field_error(error) from None
    return json_response(respond(conversation, working_predictor()))
