"""Simulated classes. One notebook is run, and the others are copies with other written answers."""

import copy
import json
from dataclasses import asdict

import nbformat
import pytest

from calaudit.lab.student import variant
from calaudit.reading.files import write
from calaudit_course.authoring.simulate import submission
from calaudit_course.grading import grade
from calaudit_course.review.answers import class_answers
from calaudit_course.review.marks import Ledger, Mark
from calaudit_course.review.rubric import questions
from calaudit_course.review.standing import standings
from calaudit_course.running import credit, records
from calaudit_course.running.template import Template
from calaudit_course.step import cell_name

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
        self.stamps = records.Stamps(course, Template(course))

    def hand_in(self, student, q8="Simulated.", q12="Simulated.", typed_id=None):
        course, typed_id = self.course, typed_id or student
        notebook = copy.deepcopy(self.ran)
        notebook.metadata.calaudit.declared = [[typed_id, f"variant-{variant(typed_id):02}.csv"]]
        for cell in notebook.cells:
            if (text := {Q8: q8, Q12: q12}.get(cell_name(cell))) is not None:
                cell.source = text
                if "attachment:" in text:
                    cell.attachments = {"my dot.png": {"image/png": DOT}}
        write(course.submitted(student), upload := json.dumps(notebook).encode())
        record = credit.record_of(notebook, self.stamps.now(student), records.sha256(upload))
        with course.gradebook() as book:
            credit.save_marks(course, book, student, notebook, record)

    def saved(self, name, ticks, comment="", replaces=(), question=Q8):
        """A file as a pack saves it, with `ticks` by student. Its name is its version's id."""
        ledger, boxes = Ledger.load(self.course), questions(self.course)[question].boxes
        ledger.store(self.course)
        marks = [
            Mark(
                *(ledger.code(a.student), question, a.digest, boxes, ticks[a.student]),
                *(comment, name, name, list(replaces)),
            )
            for a in class_answers(self.course, standings(self.course))
            if a.student in ticks and a.question == question
        ]
        content = {"format": 1, "course": ledger.course_id, "marks": [asdict(m) for m in marks]}
        write(self.folder / f"{name}.json", json.dumps(content))
        return self.folder / f"{name}.json"

    def entry(self, student, question=Q8):
        """The gradebook's score and comment."""
        with self.course.gradebook() as book:
            place = question, "2-audit", "week12", student
            return book.find_grade(*place).manual_score, book.find_comment(*place).manual_comment

    def override(self, student, score=None, comment=None, question=Q8):
        """What Formgrader does when a marker types in it."""
        with self.course.gradebook() as book:
            place = question, "2-audit", "week12", student
            if score is not None:
                found = book.find_grade(*place)
                found.manual_score, found.needs_manual_grade = score, False
            if comment is not None:
                book.find_comment(*place).manual_comment = comment
            book.db.commit()


@pytest.fixture(scope="session")
def new_class(new_course, ran, tmp_path_factory):
    return lambda: Class(new_course(), ran, tmp_path_factory.mktemp("marks"))


@pytest.fixture
def klass(new_class):
    return new_class()
