"""The models, for a request."""

from flask import current_app

from recommender.errors import InputError
from recommender.predict.predictor import Predictor
from recommender.predict.store import current_predictor
from recommender.web.failures import Refusal


def working_predictor() -> Predictor:
    """Damaged models are no fault of the client's, and the message about them names a path on the server."""
    try:
        return current_predictor()
    except InputError as error:
        current_app.logger.error("%s", error)
        raise Refusal(503, error.field, "the server cannot read them; its log says why") from None
