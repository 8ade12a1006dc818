"""The marks: under nbgrader's own commands, and for each simulated misconception."""

import subprocess
import sys

import nbformat

from calaudit import lab
from calaudit.lab.marks import MISCONCEPTIONS
from calaudit.reading.files import write
from calaudit_course.authoring.simulate import personas, simulate, submission
from calaudit_course.grading import grade
from calaudit_course.review.standing import standings


def nbgrader(course, *words):
    command = [sys.executable, "-m", "nbgrader", *words]
    done = subprocess.run(
        command, cwd=course.root, capture_output=True, text=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_with_nothing_but_nbgrader_every_solution_earns_all_and_a_blank_earns_nothing(new_course):
    course = new_course()
    config = course.root / "nbgrader_config.py"
    config.write_text(
        "c = get_config()\nc.CourseDirectory.course_id = 'calaudit'\n", encoding="utf-8"
    )
    for number, student_id in {lab.variant(f"s{n}"): f"s{n}" for n in range(100)}.items():
        write(course.submitted(f"v{number}"), nbformat.writes(submission(course, student_id)))
    blank = (course.release() / "2-audit.ipynb").read_bytes()
    write(course.submitted("blank"), blank)
    write(
        course.submitted("only-id"), blank.replace(b'STUDENT_ID = \\"\\"', b'STUDENT_ID = \\"s1\\"')
    )
    nbgrader(course, "autograde", "week12")
    with course.gradebook() as book:
        scores = {s.student_id: s.score for s in book.assignment_submissions("week12")}
    assert scores == {"blank": 0, "only-id": 0} | {f"v{n}": 36 for n in range(1, 13)}


def test_the_stock_commands_and_the_exchange_work_on_the_course(new_course, tmp_path, isolate):
    course = new_course()
    simulate(course, 1)
    nbgrader(course, "generate_assignment", "week12", "--force")
    write(course.release() / "solved.ipynb", course.submitted("simulated-001-correct").read_bytes())
    assert "passes all the tests" in nbgrader(course, "validate", course.release() / "solved.ipynb")
    assert "FAILED" in nbgrader(course, "validate", course.release() / "2-audit.ipynb")
    nbgrader(course, "autograde", "week12")
    nbgrader(course, "generate_feedback", "week12")
    assert b"HIDDEN" not in course.feedback("simulated-001-correct").read_bytes()
    (own,) = standings(course).students
    assert (own.status, own.auto_points) == ("needs-marking", 36)
    if sys.platform != "win32":
        nbgrader(course, "release_assignment", "week12", f"--Exchange.root={tmp_path}")
        assert b"HIDDEN" not in (tmp_path / "calaudit/outbound/week12/2-audit.ipynb").read_bytes()
        handed_in = course.submitted("simulated-001-correct")
        write(handed_in.with_name("timestamp.txt"), "2027-01-01 10:00:00.000000 UTC")
        write(handed_in.with_name("submission_secret.txt"), "ab" * 64)
        grade(course, isolate=isolate)
        nbgrader(course, "release_feedback", "week12", f"--Exchange.root={tmp_path}")
        assert len(list(tmp_path.glob("calaudit/feedback/*.html"))) == 1


def test_each_simulated_student_loses_the_marks_for_its_own_mistake(new_course, isolate):
    course = new_course()
    simulate(course)
    grade(course, isolate=isolate)
    found, kinds = standings(course), personas(course)
    assert {kind.get("misconception") for kind in kinds.values()} == {None, *MISCONCEPTIONS}
    for own, kind in zip(found.students, kinds.values(), strict=True):
        lost = {name for name, mark in own.marks.items() if mark < found.points[name]}
        assert lost == set(kind.get("loses", [])), own.student
        assert kind["misconception"] in own.misconceptions if lost else not own.misconceptions
        feedback = course.feedback(own.student).read_text(encoding="utf-8")
        assert feedback.count("Lost ") >= len(lost)
        assert "SIMULATED" in feedback and "image/png" in feedback
        assert not any(secret in feedback for secret in ("HIDDEN", "_expect", "Key for", "Rubric:"))
