"""From the text in grading/notebooks to nbgrader's source notebooks, and on to the student kit.

Run `python -m calaudit_course.authoring.notebooks` to regenerate labs/.
"""

import builtins
import re
import tempfile
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from calaudit.lab import outline, student
from calaudit.lab.kit import KIT
from calaudit.reading.files import write

from ..course import ASSIGNMENT, NOTEBOOK, PRACTICE, Course
from ..sources import SOURCES
from .handouts import handouts
from .release import release

SET_UP = """\
import glob, importlib.util, runpy

if not importlib.util.find_spec("calaudit"):  # As on Colab: install it from the course's wheel.
    wheels = sorted(glob.glob("calaudit-*.whl"))
    assert wheels, "Upload your course's .whl file (Files, on the left), and run this cell again."
    runpy.run_path(f"{wheels[-1]}/calaudit/lab/colab", run_name="__main__")

"""
REMINDERS = "import calaudit.lab.reminders  # If a cell above has not run, this says which.\n\n"


def read_source(path: Path) -> NotebookNode:
    """Turn each cell's short tag (answer=, test=, written= or name=) into nbgrader's metadata."""
    notebook = jupytext.read(path, fmt="md")
    notebook.metadata.pop("jupytext", None)
    for number, cell in enumerate(notebook.cells, 1):
        tags, cell.metadata = cell.metadata, NotebookNode()
        named = [tags[tag] for tag in ("answer", "test", "written", "name") if tag in tags]
        cell.id = named[0] if named else f"{path.stem}-{number}"
        solution, grade = "answer" in tags or "written" in tags, "points" in tags
        cell.source = re.sub(r"\n+(?=### \w+ SOLUTION)", "\n", cell.source)  # It would leave a gap.
        if named or path.stem == NOTEBOOK:
            cell.metadata["nbgrader"] = {
                "schema_version": 3,
                "grade_id": cell.id,
                "solution": solution,
                "grade": grade,
                "locked": not solution,
                "task": False,
            } | ({"points": tags["points"]} if grade else {})
    first, *later = (cell for cell in notebook.cells if cell.cell_type == "code")
    first.source = SET_UP + first.source
    for cell in filter(_needs_reminders, later):
        cell.source = REMINDERS + cell.source
    return notebook


def _needs_reminders(cell: NotebookNode) -> bool:
    """Does it use a name from another cell? A check gives its own reminders."""
    if "from calaudit.lab import check" in cell.source:
        return False
    return bool(outline.code_cell("", cell.source).reads - set(dir(builtins)))


def write_sources(course: Course) -> None:
    """The assessed notebook is one assignment. The rest are another, which is not graded."""
    own = course.source() / "archives" / "lab"
    stamp = student.stamp(own if own.is_dir() else KIT / "archives" / "lab")
    for path in sorted((SOURCES / "notebooks").glob("*.md")):
        notebook, assessed = read_source(path), path.stem == NOTEBOOK
        if assessed:
            for cell in notebook.cells:
                cell.source = cell.source.replace("lab.start()", f'lab.start(archives="{stamp}")')
        folder = course.source(ASSIGNMENT if assessed else PRACTICE)
        write(folder / f"{path.stem}.ipynb", nbformat.writes(notebook) + "\n")
    for name, text in handouts().items():
        write(course.source(PRACTICE) / name, text)


def student_kit() -> dict[str, bytes]:
    """What labs/ should hold."""
    with tempfile.TemporaryDirectory() as folder:
        course = Course.create(Path(folder))
        write_sources(course)
        return release(course)


if __name__ == "__main__":
    for name, content in student_kit().items():
        write(KIT / "labs" / name, content)
