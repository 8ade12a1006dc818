"""Each student's feedback: one self-contained page or, for Canvas, a notebook."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

from nbconvert import HTMLExporter
from nbformat import NotebookNode, v4

from calaudit.reading.files import write

from ..course import ASSIGNMENT, Course
from ..running.results import Standings
from .display import given_prose, prose
from .pages import render
from .result import Part, Result, results
from .standing import standings
from .typed import PICTURE, as_typed

RECEIPTS = ("timestamp.txt", "submission_secret.txt")  # nbgrader addresses feedback by these.
MET = {1: ("✓", "Met"), 0.5: ("½", "Partly met"), 0: ("✗", "Missed")}


def write_feedback(course: Course, found: Standings) -> None:
    """Bring every student's page up to date with their marks and comments."""
    given = given_prose(course)
    for result in results(course, found, found.students):
        path = course.feedback(result.student)
        _update(path, _page(result, given).encode(errors="replace"))
        for name in RECEIPTS:
            if (receipt := course.submitted(result.student).with_name(name)).is_file():
                _update(path.with_name(name), receipt.read_bytes())


def feedback_notebooks(course: Course, found: Standings) -> dict[str, bytes]:
    """The same feedback as notebooks: the marks first, and then the student's own cells."""
    given = given_prose(course)
    return {own.student: _notebook(own, given) for own in results(course, found, found.students)}


class FeedbackExporter(HTMLExporter):
    """Gives `nbgrader generate_feedback` and Formgrader's button the same page."""

    @cached_property
    def found(self) -> Standings:
        return standings(Course.of(self.config))

    def from_notebook_node(  # type: ignore[override]  # As in HTMLExporter, it gives text.
        self, nb: NotebookNode, resources: dict | None = None, **options: Any
    ) -> tuple[str, dict]:
        if not resources or resources["nbgrader"]["assignment"] != ASSIGNMENT:
            return super().from_notebook_node(nb, resources, **options)
        own = [s for s in self.found.students if s.student == resources["nbgrader"]["student"]]
        (result,) = results(course := Course.of(self.config), self.found, own)
        return _page(result, given_prose(course)), {**resources, "output_extension": ".html"}


def _update(path: Path, content: bytes) -> None:
    if not path.is_file() or path.read_bytes() != content:
        write(path, content)


def _page(result: Result, given: set[str]) -> str:
    values = {"given": given, "prose": prose, "as_typed": as_typed, "met": MET}
    return str(render("feedback.html", result=result, **values))


def _notebook(result: Result, given: set[str]) -> bytes:
    cells = [_markdown(f"# Week 12 feedback: {result.headline}", *map(_fenced, result.notices))]
    for part in result.parts:
        cells.append(_part_cell(part))
        if part.answer:
            cells.append(_typed_cell(part.answer, "**Your answer**"))
    if result.cells:
        cells.append(_markdown("# Your notebook, as it ran"))
    for cell in result.cells:
        is_own_prose = cell.cell_type != "code" and cell.source not in given
        cells.append(
            _typed_cell(cell) if is_own_prose else NotebookNode(cell, metadata=NotebookNode())
        )
    for number, cell in enumerate(cells):
        cell.id = f"feedback-{number}"
    notebook = v4.new_notebook(metadata={"language_info": {"name": "python"}})
    return v4.writes(NotebookNode(notebook, cells=cells)).encode(errors="replace")


def _typed_cell(cell: NotebookNode, *heading: str) -> NotebookNode:
    """A student's text as typed, and then its pictures."""
    pictures = {f"picture-{n}": p for n, p in enumerate(cell.get("attachments", {}).values(), 1)}
    links = [f"![A pasted picture](attachment:{name})" for name in pictures]
    typed = _markdown(*heading, _fenced(PICTURE.sub("[picture]", cell.source)), *links)
    return NotebookNode(typed, attachments=pictures)


def _part_cell(part: Part) -> NotebookNode:
    question = part.question
    score = "not marked yet" if part.score is None else f"{part.score:g} of {question.points:g}"
    blocks = [f"## {question.title}: {score}"]
    if part.findings:
        blocks.append(_fenced("\n".join(part.findings)))
    if part.points:
        blocks.append("\n".join(f"- **{' '.join(MET[tick])}:** {box}" for box, tick in part.points))
    if part.comment:
        blocks += ["**Marker's comment**", _fenced(part.comment)]
    return _markdown(*blocks)


def _markdown(*blocks: str) -> NotebookNode:
    """Unlike `v4.new_markdown_cell`, this does not validate each cell, which is slow."""
    return NotebookNode(cell_type="markdown", metadata=NotebookNode(), source="\n\n".join(blocks))


def _fenced(text: str) -> str:
    """Text that Markdown leaves as typed, inside more backticks than the text has in a row."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
