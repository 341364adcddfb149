"""One of an entry's figures, in SQL."""

from typing import Any

from django.db.models import FloatField, Func, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast


class Figure(Cast):
    def __init__(self, key: str) -> None:
        super().__init__(KT(f"figures__{key}"), FloatField())
        self.key = key

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        # Django first asks each row for the value's type, which doubles the time of a long table.
        figures = self.get_source_expressions()[0].lhs
        return compiler.compile(Func(figures, Value(f"$.{self.key}"), function="JSON_EXTRACT"))
