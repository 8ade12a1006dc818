"""The notebook to run: the student's own cells in their order, with the tests in their places.

nbgrader needs each of the template's cells exactly once. So a deleted one is put back, and a
second copy becomes a cell of the student's own.
"""

import copy

from nbformat import NotebookNode, v4
from nbgrader import utils

from ..step import cell_name, is_test
from .prose import gather, takes_prose
from .template import Cell, Template

# The tag of a cell that the student did not write. It runs, but replaces none of their names.
FILLER = "filler"


def arrange(template: Template, cells: list[Cell]) -> NotebookNode:
    built: list[NotebookNode] = []
    seen = set()
    for cell in cells:
        if cell.name is not None and cell.name not in seen:
            seen.add(cell.name)
            built += _first_copy(template, cell, template.cells[cell.name])
        elif _is_own_work(template, cell):
            built.append(_own(cell))
    _put_back(template, built)
    answers, asides = gather(template, cells)
    for number, made in enumerate(built):
        name = cell_name(made)
        made.id = name or f"own-{number}"
        if name in answers:
            _fill(made, answers[name])
    return v4.new_notebook(cells=built, metadata=template.notebook.metadata | {"asides": asides})


def _first_copy(template: Template, cell: Cell, original: NotebookNode) -> list[NotebookNode]:
    made, untouched = copy.deepcopy(original), template.is_untouched(cell)
    if is_test(made):
        return [made] if untouched else [_own(cell), made]
    if takes_prose(made):
        return [made]
    if not untouched:
        _fill(made, cell)
    elif utils.is_solution(made) or not cell.source.strip():
        made.metadata.tags = [FILLER]
    return [made]


def _is_own_work(template: Template, cell: Cell) -> bool:
    """A plain copy of a given code cell counts, since it may reset a name. Other copies do not."""
    if not template.is_untouched(cell):
        return True
    original = template.cells.get(cell.name or template.name_of_text(cell.source) or "")
    if not cell.is_code or not cell.source.strip():
        return False
    return original is None or not (utils.is_solution(original) or is_test(original))


def _put_back(template: Template, built: list[NotebookNode]) -> None:
    """A missing cell follows the one that it followed in the template."""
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
