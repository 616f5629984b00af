from datetime import date, datetime

import pytest

from clinterm import UsageError
from clinterm.formats.dates import parse_dates


@pytest.mark.parametrize(
    "written",
    [
        *("2021-06-07", "2021/06/07", "20210607", "202106070930", "20210607093000+0100", "44354"),
        *("2021-06-07T23:30:00-05:00", "2021-06-07 09:30:00.000", "44354.4", "7 June 2021"),
        *("07-JUN-21", "Jun 7, 2021 9:30 AM", "07JUN2021:09:30:00", "7.6.2021", "07/06/21 09:30"),
        date(2021, 6, 7),
    ],
)
def test_the_ways_to_write_a_day(written):
    assert parse_dates([written], "dmy")[0].date() == date(2021, 6, 7)


def test_one_date_settles_the_order_of_all():
    assert parse_dates(["05/02/2020", "", "23/02/2020"])[:2] == [datetime(2020, 2, 5), None]
    assert parse_dates(["05/02/2020", "NULL", "02/23/2020"])[:2] == [datetime(2020, 5, 2), None]
    assert parse_dates(["02/02/68"]) == [datetime(1968, 2, 2)]


@pytest.mark.parametrize(
    ("cells", "order", "cause"),
    [
        (["05/02/2020", "2020-02-23"], None, "Give `date_order=`"),
        (["23/02/2020", "02/23/2020"], None, "some dates have the day first"),
        (["23/02/2020"], "mdy", "can only be dmy"),
        (["ward 5", "12"], None, "holds no dates"),
        ([], "ymd", "is dmy if"),
    ],
)
def test_no_order_is_guessed(cells, order, cause):
    with pytest.raises(UsageError, match=cause):
        parse_dates(cells, order)


def test_a_cell_that_is_no_date_is_counted_and_not_quoted(caplog):
    assert parse_dates(["2020-02-23", "ask Mrs Quill", "31/02/2020"])[1:] == [None, None]
    assert "undated: 2." in caplog.text
    assert "Quill" not in caplog.text
