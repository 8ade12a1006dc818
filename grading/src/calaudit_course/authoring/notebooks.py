"""From the text in grading/notebooks to nbgrader's source notebooks, and on to the student kit.

Run `python -m calaudit_course.authoring.notebooks` to regenerate labs/.
"""

import tempfile
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.converters.base import NbGraderException

from calaudit.errors import InputError
from calaudit.lab.kit import KIT
from calaudit.reading.files import files_under, write

from ..course import ASSIGNMENT, NOTEBOOK, PRACTICE, Course
from ..sources import SOURCES
from .handouts import handouts


def read_source(path: Path) -> NotebookNode:
    """Turn each cell's short tag (answer=, test=, written= or name=) into nbgrader's metadata."""
    notebook = jupytext.read(path, fmt="md")
    notebook.metadata.pop("jupytext", None)
    for number, cell in enumerate(notebook.cells, 1):
        tags, cell.metadata = cell.metadata, NotebookNode()
        named = [tags[tag] for tag in ("answer", "test", "written", "name") if tag in tags]
        cell.id = named[0] if named else f"{path.stem}-{number}"
        solution, grade = "answer" in tags or "written" in tags, "points" in tags
        if cell.source.rpartition("\n")[2].startswith("check.number"):  # It may hold the answer.
            cell.source = f"# Run this to check your answer.\n{cell.source}"
            cell.metadata["jupyter"] = {"source_hidden": True}
        if named or path.stem == NOTEBOOK:
            cell.metadata["nbgrader"] = {
                "schema_version": 3,
                "grade_id": cell.id,
                "solution": solution,
                "grade": grade,
                "locked": not solution,
                "task": False,
            } | ({"points": tags["points"]} if grade else {})
    return notebook


def write_sources(course: Course) -> None:
    """The assessed notebook is one assignment. The rest are another, which is not graded."""
    for path in sorted((SOURCES / "notebooks").glob("*.md")):
        folder = course.source(ASSIGNMENT if path.stem == NOTEBOOK else PRACTICE)
        write(folder / f"{path.stem}.ipynb", nbformat.writes(read_source(path)) + "\n")
    for name, text in handouts().items():
        write(course.source(PRACTICE) / name, text)


def release(course: Course) -> dict[str, bytes]:
    """Have nbgrader make the students' version of both assignments, and return their files."""

    files: dict[str, Path] = {}
    for assignment in (PRACTICE, ASSIGNMENT):
        folders = course.folders(assignment)
        try:
            GenerateAssignment(coursedir=folders, config=course.config, force=True).start()
        except NbGraderException:
            raise InputError(
                f"nbgrader could not release {assignment}. Its reason is above."
            ) from None
        files |= files_under(course.release(assignment))
    return {name: path.read_bytes().replace(b"\r\n", b"\n") for name, path in files.items()}


def student_kit() -> dict[str, bytes]:
    """What labs/ should hold."""
    with tempfile.TemporaryDirectory() as folder:
        course = Course.create(Path(folder))
        write_sources(course)
        return release(course)


if __name__ == "__main__":
    for name, content in student_kit().items():
        write(KIT / "labs" / name, content)
