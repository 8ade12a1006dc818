"""Each student's feedback: one self-contained page or, for Canvas, a notebook."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from nbconvert import HTMLExporter
from nbformat import NotebookNode, v4

from calaudit.reading.files import write

from ..authoring.misconceptions import TAG
from ..cells import cell_name, is_test, printed
from ..folder import ASSIGNMENT, Course, read_notebook
from ..migration import open_course
from ..running.records import Answer
from ..running.template import Attachments
from .key import archive_keys, key_panel
from .pages import from_markdown, given_prose, harmless, prose, render
from .rubric import Question, questions
from .standing import BLANK, HELD, NO_ID, NOT_GRADED, Standing, Standings, standings
from .typed import PICTURE, as_typed, inline_pictures

RECEIPTS = ("timestamp.txt", "submission_secret.txt")  # nbgrader addresses feedback by these.
MET = {1: ("✓", "Met"), 0.5: ("½", "Partly met"), 0: ("✗", "Missed")}
EARNED = re.compile(r"^Earned \S+ of \S+\.$", re.MULTILINE)
NO_MARK = {
    BLANK: "Nothing in the notebook that we received is answered, so it may be the wrong file.",
    NOT_GRADED: "This notebook has not been graded yet.",
}
UNMARKED = "This score is provisional: a person has yet to mark some answers."
PROVISIONAL = {
    NO_ID: "This score is provisional: your notebook has no student id. Tell your instructor.",
    HELD: "This score is provisional: some of your work ran differently here than it did for you, "
    "so a person will look at it.",
}


@dataclass(frozen=True)
class Part:
    """What a student is told about one question."""

    question: Question
    score: float | None  # None while it waits for a person.
    findings: list[str]  # What the tests say.
    points: list[tuple[str, float]]  # Each point of the rubric, and how far it was met.
    comment: str
    answer: Answer | None  # If they wrote one.


@dataclass(frozen=True)
class Feedback:
    student: str
    headline: str
    notices: list[str]
    parts: list[Part] = field(default_factory=list)
    cells: list[NotebookNode] = field(default_factory=list)  # As they ran, without the tests.


def write_feedback(course: Course, found: Standings) -> None:
    """Bring every student's page up to date with their marks and comments."""
    given = given_prose(course)
    for feedback in _feedback(course, found, found.students):
        path = course.feedback(feedback.student)
        _update(path, _page("feedback.html", feedback, given))
        for name in RECEIPTS:
            if (receipt := course.submitted(feedback.student).with_name(name)).is_file():
                _update(path.with_name(name), receipt.read_bytes())


def feedback_notebooks(course: Course, found: Standings) -> dict[str, bytes]:
    """Give the same feedback as notebooks: the marks first, and then the student's own cells."""
    given = given_prose(course)
    return {own.student: _notebook(own, given) for own in _feedback(course, found, found.students)}


def self_marking_page(course: Course, found: Standings) -> bytes:
    """Give a lone learner's page. Unlike a student's, it has the keys and the sample answers."""
    (own,), keys = found.students, archive_keys(course)
    (feedback,) = _feedback(course, found, [own])
    answers = own.record.answers
    panels = {name: key_panel(keys[answers[name].archive], name) for name in found.written}
    values = {"found": found, "own": own, "panels": panels, "from_markdown": from_markdown}
    return _page("self_mark.html", feedback, given_prose(course), **values)


class FeedbackExporter(HTMLExporter):
    """Gives `nbgrader generate_feedback` and Formgrader's button the same page."""

    @cached_property
    def course(self) -> Course:
        return open_course(Path(self.config.CourseDirectory.root))

    @cached_property
    def found(self) -> Standings:
        with self.course.locked():
            return standings(self.course)

    def from_notebook_node(  # type: ignore[override]  # As in HTMLExporter, it gives text.
        self, nb: NotebookNode, resources: dict | None = None, **options: Any
    ) -> tuple[str, dict]:
        if not resources or resources["nbgrader"]["assignment"] != ASSIGNMENT:
            return super().from_notebook_node(nb, resources, **options)
        own = [s for s in self.found.students if s.student == resources["nbgrader"]["student"]]
        (feedback,) = _feedback(self.course, self.found, own)
        page = _page("feedback.html", feedback, given_prose(self.course))
        return page.decode(), {**resources, "output_extension": ".html"}


