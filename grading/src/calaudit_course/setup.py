"""A new course, and the release of its notebooks to students."""

import re
import shutil
from pathlib import Path

from nbgrader import utils

from calaudit.errors import InputError
from calaudit.lab.kit import KIT
from calaudit.lab.student import stamp
from calaudit.reading.files import files_under, write
from calaudit.reading.lock import verify

from .authoring.archives import write_archives
from .authoring.bundle import Software, kept_software, new_software, write_bundle
from .authoring.notebooks import write_sources
from .authoring.release import release
from .course import NOTEBOOK, PRACTICE, Course
from .running.execute import run_solution
from .running.failures import FailedRun
from .sources import SOURCES
from .step import cell_name, is_test, printed
from .story import Story

STAMP = re.compile(rb'(?<=lab\.start\(archives=\\")\w+')  # As it stands in the notebook's JSON.


def init(folder: Path, seed: int | None = None) -> Course:
    """Make a course from the installed packages. A seed gives it fresh lab archives."""
    course = Course.create(folder, seed=seed)
    try:
        _write_source(course, seed)
        _publish(course, new_software())
    except BaseException:  # The folder was empty, and half a course would block the next try.
        for entry in course.root.iterdir():
            if entry.is_dir():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        raise
    return course


def bundle(course: Course) -> Path:
    """Release what is in source/ again, with the code that the course began with."""
    software = kept_software(course)
    _name_the_archives(course)
    return _publish(course, software)


def _write_source(course: Course, seed: int | None) -> None:
    archives = course.source() / "archives"
    if seed is None:
        for name, path in files_under(KIT / "archives").items():
            write(archives / name, path.read_bytes())
    else:
        write_archives(archives, Story.load(), seed)
    write_sources(course)
    (course.source(PRACTICE) / "archives").mkdir()
    shutil.move(archives / "lecture", course.source(PRACTICE) / "archives" / "lecture")
    for name in ("rubric.md", "simulated.toml"):
        write(course.root / name, (SOURCES / name).read_bytes())


def _name_the_archives(course: Course) -> None:
    """The first cell says which archives it expects, and the instructor may have changed them."""
    path, archives = course.source() / f"{NOTEBOOK}.ipynb", course.source() / "archives" / "lab"
    verify(archives)
    text = path.read_bytes()
    if (renewed := STAMP.sub(stamp(archives).encode(), text)) != text:
        write(path, renewed)


def _publish(course: Course, software: Software) -> Path:
    _try_solution(course, software)
    return write_bundle(course, software, release(course))


def _try_solution(course: Course, software: Software) -> None:
    """Release nothing until the solution earns each test's points, and its parts add up to them."""
    try:
        notebook = run_solution(course, software.wheel)
    except FailedRun as failure:
        raise InputError(f"The solution does not run. {failure}") from None
    for cell in filter(is_test, notebook.cells):
        earned, points = utils.determine_grade(cell)
        full = f"Earned {points:g} of {points:g}."
        adds_up = ".total()" not in cell.source or full in printed(cell)
        if earned != points or not adds_up:
            errors = [f"{o.ename}: {o.evalue}" for o in cell.outputs if o.output_type == "error"]
            raise InputError(
                f"{cell_name(cell)} has points={points:g}, but for the solution it says: "
                + " ".join([printed(cell).strip(), *errors])
            )
