import datetime

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import InputError
from reportgen.inputs.arrow import from_texts
from reportgen.inputs.table import Column, numbered_from_one
from reportgen.inputs.values.dates import read_dates
from reportgen.settings import Settings

DAYS = [datetime.datetime(2026, 1, 31), datetime.datetime(2026, 3, 4)]
TIMES = [datetime.datetime(2026, 1, 31, 0, 5, 9), datetime.datetime(2026, 3, 4, 12, 30, 1)]


def parse(cells, **settings):
    column = Column("day", from_texts(cells), numbered_from_one("t"))
    return read_dates(column, Settings.read(settings))[0].tolist()


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d.%m.%y", "%d %b %Y",
     "%d-%b-%y", "%B %d, %Y", "%A, %d %B %Y", "%d%b%Y", "%Y年%m月%d日"],
)  # fmt: skip
def test_days(form):
    assert parse([day.strftime(form) for day in DAYS] + ["", "n/a"]) == [*DAYS, None, None]


@pytest.mark.parametrize(
    "form", ["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d%b%Y:%H:%M:%S", "%F %T.%f0"]
)
def test_times(form):
    assert parse([time.strftime(form) for time in TIMES]) == TIMES


def test_numbers():
    assert parse(["46053", "46085.5"]) == [DAYS[0], DAYS[1].replace(hour=12)]
    assert parse(["1769817600"]) == parse(["1769817600000"]) == DAYS[:1]
    assert parse(["202601"]) == parse(["2026-01"]) == parse(["Jan 2026"]) == [datetime.datetime(2026, 1, 1)]


def test_month_names_follow_the_locale():
    assert parse(["4. März 2026"], locale="de_DE") == DAYS[1:]


@pytest.mark.parametrize("extra", [[], ["2026-07-01 08:00"]])
def test_offsets_convert_and_plain_times_stay(extra):
    cells = ["2026-01-01T02:00:00Z", "2026-07-01T05:30:00.25+02:00", *extra]
    expected = ["2025-12-31T21:00", "2026-06-30T23:30:00.25", *extra]
    assert parse(cells, timezone="America/New_York") == np.array(expected, "datetime64[us]").tolist()


def test_a_frame_with_a_zone_converts(load):
    frame = pd.DataFrame({"score": [0.5], "at": pd.to_datetime(["2026-01-01T02:00+01:00"])})
    assert load(frame, mode="unused", date="at", timezone="Asia/Tokyo").date[0] == np.datetime64(
        "2026-01-01T10"
    )


def test_the_setting_settles_an_unclear_order():
    assert parse(["04/03/2026"], date_order="dmy") == parse(["03/04/2026"], date_order="mdy") == DAYS[1:]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/01/2026", "03/04/2026"], "'03/04/2026' in row 2 .* 'date_order' .* dmy or mdy"),
        (["26-01-31"], "dmy or ymd"),
        (["31/01/2026", "01/31/2026"], "other way round"),
        (["2026-01-01", "2026-02-30"], "'2026-02-30' in row 2 of t, which is not a date"),
        (["2026-01-01", "soon"], "not a date"),
        (["46053", "soon"], "'soon'"),
        (["2026-01-01 25:00"], "not a date"),
        (["2026"], "not a date"),
        (["Jan-26"], "not a date"),
        (["46053", "0"], "'0' in row 2"),
    ],
)
def test_refusals(cells, cause):
    with pytest.raises(InputError, match=cause):
        parse(cells)
