"""Dates as exports have them, to ISO 8601 in UTC. A time with no zone is taken as UTC."""

import re
import warnings
from datetime import UTC, datetime, timedelta
from typing import cast

from symptomrank.formats.reading import DateOrder

_NUMBER = re.compile(r"([0-9]{1,19})(?:\.[0-9]*)?")
_DAY_AND_MONTH = re.compile(r"([0-9]{1,2})([/.-])([0-9]{1,2})\2(?:[0-9]{4}|[0-9]{2})(?![0-9])")
_YEAR_FIRST_OR_MONTH_NAME = re.compile(
    r"[0-9]{4}[/.-]|.*(?<![a-z])(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)", re.I
)
_EPOCH, _EXCEL_EPOCH = datetime(1970, 1, 1), datetime(1899, 12, 30)
_TWITTER = "%a %b %d %H:%M:%S %z %Y"
_LONGEST = 64
# dateutil reads "GMT+1" as POSIX does, which is an hour behind.
_BEFORE_OFFSET = re.compile(r"\b(?:GMT|UTC) ?(?=[+-][0-9])")
_BEFORE_SAS_TIME = re.compile(r"(?<=[A-Za-z]{3}[0-9]{4}):")
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}


class AmbiguousDateError(ValueError):
    """Either of its first two numbers could be the month."""


def order_shown(cell: str) -> DateOrder | None:
    """The only order in which the cell can be read, if there is one."""
    if found := _DAY_AND_MONTH.match(cell):
        first, second = int(found[1]), int(found[3])
        if first <= 12 < second <= 31:
            return "mdy"
        if second <= 12 < first <= 31:
            return "dmy"
    return None


def is_ambiguous(cell: str) -> bool:
    found = _DAY_AND_MONTH.match(cell)
    return found is not None and int(found[1]) != int(found[3]) and max(int(found[1]), int(found[3])) <= 12


def iso_date(cell: str, order: DateOrder | None = None) -> str:
    """Raises a ValueError for what is no whole date. Midnight, with no zone, is a day and no time."""
    try:
        moment = _moment(cell, order)
        has_time = moment.tzinfo or moment.time() != _EPOCH.time()
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
    except (ArithmeticError, Warning):
        raise ValueError("not a date") from None
    return moment.isoformat(timespec="seconds") + "Z" if has_time else moment.date().isoformat()


def _moment(cell: str, order: DateOrder | None) -> datetime:
    if len(cell) > _LONGEST:
        raise ValueError("not a date")
    if number := _NUMBER.fullmatch(cell):
        return _counted(number[1], cell)
    if _DAY_AND_MONTH.match(cell):
        if not order and is_ambiguous(cell):
            raise AmbiguousDateError
        if order and order_shown(cell) not in (None, order):
            raise ValueError("not in the order of the other dates")
        return _spelled(cell, dayfirst=(order or order_shown(cell)) == "dmy")
    try:
        return datetime.strptime(cell, _TWITTER) if cell[:1].isalpha() else datetime.fromisoformat(cell)
    except ValueError:
        if not _YEAR_FIRST_OR_MONTH_NAME.match(cell):
            raise
    return _spelled(cell, dayfirst=False)


def _counted(whole: str, cell: str) -> datetime:
    """The number of digits tells the unit, for any date from 1973 on."""
    digits = len(whole)
    if digits == 5 and 25569 <= int(whole) < 73051:  # Excel's days, from 1970 to 2099.
        return _EXCEL_EPOCH + timedelta(seconds=round(float(cell) * 86400))
    if digits in (8, 14) or (digits == 12 and whole.startswith(("19", "20"))):
        return datetime.fromisoformat(f"{whole[:8]}T{whole[8:] or '00'}")
    if digits in (9, 10, 12, 13, 15, 16, 18, 19):  # Seconds, and each thousandth part down to nanoseconds.
        seconds = int(whole[: 10 if digits % 3 else 9])
        if seconds < 2**32:
            return (_EPOCH + timedelta(seconds=seconds)).replace(tzinfo=UTC)
    raise ValueError("not a date")


def _spelled(cell: str, dayfirst: bool) -> datetime:
    from dateutil import parser

    cell = _BEFORE_SAS_TIME.sub(" ", _BEFORE_OFFSET.sub("", cell))
    zones = {name: hours * 3600 for name, hours in _ZONE_HOURS.items()}
    # dateutil fills in what is missing, and only warns of a zone that it doesn't know.
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        one, other = (
            parser.parse(cell, default=default, dayfirst=dayfirst, tzinfos=zones)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    if one != other:
        raise ValueError("not a whole date")
    return cast(datetime, one)
