"""What all the pages share: templates, and a student's notebook with nothing that could run."""

import re
from functools import cache, lru_cache
from typing import Any

import mistune
import nh3
from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup
from nbformat import NotebookNode

from calaudit.show import pages

from ..folder import Course, read_notebook
from .typed import as_typed

BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
to_html = mistune.create_markdown(escape=True, plugins=["table"])


@cache
def environment() -> Environment:
    """Give the report's own templates and filters, with this package's templates added."""
    loaders = [PackageLoader(__package__), PackageLoader("calaudit.show")]
    return pages.environment().overlay(loader=ChoiceLoader(loaders))


def render(template: str, **values: Any) -> Markup:
    return Markup(environment().get_template(template).render(**values))


@lru_cache(maxsize=256)  # Every student's notebook repeats the lab's own text.
def from_markdown(text: str) -> Markup:
    return _clean(str(to_html(text)))


def _clean(html: str) -> Markup:
    tags = nh3.ALLOWED_TAGS - {"a"}
    return Markup(nh3.clean(html, url_schemes={"data"}, url_relative="deny", tags=tags))


def given_prose(course: Course) -> set[str]:
    """Collect the Markdown that the instructor released. Any other was typed by a student."""
    notebooks = map(read_notebook, course.release().parent.glob("*/*.ipynb"))
    return {c.source for nb in notebooks for c in nb.cells if c.cell_type == "markdown"}


def prose(cell: NotebookNode, given: set[str]) -> Markup:
    """Show a text cell: as Markdown if it was released, and otherwise as it was typed."""
    if cell.source in given:
        return from_markdown(cell.source)
    return as_typed(cell.source, cell.get("attachments"))


def harmless(output: NotebookNode) -> NotebookNode:
    """Keep an output's text and pictures only. A script would run with the reader's rights."""
    if output.output_type == "stream":
        name = "stderr" if output.name == "stderr" else "stdout"
        return NotebookNode(output_type="stream", name=name, text=COLOUR_CODE.sub("", output.text))
    if output.output_type == "error":
        return NotebookNode(output, traceback=[COLOUR_CODE.sub("", t) for t in output.traceback])
    data, size = output.data, output.metadata.get("image/png")
    width = size.get("width") if isinstance(size, dict) else None
    safe = {"text/plain": str(data.get("text/plain", ""))}
    if kinds := [k for k in ("image/png", "image/jpeg") if BASE64.fullmatch(str(data.get(k, "")))]:
        safe[kinds[0]] = data[kinds[0]]
    elif "text/html" in data:
        safe["text/html"] = str(_clean(str(data["text/html"])))
    elif "text/markdown" in data:
        safe["text/html"] = str(from_markdown(str(data["text/markdown"])))
    metadata = {"image/png": {"width": width}} if isinstance(width, int) else {}
    return NotebookNode(output, data=NotebookNode(safe), metadata=NotebookNode(metadata))
