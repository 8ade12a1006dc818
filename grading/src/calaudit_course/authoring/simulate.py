"""Simulated submissions, for a dry run and for tests. None of them is a person's work."""

import re
import tomllib
from itertools import cycle
from typing import Any

import nbformat
from nbformat import NotebookNode, v4
from nbgrader import utils

from calaudit.errors import InputError
from calaudit.reading.files import write_new

from ..cells import cell_name, is_written
from ..folder import NOTEBOOK, Course

MAX_STUDENTS = 2000


def personas(course: Course) -> dict[str, dict[str, Any]]:
    """Read the kinds of student, without what they say of questions that the notebook lacks."""
    kinds = tomllib.loads((course.root / "simulated.toml").read_text(encoding="utf-8"))
    present = set(map(cell_name, nbformat.read(course.release() / f"{NOTEBOOK}.ipynb", 4).cells))
    kept = {}
    for kind, persona in kinds.items():
        cells = {name: text for name, text in persona.get("cells", {}).items() if name in present}
        if cells or "cells" not in persona:
            loses = [name for name in persona.get("loses", []) if name in present]
            kept[kind] = persona | {"cells": cells, "loses": loses}
    return kept


def submission(
    course: Course, student_id: str, cells: dict[str, str] | None = None
) -> NotebookNode:
    """Fill in the released notebook with the solution, apart from the given answer cells."""
    source = nbformat.read(course.source() / f"{NOTEBOOK}.ipynb", 4)
    answers = {
        cell_name(c): re.sub(r".*### (BEGIN|END) SOLUTION\n?", "", c.source) for c in source.cells
    }
    answers |= {"student-id": f"STUDENT_ID = {student_id!r}"}
    for name, text in (cells or {}).items():  # Text that starts with + follows the solution.
        answers[name] = f"{answers[name]}\n{text[1:]}" if text.startswith("+") else text
    notebook = nbformat.read(course.release() / f"{NOTEBOOK}.ipynb", 4)
    for cell in filter(utils.is_solution, notebook.cells):
        own = is_written(cell) and cell_name(cell) not in (cells or {})
        cell.source = (
            "SIMULATED answer, for trying out the marking." if own else answers[cell_name(cell)]
        )
    label = v4.new_markdown_cell(
        "**SIMULATED SUBMISSION.** A program made this notebook.", id="simulated"
    )
    notebook.cells.insert(0, label)
    return notebook


def simulate(course: Course, students: int | None = None) -> list[str]:
    """Write one student of each kind, or go round the kinds until there are enough."""
    kinds = personas(course)
    count = len(kinds) if students is None else students
    if not 1 <= count <= MAX_STUDENTS:
        raise InputError(f"--students must be from 1 to {MAX_STUDENTS}, not {count}.")
    names = []
    for number, (kind, persona) in zip(range(1, count + 1), cycle(kinds.items())):
        names.append(f"simulated-{number:03}-{kind}")
        notebook = submission(course, f"simulated-{number:03}", persona.get("cells"))
        write_new(course.submitted(names[-1]), nbformat.writes(notebook))
    return names
