"""Outcomes over time, as inline SVG. pygal lays it out, and the stylesheet colours it."""

import math
from collections.abc import Sequence
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup
from pygal.graph.stackedbar import StackedBar
from pygal.style import Style

from nitless.outcomes.score import Outcome
from nitless_webhook.records.views import Statistics

# From the bottom of a bar to its top. `charts.css` colours them by position.
SERIES = (
    *(Outcome.APPLIED, Outcome.FIXED, Outcome.EDITED, Outcome.IGNORED, Outcome.REJECTED),
    *(Outcome.OPEN, Outcome.REMOVED, Outcome.ABANDONED),
)
_LABELS = {"day": "{0.day} {0:%b}", "week": "{0.day} {0:%b}", "month": "{:%b %Y}", "year": "{:%Y}"}
_MOST_LABELS = 4
# Fewer bars than this are given empty neighbours, or each would be as wide as the chart.
_FEWEST_SLOTS = 7
# The stylesheet's largest, for which pygal must leave room.
_FONT_SIZE = 19
_UNWANTED = {"defs", "desc", "title"}


def outcomes_chart(figures: Statistics) -> Markup:
    counts = [[bucket.outcomes.get(name, 0) for bucket in figures.over_time] for name in SERIES]
    labels = tuple(_LABELS[figures.bucket].format(bucket.start) for bucket in figures.over_time)
    return _stacked_bars(labels, tuple(map(tuple, counts)))


@lru_cache(maxsize=64)
def _stacked_bars(labels: Sequence[str], series: Sequence[Sequence[int]]) -> Markup:
    padding = max(0, _FEWEST_SLOTS - len(labels))
    every = math.ceil((len(labels) + padding) / _MOST_LABELS)
    named = range(len(labels) - 1, -1, -every)
    ticks = _ticks(max(map(sum, zip(*series, strict=True))))
    chart = StackedBar(
        width=540,
        height=270,
        margin=4,
        margin_right=28,
        margin_top=12,
        css=(),
        js=(),
        style=Style(label_font_size=_FONT_SIZE, major_label_font_size=_FONT_SIZE),
        show_legend=False,
        truncate_label=-1,
        range=(0, ticks[-1]),
        y_labels=[{"value": tick, "label": f"{tick:,}"} for tick in ticks],
        x_labels=[label * (n in named) for n, label in enumerate(labels)] + [""] * padding,
    )
    for counts in series:
        chart.add("", [*counts] + [0] * padding)
    drawing = chart.render_tree()
    _strip(drawing)
    drawing.attrib = {"viewBox": drawing.attrib["viewBox"], "aria-hidden": "true"}
    return Markup(tostring(drawing, encoding="unicode"))


def _ticks(most: int) -> range:
    """Round, whole, and at most six."""
    steps = (size * 10**power for power in range(len(str(most))) for size in (1, 2, 5))
    step = next(each for each in steps if most <= 5 * each)
    return range(0, max(most, 1) + step, step)


def _strip(node: Element) -> None:
    """Of what the content security policy would refuse, and of what draws nothing."""
    for child in list(node):
        classes = child.get("class", "")
        is_empty = classes == "bar" and not float(child[0].get("height", 0))
        is_comment = not isinstance(child.tag, str)
        if is_empty or is_comment or child.tag in _UNWANTED or "overlay" in classes:
            node.remove(child)
        else:
            _strip(child)
