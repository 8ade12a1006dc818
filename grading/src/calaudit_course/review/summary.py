"""The class on one page: who needs marking or attention, and how each question and point went."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from calaudit.reading.files import write

from ..authoring.misconceptions import MISCONCEPTIONS
from ..folder import Course
from ..running.saved_marks import STORED, Codes
from .likeness import twins
from .pages import render
from .rubric import Question, questions
from .standing import Standing, Standings

STRUGGLING = 0.5  # Of the automatic marks.


@dataclass(frozen=True)
class Outcome:
    """How the class did on one question."""

    question: Question
    scores: list[float]
    waiting: list[str]  # The students who have no mark for it yet.
    ticks: dict[str, list[float]]  # By the rubric's point.
    by_marker: dict[str, list[float]]
    alike: list[list[str]]  # Groups of students with nearly the same answer.


def status_line(found: Standings) -> str:
    counts = Counter(own.status for own in found.students)
    return ", ".join(f"{number} {status}" for status, number in counts.most_common())


def write_summary(course: Course, found: Standings) -> Path:
    counts = Counter(tag for own in found.markable for tag in own.record.misconceptions)
    page = render(
        "summary.html",
        found=found,
        statuses=status_line(found),
        outcomes=[_outcome(question, found.markable) for question in questions(course).values()],
        misconceptions=[(MISCONCEPTIONS.get(tag, tag), n) for tag, n in counts.most_common()],
        attention=[(own, notes) for own in found.students if (notes := _notes(own, found))],
        simulated=sum(own.student.startswith("simulated-") for own in found.students),
        late=sum(own.late for own in found.students),
        names={own.student: own.name for own in found.students},
        code=Codes.load(course).of if (course.root / STORED).is_file() else None,
        mean=mean,
    )
    write(course.root / "summary.html", str(page))
    return course.root / "summary.html"


def _outcome(question: Question, students: list[Standing]) -> Outcome:
    name = question.name
    scores = [own.marks[name] for own in students if name in own.marks]
    waiting = [own.student for own in students if name not in own.marks]
    wrote = [own for own in students if own.record.answers[name].is_written]
    ticks, by_marker = defaultdict(list), defaultdict(list)
    for own in (own for own in wrote if name in own.marks):
        mark = own.record.marking(name).counted
        by_marker[mark.marker].append(own.marks[name])
        for box, tick in zip(mark.boxes, mark.ticks, strict=True):
            ticks[box].append(tick)
    alike = _alike({own.student: own.record.answers[name].text for own in wrote})
    return Outcome(question, scores, waiting, ticks, dict(sorted(by_marker.items())), alike)


def _alike(texts: dict[str, str]) -> list[list[str]]:
    """Group the students whose answers are nearly the same, directly or through another's."""
    students = list(texts)
    groups: list[set[int]] = []
    for place, others in enumerate(twins(texts.values())):
        if others:
            group = {place, *others}
            linked = [old for old in groups if old & group]
            groups = [old for old in groups if not old & group] + [group.union(*linked)]
    return sorted(sorted(students[place] for place in group) for group in groups)


def _notes(own: Standing, found: Standings) -> list[str]:
    if own.can_be_marked and (own.auto_points or 0) < STRUGGLING * found.auto_max:
        return [*own.notes, f"Only {own.auto_points or 0:g} automatic marks."]
    return own.notes
