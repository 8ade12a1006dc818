"""What a marker checks an answer against: the key of its archive, and the package's draft."""

import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from markupsafe import Markup

from calaudit import words
from calaudit.errors import InputError
from calaudit.reading.files import files_under, write

from ..authoring.bundle import course_wheel
from ..authoring.wheel import Wheel
from ..cells import cell_name
from ..folder import NOTEBOOK, Course, read_notebook
from .pages import render

WHAT_IF_CELL, WHAT_IF_BIN, WHAT_IF_SHARE = "q10", "40–60%", 0.9  # Of the second condition.
AUDIT_ALL = """\
import json, os, pathlib, sys
sys.path.insert(0, os.getcwd())
import calaudit
paths = pathlib.Path("lab").glob("variant-*.csv")
audits = {path.name: calaudit.audit(path, path.with_name("plan.toml")) for path in paths}
print(json.dumps({name: [audit.statement, audit.to_dict()] for name, audit in audits.items()}))
"""


@dataclass(frozen=True)
class Counts:
    condition: str
    n: int
    expected: float
    successes: int
    verdict: str


@dataclass(frozen=True)
class Key:
    """The right reading of one archive."""

    draft: str  # The statement that the package writes.
    view: dict[str, Any]  # As audit.json has it.
    words: dict[str, str]  # Those of the course's story.
    has_what_if: bool  # Whether the course's notebook has that question.

    def bins(self) -> dict[str, list[Counts]]:
        """Give the counts of each bin by its range: each condition's, and then their sum."""
        bins: dict[str, list[Counts]] = {}
        for condition, group in [*self.view["strata"].items(), ("both", self.view["aggregate"])]:
            for row in (row for row in group["bins"] if row["n"]):
                expected = row["n"] * row["mean_probability"]
                counts = Counts(condition, row["n"], expected, row["successes"], row["verdict"])
                bins.setdefault(words.span(row["lower"], row["upper"]), []).append(counts)
        return bins

    def what_if(self) -> float:
        """Work out the middle bin's frequency if most cases were of the second condition."""
        shares = {self.words["first"]: 1 - WHAT_IF_SHARE, self.words["second"]: WHAT_IF_SHARE}
        middle = self.bins()[WHAT_IF_BIN]
        return sum(shares.get(row.condition, 0) * row.successes / row.n for row in middle)


def is_statement(question: str) -> bool:
    """Say whether a question is marked against the domain. Any other gets the bins' counts."""
    return "statement" in question


def key_panel(key: Key | None, question: str) -> Markup:
    if key is None:
        return Markup("No key: this notebook declares no student id.")
    template = "key_domain.html" if is_statement(question) else "key_counts.html"
    what_if = {"bin": WHAT_IF_BIN, "share": WHAT_IF_SHARE}
    return render(template, key=key, what_if=what_if, span=words.span, points=words.points)


def own_what_if(course: Course, student: str) -> str:
    """Quote the student's own what-if frequency, which is the first number that its cell shows."""
    cells = read_notebook(course.autograded(student)).cells
    for output in (o for cell in cells if cell_name(cell) == WHAT_IF_CELL for o in cell.outputs):
        shown = output.get("data", {}).get("text/plain", "")
        if found := re.match(r"\((?:np\.\w+\()?([01]\.\d+)\)?,", shown):
            return f"This student's own {WHAT_IF_CELL.upper()} gave {float(found[1]):.0%}."
    return ""


def archive_keys(course: Course) -> dict[str, Key]:
    """Audit each archive with the course's own wheel, so a key says what students were shown."""
    files = files_under(course.source() / "archives" / "lab")
    audits = _audited(course_wheel(course), tuple((n, p.read_bytes()) for n, p in files.items()))
    cells = read_notebook(course.release() / f"{NOTEBOOK}.ipynb").cells
    has_what_if, told = WHAT_IF_CELL in map(cell_name, cells), course.story.words()
    return {
        name: Key(draft, next(iter(audit["views"].values())), told, has_what_if)
        for name, (draft, audit) in audits.items()
    }


@lru_cache(maxsize=1)  # Formgrader asks again for each page.
def _audited(wheel: Wheel, files: tuple[tuple[str, bytes], ...]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        wheel.unpack(Path(folder))
        for name, content in files:
            write(Path(folder, "lab", name), content)
        done = subprocess.run([sys.executable, "-c", AUDIT_ALL], capture_output=True, cwd=folder)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"The course's archives could not be audited for the key: {reason}")
    return json.loads(done.stdout)
