"""A single-machine pipeline, as source. The engine runs this text and the user pastes it, so they agree."""

from functools import lru_cache
from typing import Any, NamedTuple

from recommender.algorithms.declaration import MAX_ONE_HOT_LEVELS, Algorithm, Columns

_MODULE_OF = {
    "make_column_selector": "sklearn.compose",
    "make_column_transformer": "sklearn.compose",
    "SimpleImputer": "sklearn.impute",
    "make_pipeline": "sklearn.pipeline",
    "OneHotEncoder": "sklearn.preprocessing",
    "OrdinalEncoder": "sklearn.preprocessing",
    "StandardScaler": "sklearn.preprocessing",
}
_ONE_HOT = (
    "OneHotEncoder(handle_unknown='infrequent_if_exist', "
    f"max_categories={MAX_ONE_HOT_LEVELS}, sparse_output=False)"
)
_ORDINAL = "OrdinalEncoder(handle_unknown='use_encoded_value', unknown_value=-1, encoded_missing_value=-1)"


class Source(NamedTuple):
    imports: str
    body: str  # binds `model`


def import_lines(module_of: dict[str, str], body: str) -> str:
    """Import those of the names that `body` calls."""
    names_in: dict[str, list[str]] = {}
    for name, module in module_of.items():
        if f"{name}(" in body:
            names_in.setdefault(module, []).append(name)
    return "\n".join(f"from {module} import {', '.join(names)}" for module, names in sorted(names_in.items()))


@lru_cache(maxsize=1024)
def pipeline_source(algorithm: Algorithm, columns: Columns, cores: int = 1) -> Source:
    """The pipeline takes an array of numbers or, with categories, a DataFrame of numbers and categories."""
    module, _, estimator = algorithm.estimator.rpartition(".")
    scaled = algorithm.preprocessing == "scaled"
    steps = []
    if columns.missing and algorithm.preprocessing != "native":
        steps.append("SimpleImputer(keep_empty_features=True)")
    if scaled:
        steps.append("StandardScaler()")
    body = ""
    if columns.categories:
        numbers = f"make_pipeline({', '.join(steps)})" if steps else "'passthrough'"
        body = (
            f"numbers = {numbers}\n"
            f"categories = {_ONE_HOT if scaled else _ORDINAL}\n"
            "prepare = make_column_transformer(\n"
            "    (numbers, make_column_selector(dtype_exclude='category')),\n"
            "    (categories, make_column_selector(dtype_include='category')),\n"
            ")\n"
        )
        steps = ["prepare"]
    steps.append(f"{estimator}({algorithm.arguments.format(cores=cores)})")
    body += f"model = make_pipeline({', '.join(steps)})"
    return Source(import_lines(_MODULE_OF | {estimator: module}, body), body)


def build(source: Source, given: dict[str, Any] | None = None) -> Any:
    """Run the source, which holds nothing that a user wrote, and return its unfitted `model`."""
    namespace = dict(given or {})
    exec(f"{source.imports}\n{source.body}", namespace)
    return namespace["model"]
