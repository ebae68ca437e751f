"""The app factory."""

from collections.abc import Iterable

from flask import Flask

from recommender.web import failures, guard, limits
from recommender.web.jobs import Jobs
from recommender.web.routes import about, advice, chat, page, report, tables


def create_app(host_names: Iterable[str] = ()) -> Flask:
    """It answers at any IP address and at localhost. `host_names` are the other names that it goes by."""
    app = Flask(__package__)
    app.config.update(
        MAX_CONTENT_LENGTH=limits.MAX_UPLOAD_BYTES, MAX_FORM_MEMORY_SIZE=limits.MAX_FORM_FIELD_BYTES
    )
    app.url_map.merge_slashes = False
    app.extensions["jobs"] = Jobs()
    guard.install(app, host_names)
    failures.install(app)
    for feature in (page, about, advice, tables, chat, report):
        app.register_blueprint(feature.blueprint)
    return app
