import json

import pytest
from nbformat import v4

from calaudit.reading.files import write
from calaudit_course.authoring.simulate import submission
from calaudit_course.review.standing import standings


class Work:
    """A correct simulated notebook, to be changed as a student might."""

    def __init__(self, course, student_id, **answers):
        self.course, self.notebook = course, submission(course, student_id, answers)
        self.cells = self.notebook.cells

    def place(self, name):
        """By a cell's name or, failing that, by some of its text."""
        ids = [cell.id for cell in self.cells]
        if name in ids:
            return ids.index(name)
        return next(number for number, cell in enumerate(self.cells) if name in cell.source)

    def __getitem__(self, name):
        return self.cells[self.place(name)]

    def add(self, source, after=None, kind="code", **more):
        cell = getattr(v4, f"new_{kind}_cell")(source, **more)
        self.cells.insert(self.place(after) + 1 if after else len(self.cells), cell)

    def take(self, name):
        return self.cells.pop(self.place(name))

    def ran_at_home(self, python, failed):
        """Give each cell the output that it had on the student's machine."""
        self.notebook.metadata["language_info"] = {"name": "python", "version": python}
        for cell in (cell for cell in self.cells if cell.cell_type == "code"):
            kind = "error" if cell.id == failed else "stream"
            cell.outputs = [v4.new_output(kind)]

    def hand_in(self, student):
        write(self.course.submitted(student), json.dumps(self.notebook))


@pytest.fixture(scope="session")
def work():
    return Work


@pytest.fixture(scope="session")
def standing():
    return lambda course: {own.student: own for own in standings(course).students}
