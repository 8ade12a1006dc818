"""HTML pages. Whatever a user wrote is escaped, and a chart is a picture with a description."""

import base64
from functools import cache
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from .. import words


def table(frame: pd.DataFrame) -> Markup:
    return render("table.html", columns=list(frame.columns), rows=frame.to_numpy().tolist())


def picture(chart: Any) -> Markup:
    from .drawing import spec_of, svg

    spec = spec_of(chart)
    image = base64.b64encode(svg(spec).encode()).decode()
    return Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">').format(
        spec["description"], image
    )


def small_picture(chart: Any) -> Markup:
    """A PNG, which a notebook shows even when it is not trusted."""
    from .drawing import png, spec_of

    spec = spec_of(chart)
    image, width = png(spec)
    tag = Markup('<img alt="{}" width="{}" src="data:image/png;base64,{}">')
    return tag.format(spec["description"], width, image)


@cache
def environment() -> Environment:
    pages = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"table": table, "picture": picture, "small_picture": small_picture}
    pages.filters |= {"figure": words.figure, "percent": words.percent, "count": words.count}
    return pages


def render(template: str, **values: Any) -> Markup:
    return Markup(environment().get_template(template).render(**values))
