"""How one column becomes a feature: an expression that both the reader and the pasted code run."""

from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from recommender.data.tables.source import run

Kind = Literal["number", "category", "date", "date and time", "time"]
AS_TEXT = ".astype(object).map(str, na_action='ignore')"


@dataclass(frozen=True)
class Rule:
    kind: Kind
    before: str = ""  # the expression is `before`, the column, `after`
    after: str = ""
    # Each is the rest of a sentence that starts with the column's name.
    remarks: tuple[str, ...] = field(default=(), compare=False)

    def expression(self, column: str) -> str:
        return f"{self.before}{column}{self.after}"

    def apply(self, column: pd.Series) -> pd.Series:
        return run([f"column = {self.expression('column')}"], column=column)["column"]

    def then(self, step: str) -> "Rule":
        return replace(self, after=self.after + step)

    def remarking(self, remark: str) -> "Rule":
        return replace(self, remarks=(*self.remarks, remark))
