"""The pages' charts. They hold numbers and our own labels, and take their colours from the theme."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import streamlit as st

Series = Mapping[str, Mapping[Any, float]]  # by name, the values by their place on the x axis

_HEIGHT = 240
# Streamlit's spacing would leave a chart of this height no room for its data.
_FRAME = {
    "background": "transparent",
    "padding": {"top": 2, "right": 8, "bottom": 0, "left": 0},
    "config": {
        "title": {"offset": 8},
        "legend": {"offset": 6, "padding": 0},
        "axis": {"titlePadding": 2, "labelPadding": 6},
    },
}


def bars(title: str, series: Series, x_title: str) -> None:
    x = {"field": "x", "type": "nominal", "sort": None, "title": x_title, "axis": {"labelAngle": 0}}
    encoding = _encoding(series, x) | {"xOffset": {"field": "series", "sort": None}}
    _draw(title, series, {"mark": {"type": "bar", "cornerRadiusEnd": 2}, "encoding": encoding})


def by_day(title: str, series: Series) -> None:
    """Draws a line over the days. Those with no work take no room."""
    axis = {"labelAngle": 0, "labelOverlap": True, "labelSeparation": 8}
    x = {"field": "x", "type": "ordinal", "sort": None, "title": "Day (UTC)", "axis": axis}
    _draw(title, series, {"mark": {"type": "line", "point": True}, "encoding": _encoding(series, x)})


def curves(title: str, series: Series, steps: int) -> None:
    x = {"field": "x", "type": "quantitative", "title": "Step", "axis": {"tickCount": min(steps, 10)}}
    encoding = _encoding(series, x | {"scale": {"domain": [0, steps], "nice": False}})
    encoding["y"] |= {"scale": {"zero": False}}
    few = max(map(len, series.values())) <= 30
    _draw(title, series, {"mark": {"type": "line", "point": few}, "encoding": encoding})


def _encoding(series: Series, x: dict[str, Any]) -> dict[str, Any]:
    legend = {"orient": "top", "title": None} if len(series) > 1 else None
    return {
        "x": x,
        "y": {"field": "value", "type": "quantitative", "title": None, "axis": {"format": ",.2~f"}},
        "color": {"field": "series", "scale": {"domain": [*series]}, "legend": legend},
        "tooltip": [
            {"field": "x", "title": x["title"]},
            {"field": "value", "title": "Value", "format": ",.2~f"},
        ],
    }


def _draw(title: str, series: Series, spec: dict[str, Any]) -> None:
    values = [
        {"series": name, "x": x, "value": y} for name, points in series.items() for x, y in points.items()
    ]
    st.vega_lite_chart(
        spec={**deepcopy(_FRAME), **spec, "title": title, "data": {"values": values}},
        height=_HEIGHT,
        alt=title,
    )
