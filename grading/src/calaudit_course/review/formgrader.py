"""Formgrader's page: made harmless, with the key and the rubric beside each written answer."""

from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode, v4
from sqlalchemy.orm import close_all_sessions

from ..course import ASSIGNMENT, Course
from ..running.records import declared
from ..step import cell_name, is_written
from .display import given_prose, harmless, prose
from .key import archive_keys, key_panel
from .pages import render
from .rubric import questions


class Page(Preprocessor):
    """For each page that nbgrader draws from a student's notebook."""

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        course = Course.of(self.config)
        given = given_prose(course)
        nb.metadata.pop("widgets", None)
        for cell in nb.cells:
            if cell.cell_type == "code":
                cell.outputs = [harmless(output) for output in cell.outputs]
            else:
                cell.cell_type, cell.source = "markdown", _as_markdown(prose(cell, given))
                cell.pop("attachments", None)
        nb.cells.append(_cell(render("formgrader_style.html")))
        if resources.get("assignment_id") == ASSIGNMENT:  # Only Formgrader sets this.
            _add_keys(course, nb)
        return nb, resources


def _add_keys(course: Course, nb: NotebookNode) -> None:
    """The key is added as the page is drawn. It is never stored where feedback could take it."""
    close_all_sessions()  # Formgrader's would show marks as they were before a merge.
    asked, picked = questions(course), declared(nb)
    key = archive_keys(course).get(picked.archive) if picked else None
    written = [question for question in asked.values() if question.written]
    cells = [_cell(render("formgrader_top.html", questions=written))]
    for cell in nb.cells:
        cells.append(cell)
        if is_written(cell) and (question := asked.get(str(cell_name(cell)))):
            panel = key_panel(key, question.name)
            beside = render("formgrader_key.html", question=question, picked=picked, key=panel)
            cells.append(_cell(beside))
    nb.cells = cells


def _as_markdown(html: str) -> str:
    """HTML as one block, which Markdown passes through without reading it again."""
    return "<div>" + str(html).replace("\r", "").replace("\n", "&#10;") + "</div>"


def _cell(html: str) -> NotebookNode:
    """Our own HTML, on one line. A script or a style could not hold an encoded line break."""
    return v4.new_markdown_cell(_as_markdown(str(html).replace("\n", " ")))
