"""nbgrader's own commands and Formgrader's button, on the course."""

import subprocess
import sys

import pytest
from nbgrader.apps import NbGraderAPI

from calaudit.reading.files import write
from calaudit_course.folder import Course
from calaudit_course.grading import grade
from calaudit_course.running.records import Record


def nbgrader(course, *words, status=0):
    command = [sys.executable, "-m", "nbgrader", *words]
    done = subprocess.run(
        command, cwd=course.root, capture_output=True, text=True, encoding="utf-8"
    )
    assert done.returncode == status, done.stderr
    return done.stdout


@pytest.fixture
def course(new_course, isolate):
    folder = new_course().root
    course = Course.open(folder.rename(folder.with_name("week12 [2027]")))
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(f"c.Run.isolate = {isolate}\n")
    return course


def test_with_no_configuration_the_solution_earns_all_and_a_blank_earns_nothing(new_course, work):
    course = new_course()
    write(course.root / "nbgrader_config.py", "get_config().CourseDirectory.course_id = 'calaudit'")
    work(course, "s1").hand_in("solved")
    blank = (course.release() / "2-audit.ipynb").read_bytes()
    write(course.submitted("only-id"), blank.replace(b'ID = \\"\\"', b'ID = \\"s1\\"'))
    nbgrader(course, "autograde", "week12")
    with course.gradebook() as book:
        scores = {s.student_id: s.score for s in book.assignment_submissions("week12")}
    assert scores == {"only-id": 0, "solved": 36}


def test_autograde_and_the_button_write_what_grade_writes(course, work, standing, cli):
    work(course, "s1", q4="+check = 0;", q5="def ece(table): return -1").hand_in("s1")
    write(course.submitted("cut-short"), "{")
    nbgrader(course, "autograde", "week12", status=1)
    theirs = Record.load(course, "s1")
    assert standing(course)["cut-short"].status == "unreadable"
    assert grade(course) == 0
    assert theirs.answers["q5-ece"].auto_score == 0

    with course.gradebook() as book:
        for name in ("q8-cancellation", "q12-statement"):
            found = book.find_grade(name, "2-audit", "week12", "s1")
            found.manual_score, found.needs_manual_grade = 5, False
        book.db.commit()
    assert NbGraderAPI(config=course.config).autograde("week12", "s1")["success"]
    assert standing(course)["s1"].total == 44
    assert Record.load(course, "s1").answers == theirs.answers
    cli("course", "export", course.root, "--out", course.root / "marks.csv")
    assert b"Lost 1" in course.feedback("s1").read_bytes()


def test_validate_works_on_the_released_notebook(new_course, work):
    course = new_course()
    work(course, "s1").hand_in("s1")
    write(course.release() / "solved.ipynb", course.submitted("s1").read_bytes())
    assert "passes all the tests" in nbgrader(course, "validate", course.release() / "solved.ipynb")
