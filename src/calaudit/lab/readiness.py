"""The last look before handing in: the id, each question's state, and the written answers."""

import json
import os
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..words import count, listing, word_count
from . import check, history, student
from .marks import Mistake, unattended, wrapped

NOTEBOOK = "2-audit.ipynb"
PLACEHOLDER = "Replace this line with your answer."


@dataclass(frozen=True)
class Written:
    cell: str
    fewest: int
    most: int


QUESTIONS: list[check.Check | Written] = [
    check.event, check.plan, check.faults, check.table, check.ece, check.aggregate_diagram,
    check.stratified_diagram, Written("q8-cancellation", 60, 120), check.verdicts, check.mixture,
    check.domain, Written("q12-statement", 120, 200),
]  # fmt: skip


def ready() -> None:
    """Say whether the notebook that calls this is ready to hand in."""
    if unattended():
        return
    notebook = check.callers_variables()
    student_id, path = notebook.get("STUDENT_ID", ""), _saved_notebook(notebook)
    try:
        print(f"Id   {student_id}, which picks {student.archive(student_id).name}. Is it yours?")
    except InputError as error:
        raise Mistake(f"run the cells from the top first. {error}") from None
    cells = _named_cells(path) if path.is_file() else None

    states = {}
    for number, question in enumerate(QUESTIONS, 1):
        name = f"Q{number}"
        if isinstance(question, check.Check):
            states[name] = _checked(question, notebook)
        elif cells is None:
            states[name] = f"? Cannot see it. Check for {question.fewest} to {question.most} words."
        else:
            states[name] = _counted(name, question, cells.get(question.cell), student_id)
        print(wrapped(f"{name:4} {states[name]}"))

    problems = [name for name, state in states.items() if state.startswith(("✗", "⚠"))]
    if cells and str(student_id) not in "".join(cells.get("student-id", {}).get("source", "")):
        problems.append("the id, which is not in the saved file")
    ready = "READY to hand in." if cells else "The code is ready. Check Q8 and Q12 yourself."
    print(f"\nNOT READY: see {listing(problems, most=13)}." if problems else f"\n{ready}")
    if cells is None:
        print("Written answers are read from the saved notebook, and none is in this folder.")
    else:
        saved = datetime.fromtimestamp(path.stat().st_mtime)
        print(f"Written answers are read from {path.name}, as saved at {saved:%H:%M}.")
        print("If you have typed since, save and run this cell again.")
    print("This check cannot see whether a ☐ answer is right, or text outside the answer cells.")


def _checked(question: check.Check, notebook: dict[str, Any]) -> str:
    try:
        said = question.run(notebook)
    except (Mistake, InputError) as mistake:
        first_sentence, *_ = re.split(r"(?<=[^.]\.) ", str(mistake))
        return f"✗ Not yet: {first_sentence}"
    return said.replace(check.RECORDED, "☐ Recorded.")


def _counted(name: str, question: Written, cell: dict[str, Any] | None, student_id: str) -> str:
    if cell is None:
        return "✗ Cannot find its answer cell. Keep your text under the question."
    text = "".join(cell["source"]).replace(PLACEHOLDER, "")
    words = word_count(text)
    if not words:
        return "✗ Not yet: 0 words. The answer is blank."
    if cell["cell_type"] == "code":
        return (
            f"✗ {count(words, 'word')}, in a cell that became code. Click it, then press Esc and M."
        )
    mark = "☐" if question.fewest <= words else "⚠"
    asked = f"the question asks for {question.fewest} to {question.most}"
    warning = history.note(student_id, name, text, seen_late=True)
    return warning or f"{mark} {count(words, 'word')}; {asked}."


def _saved_notebook(notebook: dict[str, Any]) -> Path:
    """VS Code and Jupyter each say which file is running. Colab keeps it on Drive, out of sight."""
    running = notebook.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
    path = student.HOME / Path(running or NOTEBOOK).name
    return path if path.is_file() else student.HOME / NOTEBOOK


def _named_cells(path: Path) -> dict[str, dict[str, Any]]:
    """Each cell by its name. A split or a copy repeats a name, and the longest is taken."""
    cells = sorted(json.loads(path.read_bytes())["cells"], key=lambda c: len("".join(c["source"])))
    return {c["metadata"].get("nbgrader", {}).get("grade_id", c.get("id")): c for c in cells}
