"""The questions: their wording from the notebook, and their checklists from rubric.md."""

import re
from dataclasses import dataclass

from nbgrader import utils

from calaudit.reading.files import decode, read_bytes

from ..cells import cell_name, is_written
from ..folder import NOTEBOOK, Course, read_notebook

HEADING = re.compile(r"^#+ (Q\d+\b.*?)(?: \(\d[^)]*\))?[ \t]*$", re.MULTILINE)
BOX = re.compile(r"^[-*] \[[ xX]\] (.*(?:\n +\S.*)*)\n?", re.MULTILINE)


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    points: float
    written: bool
    wording: str  # This, the note and the examples are Markdown.
    boxes: list[str]
    note: str  # The note and the examples may give the answer, so course feedback has neither.
    examples: str


def questions(course: Course) -> dict[str, Question]:
    """Read every question that has marks, by the name of its cell and in the notebook's order."""
    rubric = decode(read_bytes(course.root / "rubric.md"), "rubric.md").replace("\r\n", "\n")
    found, title, wording = {}, "", ""
    for cell in read_notebook(course.release() / f"{NOTEBOOK}.ipynb").cells:
        name = str(cell_name(cell))
        if utils.is_grade(cell):
            section = re.search(rf"^## {re.escape(name)}\s*$(.*?)(?=^## |\Z)", rubric, re.M | re.S)
            checklist, mark, examples = (section[1] if section else "").partition("\n### ")
            found[name] = Question(
                name=name,
                title=title or name,
                points=float(cell.metadata.nbgrader.points),
                written=is_written(cell),
                wording=wording,
                boxes=[" ".join(box.split()) for box in BOX.findall(checklist)],
                note=BOX.sub("", checklist).strip(),
                examples=mark + examples,
            )
            title, wording = "", ""
        elif cell.cell_type == "markdown" and (heading := HEADING.search(cell.source)):
            title, wording = heading[1], cell.source[heading.end() :]
    return found
