"""Scoring the predictors on data that they never saw."""
