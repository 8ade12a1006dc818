"""HTML pages. Whatever a user wrote is escaped, and a chart is a picture with a description."""

import base64
from collections import defaultdict
from functools import cache
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from .. import words
from .drawing import Spec, can_convert, png, spec_of, svg
from .specs.diagram import describe


def table(frame: pd.DataFrame) -> Markup:
    return render("table.html", columns=list(frame.columns), rows=frame.to_numpy().tolist())


def picture(chart: Any, on_a_phone: Any = None) -> Markup:
    """A chart or its spec as SVG, with another in its place on a narrow screen if one is given."""
    spec = spec_of(chart)
    if not can_convert():
        return _in_words(spec)
    image = Markup('<img alt="{}" src="{}">').format(spec["description"], _address(spec))
    if on_a_phone is None:
        return image
    tag = Markup('<picture><source media="screen and (max-width: 44rem)" srcset="{}">{}</picture>')
    return tag.format(_address(spec_of(on_a_phone)), image)


def pieces(spec: Spec) -> Markup:
    """A row or grid of charts as a picture for each, so that a phone or a page can part them."""
    shared = {
        key: spec[key] for key in ("config", "datasets", "data", "description") if key in spec
    }
    if "hconcat" in spec:
        return Markup("").join(picture(shared | piece) for piece in spec["hconcat"])
    strata = defaultdict(list)
    for row in spec["datasets"]["bins"]:
        strata[row["stratum"]].append(row)
    heading = Markup('<p class="quiet"><b>{}.</b> {}</p>')
    parts = [heading.format(spec["title"]["text"], " ".join(spec["title"]["subtitle"]))]
    for name, rows in strata.items():
        own = {"datasets": {"bins": rows}, "description": describe(rows)}
        figure = Markup("<figure><figcaption>{}</figcaption>{}</figure>")
        parts.append(figure.format(name, picture(shared | spec["spec"] | own)))
    return Markup("").join(parts)


def small_picture(chart: Any) -> Markup:
    """A PNG, which a notebook shows even when it is not trusted."""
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


@cache
def environment() -> Environment:
    pages = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for shown in (table, picture, pieces, small_picture, words.figure, words.percent, words.count):
        pages.filters[shown.__name__] = shown
    return pages


def render(template: str, **values: Any) -> Markup:
    return Markup(environment().get_template(template).render(**values))
