"""From a notebook that has run to marks in the gradebook. Manual marks are never touched."""

import math
import re

from nbformat import NotebookNode, v4
from nbgrader import utils
from nbgrader.api import Gradebook

from ..step import CourseStep, cell_name, is_test, is_written

NUMPY_SCALAR = re.compile(r"np\.\w+\((.*)\)|np\.(\w+)_")


def settle(cell: NotebookNode) -> None:
    """Leave a test cell with outputs that nbgrader cannot misread.

    nbgrader fails a cell for a warning, and gives full marks for np.float64(0.5), False or -1.
    """
    points = float(cell.metadata.nbgrader.points)
    results = [out for out in cell.outputs if out.output_type == "execute_result"]
    cell.outputs = [o for o in cell.outputs if o not in results and o.get("name") != "stderr"]
    if any(out.output_type == "error" for out in cell.outputs):
        return
    if not results and ".total()" not in cell.source:
        return  # A test made of plain assertions, all of which held.
    text = NUMPY_SCALAR.sub(r"\1\2", results[-1].data.get("text/plain", "")) if results else "False"
    try:
        earned = float({"True": points, "False": 0}.get(text, text))
    except ValueError:
        earned = 0 if ".total()" in cell.source else points
    earned = min(max(earned, 0.0), points) if math.isfinite(earned) else 0.0
    shown = {"text/plain": repr(float(earned))}
    cell.outputs.append(
        v4.new_output("execute_result", shown, execution_count=cell.execution_count)
    )


def save_marks(
    book: Gradebook, notebook: NotebookNode, details: dict[str, str], same: set[str]
) -> None:
    """Record the automatic marks. A manual mark needs another look unless its cell is in `same`."""
    submission = book.find_submission_notebook(
        details["notebook"], details["assignment"], details["student"]
    )
    grades = {grade.name: grade for grade in submission.grades}
    comments = {comment.name: comment for comment in submission.comments}
    for cell in notebook.cells:
        name = cell_name(cell)
        if is_test(cell):
            settle(cell)
        if name in comments:
            blank = cell.metadata.nbgrader.get("checksum") == utils.compute_checksum(cell)
            comments[name].auto_comment = "No response." if blank and is_written(cell) else None
        if name in grades:
            grade = grades[name]
            before = grade.auto_score
            grade.auto_score = utils.determine_grade(cell)[0] if utils.is_grade(cell) else None
            if grade.manual_score is None:
                grade.needs_manual_grade = grade.auto_score is None
            elif name not in same or grade.auto_score != before:
                grade.needs_manual_grade = True
    book.db.commit()


class SaveMarks(CourseStep):
    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        with self.course.gradebook() as book:
            save_marks(book, nb, resources["nbgrader"], same=set())
        return nb, resources
