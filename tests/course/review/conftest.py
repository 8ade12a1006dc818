"""Simulated classes. One notebook is run, and the others are copies with other written answers."""

import copy
import json
from itertools import count

import nbformat
import pytest

from calaudit.lab.student import variant
from calaudit.reading.files import write
from calaudit_course.authoring.simulate import submission
from calaudit_course.cells import cell_name
from calaudit_course.grading import grade
from calaudit_course.review.rubric import questions
from calaudit_course.review.standing import standings
from calaudit_course.running import records
from calaudit_course.running.gradebook import save_run
from calaudit_course.running.results import record_of
from calaudit_course.running.saved_marks import Codes
from calaudit_course.running.template import Template

Q8, Q12 = "q8-cancellation", "q12-statement"
SCRIPT = "<img src=x onerror='window.ran = 1'></script><script>window.ran = 1</script>"
DOT = (  # A PNG of one pixel.
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


@pytest.fixture(scope="session")
def ran(new_course, isolate):
    """A graded notebook that loses marks in Q5, and whose outputs try to run a script."""
    course = new_course()
    cells = {
        "q5": "def ece(table):\n    return table['gap'].abs().mean()  # <b>Roughly</b>.",
        "q11": f"+import IPython.display as d\nd.display(d.HTML({SCRIPT!r}), d.Javascript('window.ran=1'))",  # noqa: E501
    }
    write(course.submitted("s"), nbformat.writes(submission(course, "s", cells)))
    grade(course, isolate=isolate)
    return nbformat.read(course.autograded("s"), 4)


class Class:
    """A course, with the means to hand in, mark and look up answers without a kernel."""

    awkward = (
        f"Dry: 299*0.49 = 147 and 300*0.5, $5 or $6, a_b_c {SCRIPT}\n![](attachment:my%20dot.png)"
    )

    def __init__(self, course, ran, folder):
        self.course, self.ran, self.folder = course, ran, folder
        self.template, self.clock = Template(course), count(1000)
        self.stamps = records.Stamps(self.template)

    def hand_in(self, student, q8="Simulated.", q12="Simulated.", typed_id=None, ece=None, **code):
        """Hand in and save a run. `ece` is what Q5's test gives, and `code` replaces cells."""
        course, typed_id = self.course, typed_id or student
        notebook = copy.deepcopy(self.ran)
        notebook.metadata.calaudit.declared = [[typed_id, f"variant-{variant(typed_id):02}.csv"]]
        for cell in notebook.cells:
            if (text := {Q8: q8, Q12: q12, **code}.get(cell_name(cell))) is not None:
                cell.source = text
                if "attachment:" in text:
                    cell.attachments = {"my dot.png": {"image/png": DOT}}
            if cell_name(cell) == "q5-ece" and ece is not None:
                cell.outputs[-1].data["text/plain"] = str(float(ece))
        write(course.submitted(student), upload := json.dumps(notebook).encode())
        record = record_of(notebook, self.stamps.now(student), records.sha256(upload))
        with course.gradebook() as book:
            save_run(self.template, book, student, notebook, record)

    def saved(self, name, ticks, comment="", marker=None, question=Q8):
        """A file as a pack saves it, with `ticks` by student. Each is later than the one before."""
        codes, boxes = Codes.load(self.course), questions(self.course)[question].boxes
        shared = {"question": question, "boxes": boxes, "comment": comment}
        shared |= {"marker": marker or name, "browser": "b", "time": next(self.clock)}
        marks = []
        for student, own in ticks.items():
            digest = records.Record.load(self.course, student).answers[question].digest
            marks.append(shared | {"code": codes.of(student), "digest": digest, "ticks": own})
        content = {"format": 2, "course": codes.course_id, "marks": marks}
        write(self.folder / f"{name}.json", json.dumps(content))
        return self.folder / f"{name}.json"

    def standing(self, student):
        return next(own for own in standings(self.course).students if own.student == student)

    def entry(self, student, question=Q8):
        """The gradebook's score and comment."""
        with self.course.gradebook() as book:
            grade, comment = self._row(book, student, question)
            return grade.manual_score, comment.manual_comment

    def override(self, student, score=..., comment=None, question=Q8, extra=None):
        """What Formgrader does when a marker types in it. Resolve saves the score that is there."""
        with self.course.gradebook() as book:
            grade, said = self._row(book, student, question)
            if score is not ...:
                grade.manual_score, grade.extra_credit = score, extra
                grade.needs_manual_grade = score is None and grade.auto_score is None
            if comment is not None:
                said.manual_comment = comment
            book.db.commit()

    def _row(self, book, student, question):
        place, cell = ("2-audit", "week12", student), self.template.answer_cells[question][-1]
        return book.find_grade(question, *place), book.find_comment(cell, *place)


@pytest.fixture(scope="session")
def new_class(new_course, ran, tmp_path_factory):
    return lambda: Class(new_course(), ran, tmp_path_factory.mktemp("marks"))


@pytest.fixture
def klass(new_class):
    return new_class()
