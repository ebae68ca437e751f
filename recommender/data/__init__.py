"""Datasets: PMLB, generated sets and users' tables."""
