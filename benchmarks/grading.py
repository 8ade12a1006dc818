"""Time `calaudit course grade` beside stock nbgrader, and over a large class. Linux only.

uv run python benchmarks/grading.py         24 submissions, both ways
uv run python benchmarks/grading.py 300     one large class: its pace and its memory
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from calaudit_course.authoring.simulate import simulate
from calaudit_course.folder import Course
from calaudit_course.setup import init

STOCK_CONFIG = "c = get_config()\nc.CourseDirectory.course_id = 'calaudit'\n"


def seconds(course, *words):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", *words], cwd=course.root, check=True, capture_output=True)
    return time.perf_counter() - start


def scores(course):
    with course.gradebook() as book:
        return {
            (submission.student_id, grade.name): grade.auto_score
            for submission in book.assignment_submissions("week12")
            for grade in submission.notebooks[0].grades
        }


def compare(course):
    simulate(course, 24)
    stock = Course(shutil.copytree(course.root, course.root.with_name("stock")))
    (stock.root / "nbgrader_config.py").write_text(STOCK_CONFIG, encoding="utf-8")
    theirs = sum(
        seconds(stock, "nbgrader", step, "week12") for step in ("autograde", "generate_feedback")
    )
    ours = seconds(course, "calaudit", "course", "grade", ".")
    assert scores(course) == scores(stock) and len(scores(course)) == 24 * 12
    print(f"stock {theirs:.1f} s, calaudit {ours:.1f} s: {theirs / ours:.2f}×, with equal scores")


def large_class(course, students):
    simulate(course, students)
    command, start = (
        [sys.executable, "-m", "calaudit", "course", "grade", course.root],
        time.perf_counter(),
    )
    with psutil.Popen(command, stderr=subprocess.PIPE) as run:
        for done, _ in enumerate(run.stderr, 1):
            if done % 50 == 0:
                elapsed, memory = time.perf_counter() - start, run.memory_info().rss / 1e6
                print(f"{done} graded: {elapsed:.0f} s, {memory:.0f} MB", flush=True)
    print(
        f"again, with nothing changed: {seconds(course, 'calaudit', 'course', 'grade', '.'):.1f} s"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        made = init(Path(folder, "course"))
        large_class(made, int(sys.argv[1])) if sys.argv[1:] else compare(made)
