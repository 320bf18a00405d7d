"""What a reader is told beside a file's text, and what it has to tell beside the sentences."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from symptomrank.errors import InputError
from symptomrank.filters import Filter
from symptomrank.language.splitting import Fits

DateOrder = Literal["dmy", "mdy"]

_LISTED_FAULTS = 20
_LISTED_VALUES = 2000
_LISTED_COLUMNS = 300
_HOPELESS_LINES = 100


@dataclass(frozen=True, slots=True)
class Options:
    keep: tuple[str, ...] = ()
    """Further columns to store."""
    filters: tuple[Filter, ...] = ()
    """A row is taken if any of them admits it, or if there is none."""
    date_order: DateOrder | None = None
    language: str = "en"
    fits: Fits | None = None
    barred: Set[str] = frozenset()
    """Forgotten writers. A row keeps such a name even if it is a placeholder, and so stays barred."""
    writer_columns: tuple[str, ...] = ()
    """Names that held the writer in other files. One stands in where no column has a usual name for it."""
    whole_lines: bool = False
    """Leave out a last record that has no line end."""
    size: int | None = None
    """Read only this many bytes of a text file that is not compressed."""
    first_rows: bool = False
    """Only note a table's layout, from as few rows as show every column that was asked for."""


class Reading(NamedTuple):
    """How the columns of some files were understood."""

    roles: tuple[tuple[str, str], ...]
    """Each role, with its column."""
    kept: tuple[str, ...]
    advice: tuple[str, ...]


@dataclass(slots=True)
class Sighting:
    first_file: str
    unused: dict[str, None] = field(default_factory=dict)

    def add_unused(self, names: list[str]) -> None:
        if len(self.unused) < _LISTED_COLUMNS:
            self.unused.update(dict.fromkeys(names[:_LISTED_COLUMNS]))


@dataclass(slots=True)
class Notes:
    """Filled in while files are read. Its size is bounded, and it holds none of their sentences."""

    layouts: dict[Reading, Sighting] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    """By cause, each a noun in the singular, and perhaps a clause from "that" on."""
    broken_lines: int = 0
    faults: list[str] = field(default_factory=list)
    """The messages of the first broken lines."""
    unnamed_rows: int = 0
    """Those whose writer's cell is empty, or a placeholder."""
    unread_dates: int = 0
    ambiguous_dates: int = 0
    too_long: int = 0
    """Ready-cut sentences whose end the encoder does not read."""
    open_end: bool = False
    """The last record has no line end, whether or not it was taken."""
    values: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each field of a filter: the values asked for that some row has, and the first of the others."""

    def add(self, other: "Notes") -> None:
        for reading, sighting in other.layouts.items():
            self.layouts.setdefault(reading, Sighting(sighting.first_file)).add_unused(list(sighting.unused))
        self.left_out += other.left_out
        self.broken_lines += other.broken_lines
        self.faults = (self.faults + other.faults)[:_LISTED_FAULTS]
        self.unnamed_rows += other.unnamed_rows
        self.unread_dates += other.unread_dates
        self.ambiguous_dates += other.ambiguous_dates
        self.too_long += other.too_long
        for name, values in other.values.items():
            self.values[name] |= values


class Origin:
    """One file, or one member of an archive, while it is read."""

    def __init__(
        self, name: str, writer: str, columns: Mapping[str, str], options: Options, notes: Notes
    ) -> None:
        self.name, self.options, self.notes = name, options, notes
        self.writer = writer
        """For writings that name none: the file's name, less its suffixes."""
        self.columns = columns
        """The columns that the user named, by role."""
        self.asked: defaultdict[str, set[str]] = defaultdict(set)
        """The values that the filters ask of each field."""
        for name, values in (pair for each in options.filters for pair in each.where):
            self.asked[name].update(values)
        self.asks_date = any(each.since or each.until for each in options.filters)
        self.is_sound = False
        """Whether any record so far was not broken."""
        self._faults: list[InputError] = []
        self._marks: defaultdict[int, bytearray] = defaultdict(bytearray)
        self._repeats: Counter[int] = Counter()

    def broken(self, line: int, cause: str) -> None:
        """It costs that line alone, unless the file seems to have no other kind."""
        error = InputError.at(self.name, line, cause)
        self.notes.broken_lines += 1
        if len(self.notes.faults) < _LISTED_FAULTS:
            self.notes.faults.append(str(error))
        if not self.is_sound:
            self._faults.append(error)
            if len(self._faults) == _HOPELESS_LINES:
                self.refuse_if_all_broken()

    def refuse_if_all_broken(self) -> None:
        if self._faults and not self.is_sound:
            self.notes.broken_lines -= len(self._faults)
            self.notes.faults = [each for each in self.notes.faults if each not in map(str, self._faults)]
            raise self._faults[0]

    def saw(self, name: str, value: str) -> None:
        seen = self.notes.values[name]
        if value and (len(seen) < _LISTED_VALUES or value in self.asked[name]):
            seen.add(value)

    def is_new(self, mark: int) -> bool:
        """Remembers a 63-bit hash in 8 bytes, where a set would take 70."""
        bucket, packed = self._marks[mark & 0xFFFF], mark.to_bytes(8)
        if packed in bucket:
            return False
        bucket += packed
        return True

    def count_repeat(self, mark: int) -> int:
        self._repeats[mark] += 1
        return self._repeats[mark]

    def refuse_filters(self, dates_too: bool = True) -> None:
        """For a format that has nothing to filter by."""
        if self.asked or (dates_too and self.asks_date):
            lacking = f"field named {min(self.asked)}" if self.asked else "dates"
            raise InputError(f"{self.name} has no {lacking} to filter by. Index it without the filter.")
