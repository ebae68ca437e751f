"""Stored measurements: the journal, pytest-benchmark JSON and the comparison of runs."""
