"""What a marker checks an answer against: the key of its archive, and the package's draft."""

import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from calaudit import words
from calaudit.errors import InputError

from ..authoring.bundle import course_wheel
from ..course import Course
from ..step import cell_name
from .answers import graded_notebook
from .pages import render

if TYPE_CHECKING:
    from calaudit.findings.domain import Domain

WET_SEASON = {"dry": 0.1, "wet": 0.9}  # The what-if of Q10, in the bin that starts at 40%.
PRINT_DRAFTS = """\
import json, pathlib, sys
sys.path.insert(0, sys.argv[1])
from calaudit.lab.student import audit_file
print(json.dumps([audit_file(pathlib.Path(path)).statement for path in sys.argv[2:]]))
"""


@dataclass(frozen=True)
class Counts:
    bin: str
    condition: str
    n: int
    expected: float
    successes: int
    contradicted: bool = False


@dataclass(frozen=True)
class Key:
    event: str
    races: int
    bins: list[list[Counts]]  # Each bin's conditions, and then their sum.
    domain: "Domain"
    wet_season: float


def is_statement(question: str) -> bool:
    """The statement is marked against the domain. Any other question gets the bins' counts."""
    return "statement" in question


def key_panel(course: Course, question: str, archive: str) -> Markup:
    """The key for one question, as HTML. Without an archive there is none."""
    path = _path(course, archive)
    if not path.is_file():
        return Markup("No key: this notebook declares no student id.")
    template = "key_domain.html" if is_statement(question) else "key_counts.html"
    return render(template, key=_key(path), span=words.span, points=words.points)


def own_what_if(course: Course, student: str) -> str:
    """The rubric asks for their own figure. Q10's cell shows (wet_season, breaking_share)."""
    cells = [cell for cell in graded_notebook(course, student).cells if cell_name(cell) == "q10"]
    for output in cells[-1].get("outputs", []) if cells else []:
        shown = output.get("data", {}).get("text/plain", "")
        if found := re.match(r"\((?:np\.\w+\()?([01]\.\d+)\)?,", shown):
            return f"This student's own Q10 gave {float(found[1]):.0%}."
    return ""


def drafts(course: Course, archives: set[str]) -> list[str]:
    """The statements that the students could print. Their wheel may word them unlike ours."""
    paths = [path for name in sorted(archives) if (path := _path(course, name)).is_file()]
    with tempfile.TemporaryDirectory() as folder:
        course_wheel(course).unpack(Path(folder))
        command = [sys.executable, "-c", PRINT_DRAFTS, folder, *map(str, paths)]
        done = subprocess.run(command, capture_output=True)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"The course's wheel could not draft a statement: {reason}")
    return json.loads(done.stdout)


def _path(course: Course, archive: str) -> Path:
    return course.source() / "archives" / "lab" / archive


@cache
def _key(archive: Path) -> Key:
    from calaudit.lab.student import audit_file

    view = audit_file(archive).view
    table = view.table[view.table["n"] > 0]
    bins = []
    for _, group in table.groupby("lower"):
        name = words.span(group["lower"].iloc[0], group["upper"].iloc[0])
        group = group.assign(
            expected=group["n"] * group["mean_probability"],
            contradicted=group["verdict"] == "contradicted",
        )
        columns = ["stratum", "n", "expected", "successes", "contradicted"]
        rows = [Counts(name, *row) for row in group[columns].itertuples(index=False)]
        totals = group["n"].sum(), group["expected"].sum(), group["successes"].sum()
        bins.append([*rows, Counts(name, "both", *totals)])
    middle = table[table["lower"] == 0.4]
    wet_season = (middle["observed"] * middle["stratum"].map(WET_SEASON)).sum()
    return Key(view.event.text, int(table["n"].sum()), bins, view.domain, float(wet_season))
