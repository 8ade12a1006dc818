"""What becomes of manual marks when the work changes. A graded notebook stands in for each run."""

import copy
import os
import sqlite3

import pytest

from calaudit.reading.files import write
from calaudit_course.folder import Course
from calaudit_course.grading import grade
from calaudit_course.review.standing import standings
from calaudit_course.running.records import Answer

Q8, Q12, Q5 = "q8-cancellation", "q12-statement", "q5-ece"


@pytest.fixture
def klass(klass):
    """One student, with half of Q5 wrong and both written answers marked: 35 + 4 + 7."""
    klass.hand_in("ann")
    klass.override("ann", 4)
    klass.override("ann", 7, "Well argued.", Q12)
    return klass


def test_a_written_mark_counts_only_for_the_text_that_it_was_given_for(klass):
    klass.hand_in("ann", q1="# Tidied.")
    assert (klass.standing("ann").total, klass.standing("ann").notes) == (46, [])
    for text in ("Second try.", "Third try."):
        klass.hand_in("ann", q12=text)
        own = klass.standing("ann")
        assert (own.status, own.total, own.marks[Q8]) == ("needs-marking", None, 4)
        assert Q12 not in own.marks and own.record.earlier[Q12].text == "Simulated."
        assert "Before their resubmission, the total was 46." in own.notes
    klass.hand_in("ann")
    assert klass.standing("ann").total == 46 and klass.entry("ann", Q12) == (7, "Well argued.")


def test_a_new_mark_keeps_nothing_of_the_earlier_one(klass, cli):
    klass.override("ann", 0, "You left Q8 empty.")
    klass.override("ann", 9, question=Q12, extra=1)
    assert klass.standing("ann").total == 45
    klass.hand_in("ann", q8="Now answered.", q12="Changed.")
    klass.override("ann", 5)
    cli("course", "merge", klass.course.root, klass.saved("new", {"ann": [1] * 9}, question=Q12))
    own = klass.standing("ann")
    assert (own.marks[Q8], own.marks[Q12], own.comments[Q8], own.comments[Q12]) == (5, 9, "", "")
    assert own.notes == ["A resubmission changed the total from 45 to 49."]


def test_resolve_copies_all_of_the_earlier_mark(klass, cli):
    klass.hand_in("ann", q8="First.")
    cli("course", "merge", klass.course.root, klass.saved("one", {"ann": [1, 1, 0, 0, 1]}, "Fair."))
    klass.override("ann", 3, extra=0.5)
    klass.hand_in("ann", q8="Second.")
    assert klass.entry("ann") == (3, None)
    klass.override("ann", 3)
    own = klass.standing("ann")
    assert (own.marks[Q8], own.comments[Q8]) == (3.5, "Fair.")
    assert own.record.marking(Q8).counted.ticks == [1, 1, 0, 0, 1]


def test_a_mark_keeps_its_share_when_the_points_change(klass):
    klass.ran = copy.deepcopy(klass.ran)
    next(cell for cell in klass.ran.cells if cell.id == Q8).metadata.nbgrader.points = 2
    klass.hand_in("ann")
    assert klass.entry("ann")[0] == klass.standing("ann").marks[Q8] == 1.6


def test_another_picture_makes_another_version():
    one, other = (Answer("See below.", {"a": {"image/png": data}}, "") for data in ("AA", "BB"))
    assert one.digest != other.digest


def test_formgrader_lists_a_whole_name_and_a_rosters_name_stays(klass):
    with klass.course.gradebook() as book:
        assert (book.find_student("ann").last_name, book.find_student("ann").first_name) == (
            "ann",
            "id ann",
        )
        book.update_or_create_student("ann", first_name="Simulated", last_name="Student")
    klass.hand_in("ann", q1="# Tidied.")
    with klass.course.gradebook() as book:
        assert book.find_student("ann").first_name == "Simulated"


def test_a_notebook_for_other_archives_is_held_even_with_full_marks(klass):
    klass.ran = copy.deepcopy(klass.ran)
    klass.ran.metadata.as_saved.has_other_archives = True
    klass.hand_in("ann", ece=2)
    assert (klass.standing("ann").status, klass.standing("ann").total) == ("held", None)


def test_another_archive_needs_both_written_marks_again(klass):
    klass.hand_in("ann", typed_id="another id")
    own = klass.standing("ann")
    assert own.status == "needs-marking" and not {Q8, Q12} & set(own.marks)


