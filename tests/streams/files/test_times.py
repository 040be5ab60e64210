from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from streams.files.cells import to_datetimes
from streams.files.times import to_times
from tests.streams.files.samples import read, refusals, times

FORMATS = {
    "%Y-%m-%dT%H:%M:%S": None,
    "%Y-%m-%d %H:%M": None,
    "%Y/%m/%d %H:%M:%S": None,
    "%Y%m%d%H%M": None,
    "%Y%m%dT%H%M%S": None,
    "%d.%m.%Y %H.%M": None,
    "%d-%b-%y %I:%M %p": None,
    "%A, %B %d, %Y at %I:%M%p": None,
    "%a %d %b %Y %Hh%M": None,
    "%m/%d/%Y %I:%M:%S %p": "mdy",
    "%d/%m/%y, %H:%M": "dmy",
    "%y-%m-%d %H:%M": "ymd",
    "%y/%m/%d %H:%M": "ymd",
}
MINUTES = st.datetimes(datetime(1990, 1, 1), datetime(2040, 1, 1)).map(
    lambda t: t.replace(second=0, microsecond=0)
)


@given(st.lists(MINUTES, min_size=1, max_size=5), st.sampled_from(list(FORMATS)))
def test_times_come_back_from_strftime(moments, form):
    assert to_datetimes(to_times(pl.Series([m.strftime(form) for m in moments]), FORMATS[form])) == moments


@pytest.mark.parametrize(
    "text",
    [
        "2016-03-01 22:15:00+00",
        "2016-03-01T17:15-0500",
        "2016-03-02 03:45:00 +05:30",
        "2016/03/01 22:15:00 UTC",
        "1456870500",
        "1456870500000",
    ],
)
def test_offsets_and_unix_times(text):
    assert to_datetimes(to_times(pl.Series([text]))) == [datetime(2016, 3, 1, 22, 15, tzinfo=UTC)]


def placed(header, *rows):
    return f"{header},lon,lat\n" + "".join(f"{row},-75.1,39.9\n" for row in rows)


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        (
            "Date Rptd,DATE OCC,TIME OCC",
            "03/20/2020,03/01/2020 12:00:00 AM,5",
            "03/20/2020,03/14/2020 12:00:00 AM,2130",
        ),
        ("CMPLNT_FR_DT,CMPLNT_FR_TM", "03/01/2020,00:05:00", "03/14/2020,21:30:00"),
        ("date,time", "2020-03-01,12:05 AM", "2020-03-14,9:30 pm"),
        ("date,time", "2020-03-01,5.0", "2020-03-14,2130.0"),
        ("date,time", "43891,0.003472222", "43904,0.895833333"),
        ("YEAR,MONTH,DAY,HOUR,MINUTE", "2020,3,1,0,5", "2020,3,14,21,30"),
        (
            "REPORT_DATE,OCC_YEAR,OCC_MONTH,OCC_DAY,OCC_HOUR,OCC_MINUTE",
            "2020-04-01,2020,March,1,0,5",
            "2020-04-01,2020,March,14,21,30",
        ),
        ("OCC_DATE,OCC_TIME", "2020-03-01T05:00:00Z,0005", "2020-03-14T04:00:00Z,2130"),
        ("occurred", "2020-03-01 00:05", "3/14/2020 21:30"),
        ("report_date,occur_date", "2020-05-01 10:00,2020-03-01 00:05", "2020-05-01 10:00,2020-03-14 21:30"),
        ("date,hour", "2020-03-01 00:05,7", "2020-03-14 21:30,7"),
    ],
)
def test_the_ways_portals_give_a_time(tmp_path, header, first, second):
    reading = read(tmp_path, placed(header, first, second), timezone="America/New_York")
    assert times(reading) == ["2020-03-01T00:05:00-05:00", "2020-03-14T21:30:00-04:00"]


def test_a_dates_own_offset_holds_for_its_time_of_day(tmp_path):
    assert times(read(tmp_path, placed("date,time", "2020-03-01T00:00:00+09:00,21:30"))) == [
        "2020-03-01T21:30:00+09:00"
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (placed("date", "01/02/2024", "03/04/2024"), "01/02/2024 .* is ambiguous.*--date-order"),
        (placed("date", "13/02/2024", "02/14/2024"), "disagree on whether the day or the month"),
        (placed("Month", "2024-01", "2024-02"), "only a month"),
        (placed("date", "Jan 2024"), "only a month"),
        (placed("year,month", "2024,1"), "only a year and a month"),
        (placed("note", "x"), "no column for `time`"),
    ],
)
def test_doubtful_dates_are_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


def test_the_order_is_settled_by_the_option_or_by_any_date_in_the_file(tmp_path):
    assert times(read(tmp_path, placed("date", "01/02/2024"), date_order="dmy"))[0].startswith("2024-02-01")
    assert times(read(tmp_path, placed("date,reported", "01/02/2024,01/20/2024")))[0].startswith("2024-01-02")


@pytest.mark.parametrize(
    ("day", "born", "expected"),
    [
        ("03/15/2024", "06/07/1990", "1990-06-07"),
        ("15/03/2024", "06/07/1990", "1990-07-06"),
        ("2024-03-15", "6/17/1990", "1990-06-17"),
        ("2024-03-15", "7 Jun 1990", "1990-06-07"),
        ("2024-03-15", "33031", "1990-06-07"),
        ("2024-03-15", "1990", 1990),
        ("2024-03-15", "not given", "not given"),
    ],
)
def test_a_date_of_birth_is_read_like_the_files_other_dates(tmp_path, day, born, expected):
    reading = read(tmp_path, f"date,person,type,DOB\n{day},p1,enrolled,{born}\n{day},p1,check_in,\n")
    assert [e.attributes for e in reading.supervision if e.attributes] == [{"DOB": expected}]


@pytest.mark.parametrize(("born", "cause"), [("06/07/1990", "ambiguous"), ("6/17/65", "no century")])
def test_a_doubtful_date_of_birth_is_refused(tmp_path, born, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, f"date,person,type,birth_date\n2024-03-15,p1,enrolled,{born}\n")


def test_a_stray_date_costs_one_row(tmp_path):
    reading = read(
        tmp_path, placed("date", "1025-03-01", "2024-03-01", "2205-03-01", "2024-02-30 10:00:00", "soon")
    )
    assert times(reading) == ["2024-03-01T00:00:00+00:00"]
    assert refusals(reading) == [(f"a.csv:{line}", "bad_time") for line in (2, 4, 5, 6)]


def test_date_filters_are_inclusive_and_local(tmp_path):
    rows = placed("time", "2024-03-01T04:59Z", "2024-03-01T05:00Z", "2024-03-02T04:59Z", "2024-03-02T05:00Z")
    day = dict.fromkeys(["first_day", "last_day"], datetime(2024, 3, 1).date())
    local = read(tmp_path, rows, timezone="America/New_York", **day)
    assert times(local) == ["2024-03-01T00:00:00-05:00", "2024-03-01T23:59:00-05:00"]
    assert times(read(tmp_path, rows, **day)) == ["2024-03-01T04:59:00+00:00", "2024-03-01T05:00:00+00:00"]
