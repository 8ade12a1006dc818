"""The released notebook, and which of its cells each of a student's cells is."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import nbformat
from nbgrader import utils

from calaudit.errors import InputError
from calaudit.reading.files import decode

from ..cells import cell_name, is_written
from ..folder import ASSIGNMENT, NOTEBOOK, Course, read_notebook
from .failures import MAX_SOURCE, MAX_UPLOAD, FailedRun

MIN_KNOWN = 3  # With fewer of the lab's cells than this, it is some other notebook.
MAX_CELLS = 1000
PLAIN_CELL = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
INLINE_PICTURE = re.compile(rf"data:({'|'.join(PICTURE_TYPES)});base64,([A-Za-z0-9+/=]+)")
ARCHIVES = re.compile(r"""lab\.start\(archives=["'](\w+)""")  # The first cell names its own.

Attachments = dict[str, dict[str, str]]  # For each picture's name, its type and its base64 text.


@dataclass
class Cell:
    """What is taken from a student's file. Its outputs and its metadata are not."""

    is_code: bool
    source: str
    attachments: Attachments = field(default_factory=dict)
    name: str | None = None  # The template's cell that this one is, or is a copy of.
    as_released: bool = False  # By its own checksum, which may be from an earlier release.
    ran_well: bool = False  # The saved notebook shows that it ran, and raised no error.


class Template:
    """The released notebook, with the hidden tests put back from the gradebook."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.notebook = read_notebook(course.release() / f"{NOTEBOOK}.ipynb")
        for cell in self.notebook.cells:
            if not cell_name(cell):  # The instructor added it, and gave it no name.
                cell.metadata.nbgrader = nbformat.from_dict(PLAIN_CELL | {"grade_id": cell.id})
        self.cells = {str(cell_name(cell)): cell for cell in self.notebook.cells}
        self.released = {name: cell.source for name, cell in self.cells.items()}
        self.by_text = {_squeezed(text): name for name, text in self.released.items()}
        self.by_heading = {
            _first_line(cell.source): name
            for name, cell in self.cells.items()
            if cell.cell_type == "markdown" and cell.source.startswith("#")
        }
        with course.gradebook() as book:
            for stored in book.find_notebook(NOTEBOOK, ASSIGNMENT).source_cells:
                self.cells[stored.name].source = stored.source
                self.cells[stored.name].metadata.nbgrader.checksum = stored.checksum
                self.by_text[_squeezed(stored.source)] = stored.name

        self.points: dict[str, float] = {}  # For each question, by the name of its graded cell.
        self.answer_cells: dict[str, list[str]] = {}  # Those since the question before it.
        cells = []
        for name, cell in self.cells.items():
            if utils.is_solution(cell):
                cells.append(name)
            if utils.is_grade(cell):
                self.points[name] = float(cell.metadata.nbgrader.points)
                self.answer_cells[name], cells = cells, []
        self.written = [name for name in self.points if is_written(self.cells[name])]

    def check_released(self) -> None:
        """Refuse to grade with old tests after the source notebook has been edited."""
        source = read_notebook(self.course.source() / f"{NOTEBOOK}.ipynb")
        if _tests(source) != _tests(self.notebook):
            raise InputError(
                "The tests in source/ have changed since they were released. "
                f"First run: calaudit course bundle {self.course.root}"
            )

    def has_other_archives(self, cells: list[Cell]) -> bool:
        """Say whether a notebook names another set of archives than this course's."""
        ours = ARCHIVES.findall("\n".join(self.released.values()))
        theirs = ARCHIVES.findall("\n".join(cell.source for cell in cells))
        return bool(ours and theirs) and ours[0] not in theirs

    def recognise(self, stored: Any) -> list[Cell]:
        """Name each of a notebook's cells: by its metadata, else by its id, else by its text."""
        try:
            cells = [self._read(cell) for cell in stored["cells"]]
        except (KeyError, TypeError, AttributeError):
            raise FailedRun("unreadable") from None
        if len(cells) > MAX_CELLS or sum(len(cell.source) for cell in cells) > MAX_SOURCE:
            raise FailedRun("too-large")
        named = {cell.name for cell in cells} - {None}
        for cell in cells:
            if cell.name is None and (name := self._by_its_text(cell)) not in named:
                cell.name = name
        if len({cell.name for cell in cells} - {None}) < min(MIN_KNOWN, len(self.cells)):
            raise FailedRun("not-the-lab")
        return cells

    def is_untouched(self, cell: Cell) -> bool:
        return cell.as_released or not cell.source.strip() or bool(self.name_of_text(cell.source))

    def name_of_text(self, text: str) -> str | None:
        return self.by_text.get(_squeezed(text))

    def _read(self, stored: dict[str, Any]) -> Cell:
        source = "".join(stored["source"]).encode(errors="replace").decode()
        cell = Cell(stored["cell_type"] == "code", source)
        marks = (stored.get("metadata") or {}).get("nbgrader") or {}
        for name in (stored.get("id"), marks.get("grade_id")):
            if name in self.cells:
                cell.name = name
        as_typed = nbformat.from_dict(stored | {"source": source, "outputs": []})
        with suppress(KeyError, TypeError, AttributeError, ValueError):  # It has no sound checksum.
            cell.as_released = utils.compute_checksum(as_typed) == marks["checksum"]
        if cell.is_code:
            kinds = [output.get("output_type") for output in stored.get("outputs") or []]
            cell.ran_well = bool(kinds or stored.get("execution_count")) and "error" not in kinds
        else:
            _take_pictures(cell, stored.get("attachments") or {})
        return cell

    def _by_its_text(self, cell: Cell) -> str | None:
        name = self.name_of_text(cell.source)
        if name is None and not cell.is_code:
            return self.by_heading.get(_first_line(cell.source))
        # The written answers share one placeholder, so its text does not say which it is.
        if name is not None and utils.is_solution(self.cells[name]):
            return name if self.cells[name].cell_type == "code" else None
        return name


def parse_upload(data: bytes) -> Any:
    if len(data) > MAX_UPLOAD:
        raise FailedRun("too-large")
    try:
        return json.loads(decode(data, "The notebook"))
    except (ValueError, RecursionError):
        raise FailedRun("unreadable") from None


def python_version(stored: Any) -> str:
    """Give the version of Python that a notebook was last run with, or "" if it does not say."""
    with suppress(KeyError, TypeError):
        if found := re.match(r"[\d.]{1,12}", stored["metadata"]["language_info"]["version"]):
            return found[0]
    return ""


def _tests(notebook: nbformat.NotebookNode) -> dict[str | None, tuple[float, str]]:
    """Give each graded cell's points and, unless it is a written answer, its code."""
    return {
        cell_name(cell): (cell.metadata.nbgrader.points, "" if is_written(cell) else cell.source)
        for cell in filter(utils.is_grade, notebook.cells)
    }


def _take_pictures(cell: Cell, stored: dict[str, Any]) -> None:
    """Collect a cell's pasted pictures. Jupyter attaches them, and Colab writes them inline."""
    for name, formats in stored.items():
        for kind in PICTURE_TYPES:
            if kind in formats:
                cell.attachments[name] = {kind: "".join(formats[kind])}

    def attach(found: re.Match) -> str:
        name = f"pasted-{len(cell.attachments) + 1}"
        cell.attachments[name] = {found[1]: found[2]}
        return f"attachment:{name}"

    cell.source = INLINE_PICTURE.sub(attach, cell.source)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()
