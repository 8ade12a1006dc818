"""HTML pages. Whatever a user wrote is escaped, and a chart is a picture with a description."""

import base64
from functools import cache
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from .. import words
from .drawing import Spec, can_convert, png, spec_of, svg


def render(template: str, **values: Any) -> Markup:
    """Fill in one of the files in `templates`."""
    return Markup(environment().get_template(template).render(**values))


@cache
def environment() -> Environment:
    """Set up Jinja, with this module's functions as filters."""
    pages = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for shown in (table, picture, small_picture, words.figure, words.percent, words.count):
        pages.filters[shown.__name__] = shown
    return pages


def table(frame: pd.DataFrame) -> Markup:
    """Write a table whose cells are already text."""
    return render("table.html", columns=list(frame.columns), rows=frame.to_numpy().tolist())


def picture(chart: Any, on_a_phone: Any = None) -> Markup:
    """Draw a chart as SVG. A narrow screen shows the second chart in its place, if there is one."""
    spec = spec_of(chart)
    if not can_convert():
        return _in_words(spec)
    image = Markup('<img alt="{}" src="{}">').format(spec["description"], _address(spec))
    if on_a_phone is None:
        return image
    tag = Markup('<picture><source media="screen and (max-width: 44rem)" srcset="{}">{}</picture>')
    return tag.format(_address(spec_of(on_a_phone)), image)


def small_picture(chart: Any) -> Markup:
    """Draw a chart as PNG, which a notebook shows even when it is not trusted."""
    spec = spec_of(chart)
    if not can_convert():
        return _in_words(spec)
    image, width = png(spec)
    tag = Markup('<img alt="{}" width="{}" src="data:image/png;base64,{}">')
    return tag.format(spec["description"], width, image)


def _address(spec: Spec) -> str:
    # Inside an <img>, a screen reader gets the description, so each mark needs none of its own.
    spec = spec | {"config": spec["config"] | {"aria": False}}
    return f"data:image/svg+xml;base64,{base64.b64encode(svg(spec).encode()).decode()}"


def _in_words(spec: Spec) -> Markup:
    tag = Markup('<p class="quiet">[Not drawn, because ulimit -v is set too low. {}]</p>')
    return tag.format(spec["description"])
