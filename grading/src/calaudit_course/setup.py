"""A new course, and the bundle that its students download."""

import io
import shutil
import tempfile
import zipfile
from pathlib import Path

import nbformat
from hatchling.builders.wheel import WheelBuilder
from nbgrader import utils

from calaudit.errors import InputError
from calaudit.lab.kit import KIT
from calaudit.reading.files import write
from calaudit.reading.lock import verify

from .authoring.archives import write_archives
from .authoring.notebooks import release, write_sources
from .course import ASSIGNMENT, NOTEBOOK, PRACTICE, Course
from .running.credit import settle
from .running.execute import Run
from .running.failures import FailedRun
from .sources import SOURCES
from .step import cell_name, is_test, printed

BUNDLE = "week12-student-bundle.zip"
README = """\
# Week 12: auditing stated probabilities

You need Python 3.11 or newer. Open a terminal in this folder, and run these lines one at a time.
The second downloads about 300 MB. Nothing needs the internet after that.

macOS or Linux:

    python3 -m venv .venv
    .venv/bin/python -m pip install {wheel}
    .venv/bin/python -m calaudit lab .

Windows:

    py -m venv .venv
    .venv\\Scripts\\python -m pip install {wheel}
    .venv\\Scripts\\python -m calaudit lab .

JupyterLab opens in your browser. To come back later, run the last line again: it keeps your work.

| Notebook | What it is |
|---|---|
| `1-walkthrough.ipynb` | start here; not marked |
| `2-audit.ipynb` | **the marked lab: hand in this one file** |
| `3-your-own-forecasts.ipynb` | audit your own probabilities; not marked |
| `4-one-number`, `5-repairs`, `6-overconfidence` | optional |

Keep the notebooks beside the `archives` folder, and do not save its files from a spreadsheet: they
are locked. If one is refused, delete it and unzip it again.
"""


def init(folder: Path, seed: int | None = None) -> Course:
    """Make a course from the checkout. A seed gives fresh lab archives in place of its own."""
    course = Course.create(folder, seed=seed)
    write_sources(course)
    archives = course.source() / "archives"
    if seed is None:
        shutil.copytree(KIT / "archives", archives)
    else:
        write_archives(archives, seed)
    (course.source(PRACTICE) / "archives").mkdir()
    shutil.move(archives / "lecture", course.source(PRACTICE) / "archives" / "lecture")
    for name in ("rubric.md", "simulated.toml"):
        shutil.copy(SOURCES / name, course.root / name)
    try:
        bundle(course)
    except InputError:
        shutil.rmtree(course.root)  # It was empty, and half a course would block the next try.
        raise
    return course


def bundle(course: Course) -> Path:
    """Release what is in source/, and zip it with a wheel of the package."""
    verify(course.source(ASSIGNMENT) / "archives" / "lab")
    _try_solution(course)
    with tempfile.TemporaryDirectory() as folder:
        wheel = Path(next(WheelBuilder(str(KIT)).build(directory=folder, versions=["standard"])))
        files = release(course) | {wheel.name: wheel.read_bytes()}
    files["README.md"] = README.format(wheel=wheel.name).encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(f"{ASSIGNMENT}/{name}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    write(course.root / BUNDLE, packed.getvalue())
    return course.root / BUNDLE


def _try_solution(course: Course) -> None:
    """Release nothing until the solution earns each test's points, and its parts add up to them."""
    notebook = nbformat.read(course.source() / f"{NOTEBOOK}.ipynb", 4)
    try:
        Run(config=course.config, isolate=False).preprocess(notebook, course.resources("solution"))
    except FailedRun as failure:
        raise InputError(f"The solution does not run. {failure}") from None
    for cell in filter(is_test, notebook.cells):
        settle(cell)
        earned, points = utils.determine_grade(cell)
        full = f"Earned {points:g} of {points:g}."
        adds_up = ".total()" not in cell.source or full in printed(cell)
        if earned != points or not adds_up:
            errors = [f"{o.ename}: {o.evalue}" for o in cell.outputs if o.output_type == "error"]
            raise InputError(
                f"{cell_name(cell)} has points={points:g}, but for the solution it says: "
                + " ".join([printed(cell).strip(), *errors])
            )
