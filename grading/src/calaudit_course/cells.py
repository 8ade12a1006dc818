"""What kind of cell a notebook's cell is, and what it printed."""

from nbformat import NotebookNode
from nbgrader import utils


def cell_name(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and utils.is_grade(cell) and not utils.is_solution(cell)


def is_written(cell: NotebookNode) -> bool:
    return utils.is_grade(cell) and utils.is_solution(cell)


def printed(cell: NotebookNode) -> str:
    return "".join(out.text for out in cell.get("outputs", []) if out.output_type == "stream")
