"""Which rows `index` takes, and which sentences a ranking chooses from."""

import calendar
import datetime
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TypeAlias

from symptomrank.errors import InputError
from symptomrank.records import Sentence

Where: TypeAlias = "Mapping[str, object] | Iterable[str] | Filter | None"
"""A value, or a list of them, for each field; or `FIELD=VALUE` strings."""
Day = str | int | datetime.date | None
"""A year, a month or a day: `2021`, `"2021-01"`, `"2021-01-31"`."""

NO_WRITERS = "symptomrank ranks sentences, and makes no list or count for a person."

_PERIOD = re.compile(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?")
_LISTED = 20
_LISTED_WORDS = 5


@dataclass(frozen=True, slots=True)
class Filter:
    """Build it with `of`, so that equal filters compare equal. The empty one is false, and passes all."""

    where: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Every field must have one of its values."""
    since: str = ""
    """The first day, as `2021-01-01`, in UTC."""
    until: str = ""
    """The last day."""

    @classmethod
    def of(cls, where: Where = None, since: Day = None, until: Day = None) -> "Filter":
        if isinstance(where, Filter):
            return cls.of(dict(where.where), since or where.since, until or where.until)
        values = defaultdict(set)
        for field, value in _pairs(where):
            if not field or not value:
                raise InputError("A filter needs a field and a value, as in --where group=insomnia.")
            if field.casefold() == "writer":
                raise InputError(f"A filter can't name the writer: {NO_WRITERS}")
            if field.casefold() == "date":
                raise InputError("Choose dates with --since and --until, not with --where.")
            values[field].add(value)
        first, last = _period(since, "since")[0], _period(until, "until")[1]
        if first and last and first > last:
            raise InputError(f"No day is both since {first} and until {last}. Swap the two.")
        return cls(tuple((field, tuple(sorted(values[field]))) for field in sorted(values)), first, last)

    def __bool__(self) -> bool:
        return bool(self.where or self.since or self.until)

    def __str__(self) -> str:
        parts = [f"{field}={' or '.join(values)}" for field, values in self.where]
        parts += [f"{name} {day}" for name, day in (("since", self.since), ("until", self.until)) if day]
        return ", ".join(parts)

    def document(self) -> dict[str, object]:
        """As JSON can hold it, and as `of` takes it back."""
        where = {field: list(values) for field, values in self.where}
        return {"where": where, "since": self.since or None, "until": self.until or None}

    @property
    def query(self) -> dict[str, object]:
        """As the parameters of an address."""
        where = [f"{field}={value}" for field, values in self.where for value in values]
        return self.document() | {"where": where}

    def covers(self, other: "Filter") -> bool:
        """Whether it passes all that the other does."""
        values = dict(other.where)
        return (
            all(field in values and set(values[field]) <= set(own) for field, own in self.where)
            and self.since <= other.since
            and (not self.until or "" < other.until <= self.until)
        )

    def admits(self, sentence: Sentence) -> bool:
        return self.admits_date(sentence.date) and self.admits_values(fields_of(sentence).get)

    def admits_values(self, value_of: Callable[[str], str | None]) -> bool:
        return all(value_of(field) in values for field, values in self.where)

    def admits_date(self, date: str) -> bool:
        """What has no date is in no period."""
        if not (self.since or self.until):
            return True
        return bool(date) and self.since <= date[:10] <= (self.until or "9999-12-31")


EVERYTHING = Filter()


def fields_of(sentence: Sentence) -> dict[str, str]:
    """What `--where` can ask of a sentence."""
    return dict(sentence.kept) | ({"group": sentence.group} if sentence.group else {})


def plain_value(text: str) -> str:
    """As a field's value is stored. pandas writes 12 as 12.0 in a column with a gap, and truth has three spellings."""
    return text.lower() if text in ("True", "False", "TRUE", "FALSE") else whole_number(text)


def whole_number(text: str) -> str:
    return text[:-2] if text.endswith(".0") and text[:-2].removeprefix("-").isdecimal() else text


def listed(names: Collection[str], near: str) -> str:
    """What there is, for a message about a name that there is not. The likeliest come first."""
    short = [name for name in names if name.count(" ") < _LISTED_WORDS]  # Prose must not reach a log.
    folded = {name.casefold(): name for name in short}
    close = [folded[name] for name in get_close_matches(near.casefold()[:100], folded)]
    shown = list(dict.fromkeys([*close, *sorted(short)[:_LISTED]]))[:_LISTED]
    more = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
    return (
        ", ".join(name[:80] for name in shown) + more
        if shown
        else "none that can be shown"
        if names
        else "none"
    )


def _pairs(where: Mapping[str, object] | Iterable[str] | None) -> Iterable[tuple[str, str]]:
    if isinstance(where, Mapping):
        for field, given in where.items():
            values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
            for value in values or [None]:
                yield _plain(field), _plain(value)
    else:
        for pair in [where] if isinstance(where, str) else where or ():
            field, _, value = pair.partition("=")
            yield _plain(field), _plain(value)


def _plain(value: object) -> str:
    text = "" if value is None else str(value)
    return plain_value(" ".join(text.encode(errors="replace").decode().split()))


def _period(given: Day, name: str) -> tuple[str, str]:
    """Its first and last day."""
    if given is None or given == "":
        return "", ""
    if isinstance(given, datetime.datetime):
        given = (given.astimezone(datetime.UTC) if given.tzinfo else given).date()
    if found := _PERIOD.fullmatch(str(given).strip()):
        year, month, day = found.groups()
        try:
            first = datetime.date(int(year), int(month or 1), int(day or 1))
        except ValueError:
            pass
        else:
            end = int(month or 12)
            last = first if day else first.replace(month=end, day=calendar.monthrange(first.year, end)[1])
            return first.isoformat(), last.isoformat()
    raise InputError(f"`{name}` needs a year, a month or a day, such as 2021, 2021-01 or 2021-01-31.")
