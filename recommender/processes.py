"""Starting one of the package's modules as a process of its own."""

import os
import sys


def module_command(module: str, *arguments: object) -> list[str]:
    """-P keeps the current folder, where a user may have a `random.py`, off the search path."""
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def search_path() -> dict[str, str]:
    """Lets the process import what we can, this package included, however our path was set."""
    return {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
