"""The marked notebook's questions, and all that follows from them.

The notebook is the only list of questions. A question starts at a heading such as
"### Q5. The error in one number", and its marks are the points of the graded cells under it.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils

from calaudit.lab.readiness import OUTLINE
from calaudit.lab.written import PLACEHOLDER
from calaudit.reading.files import write
from calaudit.words import listing

from ..cells import cell_name, is_test, is_written
from ..folder import NOTEBOOK, PRACTICE, Course

ANY_HEADING = re.compile(r"^#{1,3} ", re.MULTILINE)
HEADING = re.compile(r"^(#+) (Q\d+)\b\.? *(.*?)(?: \(([^)]*(?:mark|minute)[^)]*)\))? *$", re.M)
REDO = re.compile(r'(?<=redo=")[^"]*')  # What a check tells a student who has changed their id.
HELP_SECTION = re.compile(r"(?<=^## The questions\n).*?(?=^## |\Z)", re.MULTILINE | re.DOTALL)


@dataclass
class Question:
    label: str  # Such as "Q5".
    title: str = ""
    minutes: int = 0
    cells: list[NotebookNode] = field(default_factory=list)

    @property
    def graded(self) -> list[NotebookNode]:
        return list(filter(utils.is_grade, self.cells))

    @property
    def points(self) -> float:
        return sum(float(cell.metadata.nbgrader.points) for cell in self.graded)

    @property
    def is_written(self) -> bool:
        return any(map(is_written, self.cells))

    @property
    def uses_the_archive(self) -> bool:
        return self.is_written or any("STUDENT_ID" in cell.source for cell in self.graded)


def questions_in(notebook: NotebookNode) -> list[Question]:
    """List the questions in order. A graded cell under no such heading goes by its own name."""
    found: list[Question] = []
    current = None
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and not is_written(cell):
            if heading := HEADING.search(cell.source):
                minutes = re.search(r"(\d+) minute", heading[4] or "")
                current = Question(heading[2], heading[3], int(minutes[1]) if minutes else 0)
                found.append(current)
            elif ANY_HEADING.search(cell.source):
                current = None
        if current:
            current.cells.append(cell)
        elif utils.is_grade(cell):
            found.append(Question(str(cell_name(cell)), cells=[cell]))
    return found


def refresh(course: Course) -> None:
    """Bring the marked notebook and the help page into line with the notebook's questions."""
    notebook = nbformat.read(_path(course), 4)
    if OUTLINE not in notebook.metadata:  # Release 0.2.0 or earlier made it, with its own rules.
        return
    bring_into_line(notebook)
    write(_path(course), nbformat.writes(notebook) + "\n")
    page = course.source(PRACTICE) / "help.md"
    if page.is_file():
        section = _help_section(questions_in(notebook))
        write(page, HELP_SECTION.sub(lambda _: section, page.read_text(encoding="utf-8")))


def bring_into_line(notebook: NotebookNode) -> None:
    """Rewrite each number in the notebook that follows from its questions."""
    questions = [question for question in questions_in(notebook) if question.graded]
    for question in questions:
        _state_marks(question)
    total, minutes = sum(q.points for q in questions), sum(q.minutes for q in questions)
    for cell in notebook.cells:
        if "Marked out of" in cell.source:
            cell.source = re.sub(r"(?<=Marked out of )\d+(\.\d+)?", f"{total:g}", cell.source)
            cell.source = re.sub(r"About \d+ minutes", f"About {minutes} minutes", cell.source)
        if is_test(cell):
            cell.source = REDO.sub(_to_redo(questions), cell.source)
            scaled = f"_Marks(out_of={float(cell.metadata.nbgrader.points):g})"
            cell.source = re.sub(r"\b_Marks\([^)]*\)", scaled, cell.source)
    notebook.metadata[OUTLINE] = _outline(notebook, questions)


def loose_ends(course: Course) -> list[str]:
    """Say, in a sentence each, what still depends on a question that has been deleted."""
    notebook = nbformat.read(_path(course), 4)
    if OUTLINE not in notebook.metadata:
        return []
    questions = questions_in(notebook)
    present = {question.label for question in questions if question.graded}
    ends = [
        f"{question.label} has a heading, but no cell that carries marks. Delete the rest of "
        f"{question.label}, or put that cell back."
        for question in questions
        if not question.graded
    ]
    owners = {id(cell): question.label for question in questions for cell in question.cells}
    for cell in notebook.cells:
        place = owners.get(id(cell), f"The cell {cell_name(cell) or cell.id}")
        mentioned = set(re.findall(r"\bQ\d+\b", REDO.sub("", cell.source)))
        for gone in sorted(mentioned - present - {place}):
            ends.append(
                f"{place} depends on {gone}, which is no longer in the notebook. Put {gone} back, "
                f"or reword the text that mentions it, in the notebook and in rubric.md."
            )
    return list(dict.fromkeys(ends))


def _path(course: Course) -> Path:
    return course.source() / f"{NOTEBOOK}.ipynb"


def _state_marks(question: Question) -> None:
    """Put a question's marks in its heading."""
    details = f"{question.points:g} mark{'' if question.points == 1 else 's'}"
    if question.is_written:
        details += ", marked by a person"
    if question.minutes:
        details += f", about {question.minutes} minutes"
    first = question.cells[0]
    if first.cell_type == "markdown":
        first.source = HEADING.sub(rf"\1 \2. \3 ({details})", first.source, count=1)


def _to_redo(questions: list[Question]) -> str:
    labels = [question.label for question in questions if question.uses_the_archive]
    return listing(labels, most=len(labels))


def _outline(notebook: NotebookNode, questions: list[Question]) -> dict[str, object]:
    """Record what `lab.ready()` needs to know of the notebook as students get it."""
    listed, texts = [], {}
    for question in questions:
        for cell in question.graded:
            words = None
            if is_written(cell):
                asking = notebook.cells[notebook.cells.index(cell) - 1]
                limits = re.search(r"(\d+)\s+to\s+(\d+)\s+words", asking.source)
                words = [int(limits[1]), int(limits[2])] if limits else [1, None]
                texts[id(cell)] = PLACEHOLDER
                if asking.cell_type == "markdown" and not utils.is_solution(asking):
                    texts[id(asking)] = asking.source
            else:
                texts[id(cell)] = re.split(r"\n?.*BEGIN HIDDEN TESTS", cell.source)[0]
            listed.append({"label": question.label, "cell": cell_name(cell), "words": words})
    cells = [[cell_name(cell) or cell.id, texts.get(id(cell), "")] for cell in notebook.cells]
    return {"format": 1, "questions": listed, "cells": cells}


def _help_section(questions: list[Question]) -> str:
    questions = [question for question in questions if question.graded]
    lines = ["", "| Question | Marks | Minutes | Marked by |", "|---|--:|--:|---|"]
    for question in questions:
        name = f"{question.label}. {question.title}".removesuffix(". ")
        marker = "a person" if question.is_written else "a test"
        lines.append(f"| {name} | {question.points:g} | {question.minutes or ''} | {marker} |")
    total, minutes = sum(q.points for q in questions), sum(q.minutes for q in questions)
    lines += [f"| **In all** | **{total:g}** | **{minutes}** | |", ""]
    if redo := _to_redo(questions):
        lines += [f"If you change your student id, run all the cells again, and redo {redo}.", ""]
    return "\n".join(lines) + "\n"
