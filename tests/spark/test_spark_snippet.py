import subprocess
import sys

import pytest

from recommender.algorithms import ALGORITHMS, Columns
from recommender.algorithms.spark_pipeline import spark_snippet
from recommender.measure.spark.settings import spark_environment

ARRAYS = """\
import numpy as np

y = np.arange(120) % 3
X = np.random.default_rng(0).normal(size=(120, 3)) + 5 * y[:, None]
"""
FRAME = """\
import numpy as np
import pandas as pd

y = np.arange(120) % 2
X = pd.DataFrame({'a.b`': [1.5, None, 3] * 40, 'empty': np.nan})
X['label'] = pd.Categorical(np.where(y, 'u', None))
"""
CHECK = "assert fitted.transform(data).where('prediction = label').count() > 110\n"


@pytest.mark.usefixtures("spark_installed")
def test_the_code_to_paste_runs(tmp_path):
    tree = ALGORITHMS["spark.decision_tree"]
    logistic = ALGORITHMS["spark.logistic_regression"]._replace(arguments="maxIter=3")
    boosting = ALGORITHMS["spark.gradient_boosting"]._replace(arguments="maxIter=1")
    snippets = [
        spark_snippet(boosting, Columns(), True, ARRAYS),
        spark_snippet(logistic, Columns(categories=True, missing=True), False, FRAME),
        f"{ARRAYS}X[0, 0] = np.nan\ndel np\n{spark_snippet(tree, Columns(missing=True), True, None)}",
    ]
    script = "\n".join(f"exec({snippet + CHECK!r}, {{}})" for snippet in snippets)
    options = "--master local[2] --driver-java-options -XX:TieredStopAtLevel=1 pyspark-shell"
    environment = spark_environment("local") | {"PYSPARK_SUBMIT_ARGS": options}
    run = subprocess.run([sys.executable, "-c", script], env=environment, cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()[-3000:]
