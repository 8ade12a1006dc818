"""The notebook to run: the student's own cells in their order, with the tests in their places.

nbgrader needs each of the template's cells exactly once. So a deleted one is put back, and a
second copy becomes a cell of the student's own.
"""

import copy
from dataclasses import replace
from typing import Any

from nbformat import NotebookNode, from_dict, v4
from nbgrader import utils

from calaudit.lab.written import added_text, find_answers

from ..cells import cell_name, is_test, is_written
from .records import NOT_FOUND
from .template import Attachments, Cell, Template, python_version

# The tag of a cell that the student did not write. It runs, but replaces none of their names.
FILLER = "filler"


def arrange(template: Template, stored: Any) -> NotebookNode:
    """Build the notebook to run from the one that a student saved."""
    cells = template.recognise(stored)
    built: list[NotebookNode] = []
    seen = set()
    for cell in cells:
        if cell.name is not None and cell.name not in seen:
            seen.add(cell.name)
            built += _first_copy(template, cell, template.cells[cell.name])
        elif _is_own_work(template, cell):
            built.append(_own(cell))
    _put_back(template, built)
    answers, asides = _written_answers(template, cells)
    for number, made in enumerate(built):
        name = cell_name(made)
        made.id = name or f"own-{number}"
        if name in answers:
            _fill(made, answers[name])
    as_saved = {
        "passed": [cell.name for cell in cells if cell.name in template.points and cell.ran_well],
        "python": python_version(stored),
        "has_other_archives": template.has_other_archives(cells),
    }
    metadata = template.notebook.metadata | {"asides": asides, "as_saved": as_saved}
    return v4.new_notebook(cells=built, metadata=from_dict(metadata))


def _written_answers(template: Template, cells: list[Cell]) -> tuple[dict[str, Cell], str]:
    """Gather each written answer, and all else that the student typed apart from their id.

    An empty answer may have been typed anywhere, even among code. So unless the whole notebook is
    blank, a marker gets everything that the student typed in its place.
    """
    cells = [replace(cell, source="") if template.is_untouched(cell) else cell for cell in cells]
    typed = {}
    for place, cell in enumerate(cells):
        text = added_text(cell.source, template.released.get(cell.name or "", ""))
        if text and cell.name != "student-id":
            typed[place] = text
    questions = [name for name in template.written if _takes_prose(template.cells[name])]
    found = find_answers(cells, template.released, questions)
    is_worked = any(found.values()) or any(cells[place].is_code for place in typed)

    answers = {}
    for name, pieces in found.items():
        if pieces:
            answers[name] = _joined(cells, pieces)
        elif is_worked:
            answers[name] = _joined(cells, typed, NOT_FOUND)
    in_answers = {place for pieces in found.values() for place in pieces}
    return answers, "\n\n".join(text for place, text in typed.items() if place not in in_answers)


def _joined(cells: list[Cell], pieces: dict[int, str], *heading: str) -> Cell:
    """Join text from several cells, with their pictures. Two cells may each have an image.png."""
    texts = list(heading)
    pictures: Attachments = {}
    for number, (place, text) in enumerate(pieces.items()):
        for name, picture in cells[place].attachments.items():
            unique = name if pictures.get(name, picture) == picture else f"{number}-{name}"
            pictures[unique] = picture
            text = text.replace(f"attachment:{name}", f"attachment:{unique}")
        texts.append(text)
    return Cell(False, "\n\n".join(texts), pictures)


def _takes_prose(cell: NotebookNode) -> bool:
    return is_written(cell) and cell.cell_type == "markdown"


def _first_copy(template: Template, cell: Cell, original: NotebookNode) -> list[NotebookNode]:
    """Give the cells that stand for the student's first copy of one of the template's cells."""
    made, untouched = copy.deepcopy(original), template.is_untouched(cell)
    if is_test(made):
        return [made] if untouched else [_own(cell), made]
    if _takes_prose(made):
        return [made]
    if not untouched:
        _fill(made, cell)
    elif utils.is_solution(made) or not cell.source.strip():
        made.metadata.tags = [FILLER]
    return [made]


def _is_own_work(template: Template, cell: Cell) -> bool:
    """Say whether an added cell is kept. A copy of given code is, since it may reset a name."""
    if not template.is_untouched(cell):
        return True
    original = template.cells.get(cell.name or template.name_of_text(cell.source) or "")
    if not cell.is_code or not cell.source.strip():
        return False
    return original is None or not (utils.is_solution(original) or is_test(original))


def _put_back(template: Template, built: list[NotebookNode]) -> None:
    """Put back each missing cell, after the one that it followed in the template."""
    place = 0
    for name, original in template.cells.items():
        names = [cell_name(cell) for cell in built]
        if name in names:
            place = names.index(name) + 1
            continue
        if utils.is_solution(original) or is_test(original):
            while place < len(built) and names[place] is None:  # These may be the answer.
                place += 1
        built.insert(place, copy.deepcopy(original))
        built[place].metadata.tags = [FILLER]
        place += 1


def _own(cell: Cell) -> NotebookNode:
    made = v4.new_code_cell() if cell.is_code else v4.new_markdown_cell()
    _fill(made, cell)
    return made


def _fill(made: NotebookNode, cell: Cell) -> None:
    made.source = cell.source
    if cell.attachments and made.cell_type == "markdown":
        made.attachments = cell.attachments
