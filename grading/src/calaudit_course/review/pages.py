"""The pages for markers, instructors and feedback. They share the report's style and filters."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup

from calaudit.show import pages


@cache
def environment() -> Environment:
    loaders = [PackageLoader(__package__), PackageLoader("calaudit.show")]
    return pages.environment().overlay(loader=ChoiceLoader(loaders))


def render(template: str, **values: Any) -> Markup:
    return Markup(environment().get_template(template).render(**values))
