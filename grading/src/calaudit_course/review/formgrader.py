"""Formgrader's page: made harmless, with the key and the rubric beside each written answer."""

from contextlib import suppress
from pathlib import Path

from filelock import Timeout
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode, v4
from sqlalchemy.orm import close_all_sessions

from ..cells import cell_name
from ..folder import ASSIGNMENT, NOTEBOOK, Course
from ..migration import open_course
from ..running.gradebook import bring_in_step, holds_run, rows_of
from ..running.records import Record
from ..running.template import Template
from .key import archive_keys, key_panel
from .pages import from_markdown, given_prose, harmless, prose, render
from .rubric import questions


class Page(Preprocessor):
    """Prepares each page that nbgrader draws from a student's notebook."""

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        course = open_course(Path(self.config.CourseDirectory.root))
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
            _add_panels(course, resources["student"], nb)
        return nb, resources


def _add_panels(course: Course, student: str, nb: NotebookNode) -> None:
    """Add the keys and notices as the page is drawn, so that no feedback can ever hold them."""
    close_all_sessions()  # Formgrader's would show marks as they were before a merge.
    with suppress(Timeout), course.lock.acquire(blocking=False):
        _show_latest_marks(course, student)
    record, asked, keys = Record.load(course, student), questions(course), archive_keys(course)
    asked = {name: question for name, question in asked.items() if name in record.answers}
    to_mark = [q for name, q in asked.items() if q.written or record.score(name) is None]
    cells = [_cell(render("formgrader_top.html", questions=to_mark))]
    for cell in nb.cells:
        question = asked.get(str(cell_name(cell)))
        if question is None:
            cells.append(cell)
            continue
        cells += [_cell(render("formgrader_notices.html", name=question.name, record=record)), cell]
        if question.written:
            archive = record.answers[question.name].archive
            key, note = key_panel(keys.get(archive), question.name), from_markdown(question.note)
            values = {"question": question, "record": record, "archive": archive}
            cells.append(_cell(render("formgrader_key.html", key=key, note=note, **values)))
    nb.cells = cells


def _show_latest_marks(course: Course, student: str) -> None:
    """Bring one student's boxes up to date, as with the comment of a mark just resolved."""
    record, template = Record.load(course, student), Template(course)
    with course.gradebook() as book:
        entry = book.find_submission_notebook(NOTEBOOK, ASSIGNMENT, student)
        if holds_run(entry, record):
            bring_in_step(course, book, student, record, rows_of(entry, template))


def _as_markdown(html: str) -> str:
    """Make one block of HTML, which Markdown passes through without reading it again."""
    return "<div>" + str(html).replace("\r", "").replace("\n", "&#10;") + "</div>"


def _cell(html: str) -> NotebookNode:
    """Make a cell of our own HTML, on one line. A script could not hold an encoded line break."""
    return v4.new_markdown_cell(_as_markdown(str(html).replace("\n", " ")))