def test_an_override_ends_with_the_correction_of_its_answer(klass):
    klass.override("ann", 1.5, "Nearly.", Q5)
    klass.hand_in("ann", q1="# Tidied.")
    assert klass.standing("ann").total == 46.5
    for change in ({"q5": "def ece(table): return -2"}, {"ece": 0}):
        klass.hand_in("ann", **change)
        assert klass.standing("ann").status == "needs-marking"
    klass.hand_in("ann", ece=2, q5="# Corrected.")
    own = klass.standing("ann")
    assert own.total == 47 and klass.entry("ann", Q5) == (None, None)
    assert "q5-ece was corrected" in own.notes[0] and "“Nearly.”" in own.notes[0]


def test_the_marks_outlive_a_resubmission_that_crashes_and_a_lost_gradebook(klass, cli):
    course = klass.course
    write(course.submitted("ann"), "{")
    grade(course, isolate=False)
    assert "An earlier run had earned 46 marks" in klass.standing("ann").notes[-1]
    (course.root / "gradebook.db").unlink()
    assert "gradebook.db, is missing" in cli("course", "grade", course.root, status=2)
    assert not (course.root / "gradebook.db").exists()
    cli("course", "bundle", course.root)
    klass.hand_in("ann")
    assert klass.standing("ann").total == 46 and klass.entry("ann", Q12) == (7, "Well argued.")


@pytest.mark.parametrize("file", ["records/ann.json", "autograded/ann/week12/2-audit.ipynb"])
def test_one_damaged_file_stops_nobody_else_and_loses_no_score(klass, cli, file):
    klass.hand_in("bo")
    write(klass.course.root / file, '{"cut": "sho')
    said = cli("course", "export", klass.course.root, "--out", klass.folder / "marks.csv")
    assert "1 not-graded, 1 needs-marking" in said
    klass.hand_in("ann")
    assert (klass.entry("ann")[0], klass.entry("ann", Q12)[0]) == (4, 7)


@pytest.mark.parametrize("file", ["marking.json", "release/week12/2-audit.ipynb", "course.json"])
def test_a_damaged_file_of_the_course_is_named(klass, cli, file):
    for content in ('{"cut": "sho', "[]"):
        write(klass.course.root / file, content)
        said = cli("course", "pack", klass.course.root, "--out", klass.folder, status=2)
        assert file.rpartition("/")[2] in said and "damaged" in said


def test_content_decides_what_is_current_and_file_times_do_not(klass):
    course = klass.course
    path, original = course.submitted("ann"), course.submitted("ann").read_bytes()
    path.touch()
    assert klass.standing("ann").total == 46
    path.write_bytes(original + b"\n")
    os.utime(path, (0, 0))
    course.autograded("ann").touch()
    assert klass.standing("ann").status == "not-graded"
    path.write_bytes(original)
    assert klass.standing("ann").total == 46
    with course.gradebook() as book:
        book.remove_submission("week12", "ann")
    assert klass.standing("ann").status == "not-graded"


def test_a_late_penalty_follows_the_marks_and_the_due_date(klass):
    with (klass.course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    course = Course.open(klass.course.root)
    write(course.submitted("ann").with_name("timestamp.txt"), "2027-01-02 10:00:00 UTC")
    klass.hand_in("ann")
    for due, score, total, penalty in (("01", 7, 0, 46), ("01", 9, 0, 48), ("03", 9, 48, 0)):
        with course.gradebook() as book:
            book.update_or_create_assignment("week12", duedate=f"2027-01-{due} 10:00:00 UTC")
        klass.override("ann", score, question=Q12)
        (own,) = standings(course).students
        assert (own.total, own.penalty, own.late) == (total, penalty, penalty > 0)


@pytest.mark.parametrize("lock", ["EXCLUSIVE", "IMMEDIATE"])
def test_a_locked_gradebook_gets_one_line_and_loses_no_mark(lock, klass, cli, caplog):
    course = klass.course
    klass.hand_in("bo")
    standings(course)
    saved = klass.saved("saved", {"bo": [1] * 5})
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        url = f"sqlite:///{course.root.as_posix()}/gradebook.db?timeout=0"
        config.write(f"c.CourseDirectory.db_url = {url!r}\n")
    other = sqlite3.connect(course.root / "gradebook.db")
    other.execute(f"BEGIN {lock}")
    said = cli("course", "merge", course.root, saved, status=2)
    other.close()
    assert said.count("\n") == 1 and "database is locked" in said
    assert "Traceback" not in caplog.text
    assert "Merged 1 mark" in cli("course", "merge", course.root, saved)
