import math

import numpy as np
import pytest
from lxml import html

from clinterm.report.charts import Series, bar_chart, heat_map, histogram, line_chart

HOSTILE = '</svg><img src=x onerror="alert(1)">'


def test_bars_are_in_proportion_on_either_side_of_zero():
    chart = html.fromstring(bar_chart("Gain", ["a", "b"], np.array([3.0, -1.0])))
    bars = [(bar.get("x"), bar.get("width")) for bar in chart.xpath("//rect[@class='ink']")]
    assert bars == [("25.0%", "75.0%"), ("0.0%", "25.0%")]


def test_a_log_axis_spaces_powers_evenly_and_skips_what_it_cannot_show():
    series = Series("F", [0, 10, 100, 1000, 50], [0.1, 0.2, 0.4, 0.6, math.nan], [0, 0, 0.1, 0, 0])
    chart = html.fromstring(line_chart("Curve", [series], "words", "F", log_x=True))
    assert chart.xpath("//svg[@x]/@x") == ["0.00%", "50.00%", "100.00%"]
    assert len(chart.xpath("//path[@class='error-bar']")) == 1
    assert "0.4 ± 0.1" in chart.text_content()


def test_a_heat_map_shades_by_value_and_leaves_gaps():
    chart = html.fromstring(heat_map("F", ["a"], ["x", "y", "z"], [[0.2, None, 0.8]]))
    assert chart.xpath("//td/@class") == ["shade shade-0", "shade", "shade shade-6"]


@pytest.mark.parametrize("size", [0, 1, 2])
def test_few_or_equal_values_draw_and_text_stays_text(size):
    names, zeros = [HOSTILE] * size, [0] * size
    for chart in (
        bar_chart(HOSTILE, names, zeros, note=HOSTILE),
        line_chart(HOSTILE, [Series(HOSTILE, zeros, zeros)], HOSTILE, HOSTILE),
        histogram(HOSTILE, [1], [None, 0], note=HOSTILE),
        heat_map(HOSTILE, names, names, [zeros] * size),
    ):
        parsed = html.fromstring(chart)
        assert not parsed.xpath("//img")
        assert HOSTILE in parsed.text_content()
