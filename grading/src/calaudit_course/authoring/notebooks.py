"""From the text in grading/notebooks to nbgrader's source notebooks, and on to the student kit.

The text is a Jinja template. `{{cases}}` and the like are a story's words, and `{% if short %}`
marks what the 50-minute lab changes. To regenerate labs/, run
`python -m calaudit_course.authoring.notebooks`.
"""

import re
import shutil
import tempfile
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from calaudit.lab.kit import KIT
from calaudit.lab.student import stamp
from calaudit.reading.files import write

from ..folder import ASSIGNMENT, NOTEBOOK, PRACTICE, Course
from ..sources import SOURCES
from ..story import Story
from .handouts import handouts
from .questions import bring_into_line, refresh
from .release import release

SET_UP = """\
import glob, importlib.util, runpy

if not importlib.util.find_spec("calaudit"):  # As on Colab: install it from the course's wheel.
    wheels = sorted(glob.glob("calaudit-*.whl"))
    assert wheels, "Upload your course's .whl file (Files, on the left), and run this cell again."
    runpy.run_path(f"{wheels[-1]}/calaudit/lab/colab", run_name="__main__")

"""
# With this tag, Run All goes on past an unfinished cell, and so reaches `lab.ready()` at the end.
GO_ON = "raises-exception"


def read_source(
    path: Path, story: Story | None = None, short: bool = False, public: bool = False
) -> NotebookNode:
    """Make a source notebook. `public` says that its archives are the package's own."""
    text = (story or Story.load()).fill(path.read_text("utf-8"), short=short, public=public)
    # Each heading starts a new cell, so that a question is easy to delete.
    notebook = jupytext.reads(text, fmt={"extension": ".md", "split_at_heading": True})
    notebook.metadata.pop("jupytext", None)
    for number, cell in enumerate(notebook.cells, 1):
        _tag(cell, f"{path.stem}-{number}", assessed=path.stem == NOTEBOOK)
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    first.source = SET_UP + first.source
    if path.stem == NOTEBOOK:
        bring_into_line(notebook)
    return notebook


def _tag(cell: NotebookNode, plain_name: str, assessed: bool) -> None:
    """Turn a cell's short tag (answer=, test=, written= or name=) into nbgrader's metadata."""
    tags, cell.metadata = cell.metadata, NotebookNode()
    named = [tags[tag] for tag in ("answer", "test", "written", "name") if tag in tags]
    cell.id = named[0] if named else plain_name
    solution, grade = "answer" in tags or "written" in tags, "points" in tags
    cell.source = re.sub(r"\n+(?=### \w+ SOLUTION)", "\n", cell.source)  # It would leave a gap.
    if cell.cell_type == "code":
        cell.metadata["tags"] = [GO_ON]
    if named or assessed:
        cell.metadata["nbgrader"] = {
            "schema_version": 3,
            "grade_id": cell.id,
            "solution": solution,
            "grade": grade,
            "locked": not solution,
            "task": False,
        } | ({"points": tags["points"]} if grade else {})


def write_sources(course: Course, short: bool = False) -> None:
    """Write the notebooks, the handouts, the rubric and the simulated students of a new course.

    The marked notebook is one assignment. The others are a second one, which is not graded.
    """
    own = stamp(course.source() / "archives" / "lab")
    public = not short and own == stamp(KIT / "archives" / "lab")
    for path in sorted(SOURCES.glob("notebooks/[0-9]*.md")):
        notebook, assessed = read_source(path, course.story, short, public), path.stem == NOTEBOOK
        if assessed:
            for cell in notebook.cells:
                cell.source = cell.source.replace("lab.start()", f'lab.start(archives="{own}")')
        folder = course.source(ASSIGNMENT if assessed else PRACTICE)
        write(folder / f"{path.stem}.ipynb", nbformat.writes(notebook) + "\n")
    for name, text in handouts().items():
        write(course.source(PRACTICE) / name, text)
    for source, folder in [
        (SOURCES / "notebooks" / "help.md", course.source(PRACTICE)),
        (SOURCES / "rubric.md", course.root),
        (SOURCES / "simulated.toml", course.root),
    ]:
        write(folder / source.name, course.story.fill(source.read_text("utf-8"), short=short))
    refresh(course)


def student_kit() -> dict[str, bytes]:
    """Make what labs/ should hold."""
    with tempfile.TemporaryDirectory() as folder:
        course = Course.create(Path(folder))
        shutil.copytree(KIT / "archives" / "lab", course.source() / "archives" / "lab")
        write_sources(course)
        files = release(course)
    return {name: content for name, content in files.items() if not name.startswith("archives/")}


if __name__ == "__main__":
    for name, content in student_kit().items():
        write(KIT / "labs" / name, content)
