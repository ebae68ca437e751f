"""Code to paste: it builds the very pipeline that was measured."""

from functools import lru_cache

from recommender.algorithms import Algorithm, Columns
from recommender.algorithms.pipeline import pipeline_source
from recommender.algorithms.spark_pipeline import spark_snippet


def code_to_paste(
    algorithm: Algorithm, columns: Columns, many_classes: bool, cores: int, loading_code: str | None = None
) -> str:
    """`loading_code` is imports, a blank line, and lines that bind `X` and `y`. Without it the user has."""
    if algorithm.on_spark:
        return spark_snippet(algorithm, columns, many_classes, loading_code)
    source = pipeline_source(algorithm, columns, cores)
    loading_imports, _, loading = (loading_code or "").partition("\n\n")
    return (
        f"{loading_imports}\n{source.imports}\nfrom threadpoolctl import threadpool_limits\n\n"
        f"{loading.strip() or '# X: numbers without gaps, rows × features. y: class codes from 0.'}\n\n"
        f"{source.body}\n"
        f"with threadpool_limits({cores}):\n"
        "    model.fit(X, y)\n"
    ).lstrip()


@lru_cache(maxsize=512)
def code_for_shape(algorithm: Algorithm, many_classes: bool, cores: int) -> str:
    return code_to_paste(algorithm, Columns(), many_classes, cores)
