"""The written questions: their wording from the notebook, and their checklists from rubric.md."""

import re
from dataclasses import dataclass

import nbformat
from nbgrader import utils

from calaudit.reading.files import decode, read_bytes

from ..course import NOTEBOOK, Course
from ..step import cell_name, is_written

HEADING = re.compile(r"^#+ (Q\d+\b.*?)(?: \(\d[^)]*\))?[ \t]*$", re.MULTILINE)
BOX = re.compile(r"^[-*] \[[ xX]\] (.*(?:\n +\S.*)*)\n?", re.MULTILINE)


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    points: float
    written: bool
    cells: list[str]  # The answer cells that lead up to it, which is where comments are kept.
    wording: str  # This, the note and the examples are Markdown.
    boxes: list[str]
    note: str
    examples: str


def questions(course: Course) -> dict[str, Question]:
    """Every question that has marks, by the name of its cell and in the notebook's order."""
    rubric = decode(read_bytes(course.root / "rubric.md"), "rubric.md").replace("\r\n", "\n")
    found, title, wording, cells = {}, "", "", []
    for cell in nbformat.read(course.release() / f"{NOTEBOOK}.ipynb", 4).cells:
        name = str(cell_name(cell))
        if utils.is_solution(cell):
            cells.append(name)
        if utils.is_grade(cell):
            section = re.search(rf"^## {re.escape(name)}\s*$(.*?)(?=^## |\Z)", rubric, re.M | re.S)
            checklist, mark, examples = (section[1] if section else "").partition("\n### ")
            found[name] = Question(
                name=name,
                title=title or name,
                points=float(cell.metadata.nbgrader.points),
                written=is_written(cell),
                cells=cells,
                wording=wording,
                boxes=[" ".join(box.split()) for box in BOX.findall(checklist)],
                note=BOX.sub("", checklist).strip(),
                examples=mark + examples,
            )
            title, wording, cells = "", "", []
        elif cell.cell_type == "markdown" and (heading := HEADING.search(cell.source)):
            title, wording = heading[1], cell.source[heading.end() :]
    return found
