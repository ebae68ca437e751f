"""Which classifier should I use, and what will it cost me?"""

from typing import TYPE_CHECKING, Any

from recommender.errors import InputError

if TYPE_CHECKING:
    from recommender.advise.answer import Answer

__all__ = ["InputError", "recommend"]


def recommend(data: Any = None, target: Any = None, **fields: Any) -> "Answer":
    """Rank the classifiers for a shape, or for a table.

        recommend(rows=50_000, features=20, limits={"memory_mb": "8GB"})
        recommend(frame, target="y")
        recommend("churn.csv", target="Churn", budget="30s")
        recommend(X, y)

    The other fields are those of `POST /recommend`. Bad input raises `InputError`.
    """
    # Imported here, so that a question about a shape never loads what a table needs.
    from recommender.advise.request import FileRequest, ShapeRequest, parse_request

    if data is None:
        from recommender.advise.shape import advise_shape

        if target is not None:
            raise InputError("target", "a target needs a table to go with it")
        return advise_shape(parse_request(fields, ShapeRequest))

    from recommender.advise.table import advise_data

    if target is None:
        raise InputError("target", "name the label column, or give the labels")
    if isinstance(target, str | int):
        return advise_data(data, parse_request(fields | {"target": str(target)}, FileRequest))
    return advise_data(data, parse_request(fields | {"target": "y"}, FileRequest), labels=target)
