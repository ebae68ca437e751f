"""Users' tables: a file, a DataFrame or arrays in; a dataset and the code that loads it out."""

from recommender.data.tables.table import Table, read_table

__all__ = ["Table", "read_table"]
