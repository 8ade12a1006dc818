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
from ..course import Course
from ..step import cell_name
from .answers import graded_notebook
from .pages import render

WET_SEASON = {"dry": 0.1, "wet": 0.9}  # The what-if of Q10, in the bin that starts at 40%.
AUDIT_ALL = """\
import json, os, pathlib, sys
sys.path.insert(0, os.getcwd())
from calaudit.lab.student import audit_file
audits = {path.name: audit_file(path) for path in pathlib.Path("lab").glob("variant-*.csv")}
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
    draft: str
    view: dict[str, Any]  # As audit.json has it.

    def bins(self) -> dict[str, list[Counts]]:
        """By each bin's range: its conditions, and then their sum."""
        bins: dict[str, list[Counts]] = {}
        for condition, group in [*self.view["strata"].items(), ("both", self.view["aggregate"])]:
            for row in (row for row in group["bins"] if row["n"]):
                expected = row["n"] * row["mean_probability"]
                counts = Counts(condition, row["n"], expected, row["successes"], row["verdict"])
                bins.setdefault(words.span(row["lower"], row["upper"]), []).append(counts)
        return bins

    def wet_season(self) -> float:
        middle = self.bins()["40–60%"]
        return sum(WET_SEASON.get(row.condition, 0) * row.successes / row.n for row in middle)


def is_statement(question: str) -> bool:
    """The statement is marked against the domain. Any other question gets the bins' counts."""
    return "statement" in question


def key_panel(key: Key | None, question: str) -> Markup:
    if key is None:
        return Markup("No key: this notebook declares no student id.")
    template = "key_domain.html" if is_statement(question) else "key_counts.html"
    return render(template, key=key, span=words.span, points=words.points)


def own_what_if(course: Course, student: str) -> str:
    """The rubric asks for their own figure. Q10's cell shows (wet_season, breaking_share)."""
    cells = [cell for cell in graded_notebook(course, student).cells if cell_name(cell) == "q10"]
    for output in cells[-1].get("outputs", []) if cells else []:
        shown = output.get("data", {}).get("text/plain", "")
        if found := re.match(r"\((?:np\.\w+\()?([01]\.\d+)\)?,", shown):
            return f"This student's own Q10 gave {float(found[1]):.0%}."
    return ""


def archive_keys(course: Course) -> dict[str, Key]:
    """The course's own wheel audits each archive, so a key says what its students were shown."""
    files = files_under(course.source() / "archives" / "lab")
    return _audited(course_wheel(course), tuple((n, p.read_bytes()) for n, p in files.items()))


@lru_cache(maxsize=1)  # Formgrader asks again for each page.
def _audited(wheel: Wheel, files: tuple[tuple[str, bytes], ...]) -> dict[str, Key]:
    with tempfile.TemporaryDirectory() as folder:
        wheel.unpack(Path(folder))
        for name, content in files:
            write(Path(folder, "lab", name), content)
        done = subprocess.run([sys.executable, "-c", AUDIT_ALL], capture_output=True, cwd=folder)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"The course's archives could not be audited for the key: {reason}")
    return {
        name: Key(draft, next(iter(audit["views"].values())))
        for name, (draft, audit) in json.loads(done.stdout).items()
    }
