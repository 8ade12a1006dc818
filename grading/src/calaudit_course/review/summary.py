"""The class on one page: marks by question, misconceptions, and who needs attention."""

from collections import Counter
from pathlib import Path
from statistics import mean

from calaudit.lab.marks import MISCONCEPTIONS
from calaudit.reading.files import write

from ..course import Course
from ..running.results import Standings
from .pages import render

STRUGGLING = 0.5  # Of the automatic marks.


def status_line(found: Standings) -> str:
    counts = Counter(own.status for own in found.students)
    return ", ".join(f"{number} {status}" for status, number in counts.most_common())


def write_summary(course: Course, found: Standings) -> Path:
    questions = []
    for name, points in found.points.items():
        marks = [own.marks[name] for own in found.students if name in own.marks]
        average = mean(marks) if marks else None
        full = sum(mark >= points for mark in marks)
        questions.append(
            {"name": name, "points": points, "mean": average, "full": full, "n": len(marks)}
        )
    attention = []
    for own in found.students:
        low = own.marks != {} and (own.auto_points or 0) < STRUGGLING * found.auto_max
        notes = own.notes + [f"Only {own.auto_points or 0:g} automatic marks."] * low
        if notes:
            attention.append((own, notes))
    counts = Counter(tag for own in found.students for tag in sorted(own.misconceptions))
    page = render(
        "summary.html",
        found=found,
        statuses=status_line(found),
        questions=questions,
        misconceptions=[(MISCONCEPTIONS[tag], number) for tag, number in counts.most_common()],
        attention=attention,
        simulated=sum(own.student.startswith("simulated-") for own in found.students),
        late=sum(own.late for own in found.students),
    )
    write(course.root / "summary.html", str(page))
    return course.root / "summary.html"
