"""The class on one page: who needs marking or attention, and how each question and point went."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from calaudit.reading.files import write

from ..authoring.misconceptions import MISCONCEPTIONS
from ..course import Course
from ..running.results import Standing, Standings
from .answers import Written, class_answers
from .likeness import twins
from .marks import STORED, Ledger
from .pages import render
from .rubric import Question, questions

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
    ledger, answers = Ledger.load(course), class_answers(course, found)
    counts = Counter(tag for own in found.students for tag in sorted(own.misconceptions))
    page = render(
        "summary.html",
        found=found,
        statuses=status_line(found),
        outcomes=[_outcome(q, found, answers, ledger) for q in questions(course).values()],
        misconceptions=[(MISCONCEPTIONS.get(tag, tag), n) for tag, n in counts.most_common()],
        attention=[(own, notes) for own in found.students if (notes := _notes(own, found))],
        simulated=sum(own.student.startswith("simulated-") for own in found.students),
        late=sum(own.late for own in found.students),
        names={own.student: own.name for own in found.students},
        code=ledger.code if (course.root / STORED).is_file() else None,
        mean=mean,
    )
    write(course.root / "summary.html", str(page))
    return course.root / "summary.html"


def _outcome(
    question: Question, found: Standings, answers: list[Written], ledger: Ledger
) -> Outcome:
    marks = {own.student: own.marks.get(question.name) for own in found.students if own.marks}
    given = [answer for answer in answers if answer.question == question.name and answer.attempted]
    ticks, by_marker = defaultdict(list), defaultdict(list)
    for answer in given:
        if answer.score is None:
            continue
        mark = ledger.behind(answer.student, question, answer.digest, answer.score)
        by_marker[mark.marker if mark else "in Formgrader"].append(answer.score)
        for box, tick in zip(mark.boxes, mark.ticks, strict=True) if mark else []:
            ticks[box].append(tick)
    scores = [score for score in marks.values() if score is not None]
    waiting = [student for student, score in marks.items() if score is None]
    return Outcome(question, scores, waiting, ticks, dict(sorted(by_marker.items())), _alike(given))


def _alike(answers: list[Written]) -> list[list[str]]:
    groups: list[set[int]] = []
    for place, others in enumerate(twins(answer.text for answer in answers)):
        if others:
            group = {place, *others}
            linked = [old for old in groups if old & group]
            groups = [old for old in groups if not old & group] + [group.union(*linked)]
    return sorted(sorted(answers[place].student for place in group) for group in groups)


def _notes(own: Standing, found: Standings) -> list[str]:
    if own.marks and (own.auto_points or 0) < STRUGGLING * found.auto_max:
        return [*own.notes, f"Only {own.auto_points or 0:g} automatic marks."]
    return own.notes
