"""Beside each written answer in Formgrader: that variant's key, and the rubric as a checklist."""

import re
from functools import cache
from pathlib import Path

from nbformat import NotebookNode, v4
from nbgrader import utils

from ..step import CourseStep, cell_name, is_written, printed
from .display import as_markdown

DECLARED = re.compile(r"Student id: (.*)\nArchive: (variant-\d\d\.csv)")


def declared(notebook: NotebookNode) -> tuple[str, str] | None:
    """The id that the student typed and the archive that it picked, as the run printed them."""
    text = "".join(printed(cell) for cell in notebook.cells if cell_name(cell) == "declared-id")
    found = DECLARED.search(text)
    return (found[1][:80], found[2]) if found else None


def checklist(rubric: str, name: str) -> list[str]:
    section = re.search(rf"^## {re.escape(name)}\s*$(.*?)(?=^## |\Z)", rubric, re.M | re.S)
    return re.findall(r"^- \[ \] (.*)", section[1], re.M) if section else []


class MarkerKey(CourseStep):
    """The key is added as the page is drawn. It is never stored where feedback could take it."""

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        if "submission_id" not in resources:  # Only Formgrader sets this.
            return nb, resources
        from .pages import render

        rubric = (self.course.root / "rubric.md").read_text(encoding="utf-8")
        student = declared(nb)
        key = _key(self.course.source() / "archives" / "lab" / student[1]) if student else None
        cells, names = [], []
        for cell in nb.cells:
            cells.append(cell)
            if is_written(cell) and (boxes := checklist(rubric, name := str(cell_name(cell)))):
                names.append(name)
                panel = render("marker.html", name=name, boxes=boxes, student=student, key=key)
                cells.append(v4.new_markdown_cell(as_markdown(str(panel))))
        points = {cell_name(c): c.metadata.nbgrader.points for c in nb.cells if utils.is_grade(c)}
        top = render("marker_top.html", names=names, points=points).replace("\n", " ")
        nb.cells = [v4.new_markdown_cell(as_markdown(str(top)))] * bool(names) + cells
        return nb, resources


@cache
def _key(archive: Path) -> dict | None:
    from calaudit.lab.student import audit_file
    from calaudit.show import tables

    if not archive.is_file():
        return None
    view = audit_file(archive).view
    expected = (view.table["n"] * view.table["mean_probability"]).round().astype(int)
    bins = tables.bins(view.table)
    bins.insert(3, "expected", expected)
    middle = view.table.query("lower == 0.4")["observed"]
    return {
        "bins": bins.drop(columns="95% interval"),
        "paragraphs": [p for p in view.domain.paragraphs if p.heading not in ("Overall", "Limits")],
        "wet_season": float(middle @ [0.1, 0.9]),
    }