def _feedback(course: Course, found: Standings, students: list[Standing]) -> Iterator[Feedback]:
    asked = questions(course)
    for own in students:
        if not own.can_be_marked:
            advice = "This is not a zero. Ask your instructor what to do next."
            yield Feedback(
                own.student, "No mark yet", [NO_MARK.get(own.status, own.reason), advice]
            )
            continue
        notebook = read_notebook(course.autograded(own.student))
        named = {cell_name(cell): cell for cell in notebook.cells}
        parts = [_part(own, question, named[name]) for name, question in asked.items()]
        cells = [cell for cell in notebook.cells if not is_test(cell)]
        for cell in cells:
            if cell.cell_type == "code":
                cell.outputs = [harmless(output) for output in cell.outputs]
        yield Feedback(own.student, *_heading(own, found), parts, cells)


def _heading(own: Standing, found: Standings) -> tuple[str, list[str]]:
    if own.total is not None:
        notices = [f"{own.penalty:g} was taken off for lateness."] if own.penalty else []
        return f"{own.total:g} of {found.total_max:g}", notices
    marked = sum(found.points[name] for name in own.marks)
    headline = f"{sum(own.marks.values()):g} of {marked:g} so far"
    return headline, [PROVISIONAL.get(own.status, UNMARKED)]


def _part(own: Standing, question: Question, cell: NotebookNode) -> Part:
    name = question.name
    answer, mark = own.record.answers[name], own.record.marking(name).counted
    if not question.written:
        findings = _findings(cell)
        if mark.score is not None:
            findings.append("A marker looked at this answer, and set its mark.")
    else:
        findings = [] if answer.is_written else ["No answer was found under this question."]
    if mark.extra_credit and name in own.marks:
        findings.append(f"This includes {mark.extra_credit:g} of extra credit.")
    points = list(zip(mark.boxes, mark.ticks, strict=True))
    written = answer if answer.is_written else None
    return Part(
        question, own.marks.get(name), findings, points, own.comments.get(name, ""), written
    )


def _findings(test: NotebookNode) -> list[str]:
    """List what a test printed. Its source and its tracebacks would give the hidden part away."""
    lines = [line.strip() for line in TAG.sub("", EARNED.sub("", printed(test))).splitlines()]
    for error in (output for output in test.outputs if output.output_type == "error"):
        said = f"{error.ename}: {error.evalue[:200]}"
        if error.ename in ("KeyboardInterrupt", "CellTimeoutError"):
            said = "your code ran past the time limit."
        lines.append(f"No marks here, because the test could not finish: {said}")
    return [line for line in lines if line]


def _update(path: Path, content: bytes) -> None:
    if not path.is_file() or path.read_bytes() != content:
        write(path, content)


def _page(template: str, feedback: Feedback, given: set[str], **more: Any) -> bytes:
    values = {"given": given, "prose": prose, "as_typed": as_typed, "met": MET}
    return render(template, feedback=feedback, **values, **more).encode(errors="replace")


def _notebook(feedback: Feedback, given: set[str]) -> bytes:
    cells = [_markdown(f"# Week 12 feedback: {feedback.headline}", *map(_fenced, feedback.notices))]
    for part in feedback.parts:
        cells.append(_part_cell(part))
        if part.answer:
            cells.append(_typed_cell(part.answer.text, part.answer.attachments, "**Your answer**"))
    if feedback.cells:
        cells.append(_markdown("# Your notebook, as it ran"))
    for cell in feedback.cells:
        if cell.cell_type == "code" or cell.source in given:
            cells.append(NotebookNode(cell, metadata=NotebookNode()))
        else:
            cells.append(_typed_cell(cell.source, cell.get("attachments", {})))
    for number, cell in enumerate(cells):
        cell.id = f"feedback-{number}"
    notebook = v4.new_notebook(metadata={"language_info": {"name": "python"}})
    return v4.writes(NotebookNode(notebook, cells=cells)).encode(errors="replace")


def _typed_cell(text: str, pictures: Attachments, *heading: str) -> NotebookNode:
    """Make a cell with a student's text as typed, and then its pictures."""
    return _markdown(*heading, _fenced(PICTURE.sub("[picture]", text)), *inline_pictures(pictures))


def _part_cell(part: Part) -> NotebookNode:
    question = part.question
    score = "not marked yet" if part.score is None else f"{part.score:g} of {question.points:g}"
    blocks = [f"## {question.title}: {score}"]
    if part.findings:
        blocks.append(_fenced("\n".join(part.findings)))
    if part.points:
        blocks.append("\n".join(f"- **{' '.join(MET[tick])}:** {box}" for box, tick in part.points))
    if part.comment:
        blocks += ["**Marker's comment**", _fenced(part.comment)]
    return _markdown(*blocks)


def _markdown(*blocks: str) -> NotebookNode:
    """Make a text cell. `v4.new_markdown_cell` would validate each one, which is slow."""
    return NotebookNode(cell_type="markdown", metadata=NotebookNode(), source="\n\n".join(blocks))


def _fenced(text: str) -> str:
    """Have Markdown leave a text as typed, with more backticks than the text has in a row."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
