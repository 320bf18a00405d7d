import pytest

from symptomrank.errors import InputError
from symptomrank.filters import Filter
from symptomrank.formats.dates import iso_date

MOMENT = "2020-09-13T12:26:40Z"


@pytest.mark.parametrize(
    "cell",
    [
        "1600000000",
        "1600000000.0",
        "1600000000123",
        "1600000000123456789",
        "2020-09-13 12:26:40",
        "2020-09-13T14:26:40.5+02:00",
        "2020-09-13 12:26:40 UTC",
        "Sun Sep 13 12:26:40 +0000 2020",
        "Sun, 13 Sep 2020 12:26:40 GMT",
        "9/13/2020 12:26:40 PM",
        "13.09.20 12:26:40",
        "44087.518518518",
        "20200913122640",
        "2020/09/13 2:26:40 PM GMT+2",
        "2020/09/13 5:56:40 PM GMT+5:30",
        "Sun Sep 13 2020 08:26:40 GMT-0400",
        "2020/09/13 8:26:40 AM EDT",
        "13SEP2020:12:26:40",
    ],
)
def test_a_moment_is_read_however_a_tool_wrote_it(cell):
    assert iso_date(cell) == MOMENT


@pytest.mark.parametrize(
    "cell", ["2020-09-13", "2020/9/13", "20200913", "44087", "13-Sep-20", "13sep2020", "September 13, 2020"]
)
def test_a_day_gets_no_time(cell):
    assert iso_date(cell) == MOMENT[:10]


@pytest.mark.parametrize(
    "cell",
    ["3", "2020", "2020-09", "May", "1.60E+12", "12:30", "2020-13-01", "13/13/2020", "2020-09-13 1:00 XYZ"],
)
def test_what_is_no_whole_date_is_not_filled_in(cell):
    with pytest.raises(ValueError):
        iso_date(cell)


def test_a_later_row_tells_the_day_from_the_month(noted):
    for last, first in [("13/02/2024", "2024-02-01"), ("02/13/2024", "2024-01-02")]:
        sentences, _ = noted("a.csv", f"date,text\n01/02/2024,a\n{last},b\n")
        assert [each.date for each in sentences] == [first, "2024-02-13"]


def test_a_date_that_can_be_read_both_ways_is_never_guessed(noted):
    table = "date,text\n01/02/2024,a\n03/03/2024,b\nsoon,c\n"
    sentences, notes = noted("a.csv", table)
    assert [each.date for each in sentences] == ["", "2024-03-03", ""]
    assert (notes.ambiguous_dates, notes.unread_dates) == (1, 1)
    assert noted("a.csv", table, date_order="dmy")[0][0].date == "2024-02-01"
    with pytest.raises(InputError, match=r"line 2: .*--date-order dmy"):
        noted("a.csv", table, filters=(Filter.of(since=2024),))
