"""The last look before handing in. It judges the saved file, because that is what gets marked."""

import json
import os
import re
import subprocess
import textwrap
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from IPython import get_ipython

from ..words import count, listing, word_count
from . import student
from .marks import Mistake, expect, unattended, wrapped
from .written import find_answers

NOTEBOOK = "2-audit.ipynb"
OUTLINE = "calaudit_lab"  # In a notebook's metadata: its questions and cells, as released.
CELL_SECONDS = 60
SHOW_ID = """\
from calaudit import lab
print(f"✓ {STUDENT_ID}, which picks {lab.archive(STUDENT_ID).name}. Make sure that it is yours.")
"""
NO_FILE = """\
This check reads your saved notebook, and cannot find it in this folder. On Colab it is kept in \
Google Drive, so do one of these:
- Choose File → Download → Download .ipynb. Upload that file under Files, on the left, with the \
name {}. Then run this cell again.
- Or restart and run all the cells, and see for yourself that every check shows a ✓."""


@dataclass
class Cell:
    name: str | None  # None for a cell that the student added.
    source: str
    is_code: bool = True
    printed: str = ""
    error: str = ""


def ready() -> None:
    """Run the saved notebook from the top, and say whether it is ready to hand in."""
    if unattended():
        return
    path = _saved_notebook()
    if not path.is_file():
        print(wrapped(NO_FILE.format(NOTEBOOK)))
        return
    saved = json.loads(path.read_bytes())
    advice = f"{path.name} has lost its list of questions. Copy your answers into a fresh notebook."
    expect(OUTLINE in saved["metadata"], advice)
    when = datetime.fromtimestamp(path.stat().st_mtime)
    print(f"Running {path.name}, as you saved it at {when:%H:%M}. Please wait.\n", flush=True)

    states = _states(saved["cells"], saved["metadata"][OUTLINE])
    for label, state in states.items():
        print(textwrap.fill(f"{label:4} {state}", 96, subsequent_indent=" " * 7))
    if problems := [label for label, state in states.items() if state.startswith("✗")]:
        print(f"\nNOT READY: see {listing(problems, most=len(problems))}.")
        print("If you have typed since you last saved, save and run this cell again.")
        print("To see a problem in its own cell, choose Kernel → Restart Kernel and Run All Cells.")
    else:
        print("\nREADY to hand in. If you change anything now, save and run this cell again.")


def _states(stored: list[dict[str, Any]], outline: dict[str, Any]) -> dict[str, str]:
    """Say how the id and each question stand, by their labels. A problem starts with ✗."""
    released, questions = dict(outline["cells"]), outline["questions"]
    cells = [_read(cell, released) for cell in stored]
    answers = find_answers(cells, released, [q["cell"] for q in questions if q["words"]])
    checks = {"Id": Cell("id", SHOW_ID)}
    cells.append(checks["Id"])
    for question in (question for question in questions if not question["words"]):
        name = question["cell"]
        if not any(cell.name == name for cell in cells):  # The grader puts it back too.
            cells.append(Cell(name, ""))
        check = checks[name] = next(cell for cell in cells if cell.name == name)
        check.source, check.is_code = released[name], True
    _run([cell for cell in cells if cell.is_code])

    states = {"Id": _checked(checks["Id"])}
    for question in questions:
        name, words = question["cell"], question["words"]
        state = _counted(answers[name], *words) if words else _checked(checks[name])
        if words and answers[name] and all(cells[i].name != name for i in answers[name]):
            state += " It is not in its answer cell, but the marker will see it."
        if not states.get(question["label"], "").startswith("✗"):
            states[question["label"]] = state
    if not any(check.error for check in checks.values()):  # Otherwise these errors may just follow.
        in_answers = {index for found in answers.values() for index in found}
        for index, cell in enumerate(cells):
            if cell.error and index not in in_answers:
                start = cell.source.strip().splitlines()[0]
                states[f"Cell {index + 1}"] = (
                    f"✗ The cell that starts `{start}` fails: {cell.error}"
                )
    return states


def _run(cells: list[Cell]) -> None:
    """Run cells in a fresh copy of this Python, and fill in what each printed, or its error."""
    # These are slow to import, and grading never needs them.
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import DeadKernelError
    from nbformat import v4

    notebook = v4.new_notebook(cells=[v4.new_code_cell(cell.source) for cell in cells])
    this_python = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook, this_python, allow_errors=True, timeout=CELL_SECONDS, interrupt_on_timeout=True
    )
    settings = os.environ | {"NBGRADER_EXECUTION": "validate"}  # No student is at that notebook.
    try:
        client.execute(cwd=student.HOME, env=settings, stderr=subprocess.DEVNULL, cleanup_kc=True)
    except DeadKernelError:
        advice = "one of your cells ends Python, as exit() would. Take that line out, and save."
        raise Mistake(advice) from None
    for cell, ran in zip(cells, notebook.cells, strict=True):
        for output in ran.outputs:
            cell.printed += output.get("text", "")
            if output.get("ename") in ("Mistake", "InputError"):
                cell.error = output.evalue
            elif output.get("ename") == "KeyboardInterrupt":
                cell.error = f"it takes more than {CELL_SECONDS} seconds."
            elif output.output_type == "error":
                cell.error = f"{output.ename}: {output.evalue}"


def _checked(check: Cell) -> str:
    if check.error:
        first_sentence, *_ = re.split(r"(?<=[^.]\.) ", check.error)
        return f"✗ Not yet: {first_sentence}"
    _, tick, said = check.printed.rpartition("✓")
    return f"✓{said.rstrip()}" if tick else "✓ Its check passes."


def _counted(answer: dict[int, str], fewest: int, most: int | None) -> str:
    words = word_count(" ".join(answer.values()))
    asked = f"The question asks for {fewest} to {most}." if most else ""
    if words < fewest:
        return f"✗ Not yet: your answer has {count(words, 'word')}. {asked}"
    return f"✓ Your answer has {count(words, 'word')}. {asked}"


def _read(stored: dict[str, Any], released: dict[str, str]) -> Cell:
    name = stored["metadata"].get("nbgrader", {}).get("grade_id", stored.get("id"))
    source = "".join(stored["source"])
    return Cell(name if name in released else None, source, stored["cell_type"] == "code")


def _saved_notebook() -> Path:
    """Find the file that is running. VS Code and Jupyter each say which it is."""
    variables = get_ipython().user_ns if get_ipython() else {}
    running = variables.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
    path = student.HOME / Path(running or NOTEBOOK).name
    return path if path.is_file() else student.HOME / NOTEBOOK
