"""Questions and files of many sizes. No two questions are alike, so that no cache can answer them."""

from pathlib import Path
from random import Random

import numpy as np
import pandas as pd


def shapes(count: int) -> list[dict[str, int]]:
    random = Random(0)
    return [
        {
            "rows": round(10 ** random.uniform(2, 9)),
            "features": round(10 ** random.uniform(0, 4)),
            "classes": random.choice([2, 2, 3, 10]),
        }
        for _ in range(count)
    ]


def conversations(count: int) -> list[dict[str, list[dict[str, str]]]]:
    wording = (
        "I have {rows:,} rows and {features} features, {classes} classes, 16 GB of RAM. "
        "Accuracy matters most."
    )
    return [{"messages": [{"role": "user", "content": wording.format(**shape)}]} for shape in shapes(count)]


def write_table(folder: Path, rows: int) -> Path:
    """Ten columns of numbers, two of words, and a noisy label `y`."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 10)).round(4)).add_prefix("x")
    frame["plan"] = random.choice(["basic", "plus", "family"], rows)
    frame["region"] = random.choice([f"region {number}" for number in range(20)], rows)
    signal = frame["x0"] * frame["x1"] + frame["x2"] + (frame["plan"] == "plus") + random.normal(size=rows)
    path = folder / f"{rows}.csv"
    frame.assign(y=np.where(signal > 1, "yes", "no")).to_csv(path, index=False)
    return path
