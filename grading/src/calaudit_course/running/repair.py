"""Rebuild a submission from the instructor's notebook and the student's own cells.

Deleted, duplicated, moved and edited cells, and lost metadata, are all mended by this one step.
Nothing but the text of a cell is taken from the student's file.
"""

import copy
import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import nbformat
from nbformat import NotebookNode, v4
from nbgrader import utils
from nbgrader.api import Gradebook

from calaudit.reading.files import decode

from ..course import ASSIGNMENT, NOTEBOOK, Course
from ..step import CourseStep, cell_name
from .failures import MAX_SOURCE, MAX_UPLOAD, FailedRun

MIN_KNOWN = 3  # With fewer of the lab's cells than this, it is some other notebook.
MAX_CELLS = 1000


@dataclass(frozen=True)
class Cell:
    name: str | None  # The template's cell that this one is, if any.
    kind: str
    source: str


class Template:
    """The released notebook, with the hidden tests put back from the gradebook."""

    def __init__(
        self, course: Course, assignment: str = ASSIGNMENT, notebook: str = NOTEBOOK
    ) -> None:
        self.notebook = nbformat.read(course.release(assignment) / f"{notebook}.ipynb", 4)
        self.cells = {name: cell for cell in self.notebook.cells if (name := cell_name(cell))}
        self.by_text = {_squeezed(cell.source): name for name, cell in self.cells.items()}
        with course.gradebook() as book:
            self._restore(book, assignment, notebook)

    def _restore(self, book: Gradebook, assignment: str, notebook: str) -> None:
        for stored in book.find_notebook(notebook, assignment).source_cells:
            self.cells[stored.name].source = stored.source
            self.cells[stored.name].metadata.nbgrader.checksum = stored.checksum

    def recognise(self, stored: Any) -> list[Cell]:
        """Name each of a notebook's cells: by its metadata, else by its id, else by its text."""
        try:
            cells = [self._named(cell) for cell in stored["cells"]]
        except (KeyError, TypeError, AttributeError):
            raise FailedRun("unreadable") from None
        if len(cells) > MAX_CELLS or sum(len(cell.source) for cell in cells) > MAX_SOURCE:
            raise FailedRun("too-large")
        if len({cell.name for cell in cells} - {None}) < min(MIN_KNOWN, len(self.cells)):
            raise FailedRun("not-the-lab")
        return cells

    def _named(self, cell: dict[str, Any]) -> Cell:
        source = "".join(cell["source"]).encode(errors="replace").decode()
        marks = (cell.get("metadata") or {}).get("nbgrader") or {}
        name = next((n for n in (marks.get("grade_id"), cell.get("id")) if n in self.cells), None)
        if name is None and (name := self.by_text.get(_squeezed(source))):
            # The written answers share one placeholder, so its text does not say which it is.
            name = None if utils.is_solution(self.cells[name]) else name
        return Cell(name, "code" if cell["cell_type"] == "code" else "markdown", source)

    def is_untouched(self, cell: Cell) -> bool:
        return not cell.source.strip() or _squeezed(cell.source) in self.by_text

    def rebuild(self, cells: list[Cell]) -> NotebookNode:
        answers, after = self._place(cells)
        names = list(self.cells)
        for before, name in zip([None, *names], names, strict=False):
            if utils.is_solution(self.cells[name]):
                self._adopt(name, answers, after[before], after[name])
        built = [_plain(cell) for cell in after[None]]
        for name, original in self.cells.items():
            cell = copy.deepcopy(original)
            cell.source = answers.get(name, cell.source)
            built += [cell, *map(_plain, after[name])]
        for number, cell in enumerate(built):
            cell.id = cell.id if cell_name(cell) else f"own-{number}"
        return v4.new_notebook(cells=built, metadata=copy.deepcopy(self.notebook.metadata))

    def _place(self, cells: list[Cell]) -> tuple[dict[str, str], dict[str | None, list[Cell]]]:
        """The answers, and the student's other cells by the name of the cell before them."""
        answers: dict[str, str] = {}
        after: dict[str | None, list[Cell]] = defaultdict(list)
        seen, anchor = set(), None
        for cell in cells:
            name = cell.name
            if name and utils.is_solution(self.cells[name]) and name not in answers:
                anchor = name
                if not self.is_untouched(cell):
                    answers[name] = cell.source
            elif name and name not in seen:
                anchor = name
            elif not self.is_untouched(cell):
                # A later copy of an answer runs after the first, as it did for the student.
                after[anchor].append(cell)
            seen.add(name)
        return answers, after

    def _adopt(
        self, name: str, answers: dict[str, str], above: list[Cell], below: list[Cell]
    ) -> None:
        """An answer that was typed beside its cell, or in place of it, counts as the answer."""
        if self.cells[name].cell_type == "code":
            if name not in answers and any(cell.kind == "code" for cell in above):
                answers[name] = "# Answered above."  # The blank scaffold would undo that work.
            return
        parts = [answers[name]] if name in answers else []
        for place in (above, below):
            parts += [cell.source for cell in place if cell.kind != "code"]
            place[:] = [cell for cell in place if cell.kind == "code"]
            if place and not parts:
                parts.append("*No text here. See the code cell beside this one.*")
        if parts:
            answers[name] = "\n\n".join(parts)


class Repair(CourseStep):
    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        details = resources["nbgrader"]
        template = Template(self.course, details["assignment"], details["notebook"])
        return template.rebuild(template.recognise(nb)), resources


def parse_upload(data: bytes) -> Any:
    if len(data) > MAX_UPLOAD:
        raise FailedRun("too-large")
    try:
        return json.loads(decode(data, "The notebook"))
    except (ValueError, RecursionError):
        raise FailedRun("unreadable") from None


def _plain(cell: Cell) -> NotebookNode:
    return (v4.new_code_cell if cell.kind == "code" else v4.new_markdown_cell)(cell.source)


def _squeezed(text: str) -> str:
    return "".join(text.split())
