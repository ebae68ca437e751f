"""Where the product keeps things, and the environment variables that move them."""

import os
from pathlib import Path


def home() -> Path:
    """The folder of the user's calibration, results and models."""
    return Path(os.environ.get("RECOMMENDER_HOME") or "~/.recommender").expanduser()


def user_results() -> Path:
    return home() / "results"


def pmlb_cache() -> Path:
    return Path(os.environ.get("RECOMMENDER_PMLB_DIR") or home() / "pmlb").expanduser()
