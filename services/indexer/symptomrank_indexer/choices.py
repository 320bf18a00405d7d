"""How the user asked for a file to be read. The ledger keeps it, so that a later run adds to it."""

import ast
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

from symptomrank.errors import InputError
from symptomrank.filters import Filter
from symptomrank.formats.cleaning import tidy
from symptomrank.formats.reading import DateOrder, Options
from symptomrank.formats.tables import name_key
from symptomrank.records import Columns


@dataclass(frozen=True, slots=True)
class Choices:
    columns: tuple[tuple[str, str], ...] = ()
    keep: tuple[str, ...] = ()
    filters: tuple[Filter, ...] = ()
    """With none, every row is taken."""
    date_order: DateOrder | None = None

    @classmethod
    def of(
        cls, columns: Columns, keep: str | Sequence[str], filter: Filter, date_order: DateOrder | None
    ) -> "Choices":
        names = sorted(set(map(tidy, [keep] if isinstance(keep, str) else keep)))
        if not all(name and "=" not in name for name in names):
            raise InputError("--keep takes the name of a column, which may not hold an equals sign.")
        if date_order not in (None, *get_args(DateOrder)):
            raise InputError("The date order is dmy or mdy.")
        return cls(tuple(sorted((columns or {}).items())), tuple(names), (filter,) * bool(filter), date_order)

    def after(self, stored: str | None) -> "Choices":
        """Filters and kept columns add up, so no run drops what an earlier one took."""
        if not stored:
            return self
        earlier = Choices._loaded(stored)
        filters = earlier.filters + self.filters if earlier.filters and self.filters else ()
        keep = tuple(sorted({*self.keep, *earlier.keep}))
        columns = self.with_columns_of(stored).columns
        return Choices(columns, keep, tuple(dict.fromkeys(filters)), self.date_order or earlier.date_order)

    def with_columns_of(self, stored: str | None) -> "Choices":
        """A column keeps its role until another is named, or a run with no flags would undo `forget`."""
        taken = {name_key(name) for _, name in self.columns if name}
        earlier = Choices._loaded(stored or "").columns
        columns = {role: name for role, name in earlier if name_key(name) not in taken} | dict(self.columns)
        if (
            len({name.isdecimal() for name in columns.values() if name}) > 1
        ):  # Positions don't mix with names.
            return self
        return replace(self, columns=tuple(sorted(columns.items())))

    def is_within(self, stored: str | None) -> bool:
        """Whether a file was already read with this filter and these kept columns."""
        earlier = Choices._loaded(stored or "")
        return set(self.keep) <= set(earlier.keep) and set(self.filters) <= set(earlier.filters)

    @classmethod
    def _loaded(cls, stored: str) -> "Choices":
        """Format 1 stored only the columns, as a Python list."""
        fields = json.loads(stored) if stored.startswith("{") else {}
        if stored.startswith("[("):
            fields["columns"] = ast.literal_eval(stored)
        filters = tuple(Filter.of(**each) for each in fields.get("filters", ()))
        columns = tuple(dict(fields.get("columns", ())).items())
        return cls(columns, tuple(fields.get("keep", ())), filters, fields.get("date_order"))

    def stored(self) -> str:
        filters = [each.document() for each in self.filters]
        fields = {
            "columns": self.columns,
            "keep": self.keep,
            "filters": filters,
            "date_order": self.date_order,
        }
        return json.dumps({name: value for name, value in fields.items() if value})

    def options(self, common: Options) -> Options:
        return replace(common, keep=self.keep, filters=self.filters, date_order=self.date_order)
