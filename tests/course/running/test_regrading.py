"""What becomes of manual marks when the work changes. A graded notebook stands in for each run."""

import copy
import os
import shutil
import sqlite3

import nbformat
import pytest

from calaudit.reading.files import write
from calaudit_course.course import Course
from calaudit_course.grading import grade
from calaudit_course.running import records
from calaudit_course.running.credit import record_of, save_marks
from calaudit_course.running.template import Template

Q8, Q12 = "q8-cancellation", "q12-statement"


@pytest.fixture(scope="module")
def marked(new_course, work, isolate):
    """One student, with Q5 wrong and both written answers marked: 34 + 4 + 7."""
    course = new_course()
    work(course, "s1", q5="def ece(table): return -1").hand_in("s1")
    grade(course, isolate=isolate)
    mark(course, Q8, 4)
    mark(course, Q12, 7, "Well argued.")
    return course


@pytest.fixture
def course(marked, tmp_path):
    return Course.open(shutil.copytree(marked.root, tmp_path / "course"))


def mark(course, name, score, comment=None):
    with course.gradebook() as book:
        found = book.find_grade(name, "2-audit", "week12", "s1")
        found.manual_score, found.needs_manual_grade = score, False
        cell = "q5" if name == "q5-ece" else name
        book.find_comment(cell, "2-audit", "week12", "s1").manual_comment = comment
        book.db.commit()


def graded(course):
    return nbformat.read(course.autograded("s1"), 4)


def resubmit(course, notebook, ece_mark=None, **sources):
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        cell.source = sources.get(cell.id, cell.source)
        if cell.id == "q5-ece" and ece_mark is not None:
            cell.outputs[-1].data["text/plain"] = str(ece_mark)
    write(course.submitted("s1"), data := nbformat.writes(notebook).encode())
    stamp = records.Stamps(course, Template(course)).now("s1")
    with course.gradebook() as book:
        save_marks(course, book, "s1", notebook, record_of(notebook, stamp, records.sha256(data)))


def test_a_written_mark_counts_only_for_the_text_that_it_was_given_for(course, standing):
    first = graded(course)
    resubmit(course, first, q1="# Tidied.")
    assert standing(course)["s1"].total == 45
    for text in ("Second try.", "Third try."):
        resubmit(course, first, **{Q12: text})
        own, earlier = standing(course)["s1"], records.Record.load(course, "s1").earlier[Q12]
        assert (own.status, own.total, own.marks[Q8]) == ("needs-marking", None, 4)
        assert Q12 not in own.marks
        assert (earlier.text[:9], earlier.mark, earlier.comment) == ("SIMULATED", 7, "Well argued.")
        assert earlier.digest == records.answer_in(first, Q12).digest
        assert earlier.digest != records.answer_in(graded(course), Q12).digest
    resubmit(course, first)
    assert standing(course)["s1"].total == 45


def test_another_archive_flags_both_written_marks(course, standing):
    notebook = graded(course)
    notebook.metadata.calaudit.declared = [["s2", "variant-99.csv"]]
    resubmit(course, notebook)
    own = standing(course)["s1"]
    assert own.status == "needs-marking" and not {Q8, Q12} & set(own.marks)


def test_an_override_ends_with_the_correction_of_its_answer(course, standing):
    mark(course, "q5-ece", 1, "Half for the idea.")
    resubmit(course, graded(course), q1="# Tidied.")
    assert standing(course)["s1"].total == 46
    resubmit(course, graded(course), q5="def ece(table): return -2")
    assert standing(course)["s1"].status == "needs-marking"
    resubmit(course, graded(course), ece_mark=2.0, q5="# Corrected.")
    own = standing(course)["s1"]
    assert (own.total, own.notes) == (47, ["q5-ece was corrected, so its override of 1 ended."])
    with course.gradebook() as book:
        assert book.find_comment("q5", "2-audit", "week12", "s1").comment is None
    assert records.Record.load(course, "s1").earlier["q5-ece"].comment == "Half for the idea."


def test_content_decides_what_is_current_and_file_times_do_not(course, standing):
    path, original = course.submitted("s1"), course.submitted("s1").read_bytes()
    path.touch()
    assert standing(course)["s1"].total == 45
    path.write_bytes(original + b"\n")
    os.utime(path, (0, 0))
    course.autograded("s1").touch()
    assert standing(course)["s1"].status == "not-graded"
    path.write_bytes(original)
    assert standing(course)["s1"].total == 45
    with course.gradebook() as book:
        book.remove_submission("week12", "s1")
    assert standing(course)["s1"].status == "not-graded"


def test_a_late_penalty_follows_the_marks_and_the_due_date(course, standing):
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    course = Course.open(course.root)
    write(course.submitted("s1").with_name("timestamp.txt"), "2027-01-02 10:00:00 UTC")
    resubmit(course, graded(course))
    for due, score, total, penalty in (("01", 7, 0, 45), ("01", 9, 0, 47), ("03", 9, 47, 0)):
        with course.gradebook() as book:
            book.update_or_create_assignment("week12", duedate=f"2027-01-{due} 10:00:00 UTC")
        mark(course, Q12, score)
        own = standing(course)["s1"]
        assert (own.total, own.penalty, own.late) == (total, penalty, penalty > 0)


@pytest.mark.parametrize("lock", ["EXCLUSIVE", "IMMEDIATE"])
def test_a_locked_gradebook_gets_one_line(lock, course, work, cli, caplog):
    work(course, "s2").hand_in("s2")
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        url = f"sqlite:///{course.root.as_posix()}/gradebook.db?timeout=0"
        config.write(f"c.CourseDirectory.db_url = {url!r}\n")
    other = sqlite3.connect(course.root / "gradebook.db")
    other.execute(f"BEGIN {lock}")
    said = cli("course", "grade", course.root, "--no-isolation", status=2)
    other.close()
    assert said.count("\n") == 1 and "database is locked" in said
    assert "Traceback" not in caplog.text
