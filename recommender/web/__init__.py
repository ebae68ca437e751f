"""The HTTP service and its page. Nothing that the server itself imports may load pandas or scikit-learn."""

from recommender.web.app import create_app

__all__ = ["create_app"]
