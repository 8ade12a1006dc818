"""What is shown of a graded notebook: nothing that could run, and no hidden test in feedback."""

import re

import mistune
import nh3
from nbformat import NotebookNode, v4
from nbgrader.preprocessors import ClearHiddenTests

from calaudit.lab.marks import TAG

from ..step import CourseStep, cell_name, is_test

BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
STYLE = "<style>#notebook :is(td, th) { padding: 2px 8px } #notebook img { border: 0 }</style>"
to_html = mistune.create_markdown(escape=True, plugins=["table"])


def as_markdown(html: str) -> str:
    """HTML as one block, which Markdown passes through without reading it again."""
    return "<div>" + html.replace("\r", "").replace("\n", "&#10;") + "</div>"


def _clean(html: str) -> str:
    return nh3.clean(html, url_schemes={"data"}, url_relative="deny", tags=nh3.ALLOWED_TAGS - {"a"})


class Harmless(CourseStep):
    """A script in a student's output would run with the marker's rights, outside any sandbox."""

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        nb, resources = super().preprocess(nb, resources)
        nb.metadata.pop("widgets", None)
        nb.cells.append(v4.new_markdown_cell(as_markdown(STYLE)))
        return nb, resources

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict, index: int
    ) -> tuple[NotebookNode, dict]:
        if cell.cell_type != "code":
            cell.cell_type, cell.source = "markdown", as_markdown(_clean(str(to_html(cell.source))))
        for output in cell.get("outputs", []):
            if "data" in output:
                self._keep_safe_types(output)
            elif output.output_type == "stream":
                output.name = "stderr" if output.name == "stderr" else "stdout"
        return cell, resources

    def _keep_safe_types(self, output: NotebookNode) -> None:
        data, size = output.data, output.metadata.get("image/png")
        width = size.get("width") if isinstance(size, dict) else None
        safe = {"text/plain": str(data.get("text/plain", ""))}
        if "text/markdown" in data:
            safe["text/html"] = _clean(str(to_html(str(data["text/markdown"]))))
        if "text/html" in data:
            safe["text/html"] = _clean(str(data["text/html"]))
        for kind in ("image/png", "image/jpeg"):
            if BASE64.fullmatch(str(data.get(kind, ""))):
                safe = {"text/plain": safe["text/plain"], kind: data[kind]}
        output.data = safe
        output.metadata = {"image/png": {"width": width}} if isinstance(width, int) else {}


class ForStudent(CourseStep):
    """Take out the hidden tests, also from tracebacks, and say where a mark is still to come."""

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        details = resources["nbgrader"]
        with self.course.gradebook() as book:
            found = book.find_submission_notebook(
                details["notebook"], details["assignment"], details["student"]
            )
            waiting = {grade.name for grade in found.grades if grade.needs_manual_grade}
        hide = ClearHiddenTests(parent=self)
        for index, cell in enumerate(nb.cells):
            if cell_name(cell) in waiting and not cell.metadata.nbgrader.get("comment"):
                cell.metadata.nbgrader.comment = "Not marked yet."
            if is_test(cell):
                hide.preprocess_cell(cell, resources, index)
                cell.outputs = [
                    _explained(o) for o in cell.outputs if o.output_type != "execute_result"
                ]
        if waiting:
            nb.cells.insert(
                0,
                v4.new_markdown_cell(
                    "**This score is provisional: a person has yet to mark some answers.**"
                ),
            )
        return nb, resources


def _explained(output: NotebookNode) -> NotebookNode:
    if output.output_type == "stream":
        output.text = TAG.sub("", output.text)
    elif output.output_type == "error":
        slow = output.ename in ("KeyboardInterrupt", "CellTimeoutError")
        said = (
            "your code ran past the time limit."
            if slow
            else f"{output.ename}: {output.evalue[:200]}"
        )
        output.traceback = [f"No marks here, because the test could not finish: {said}"]
    return output
