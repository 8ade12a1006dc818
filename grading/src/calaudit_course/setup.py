"""A new course, and the release of its notebooks to students."""

import re
import shutil
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils

from calaudit.errors import InputError
from calaudit.lab.student import stamp
from calaudit.reading.files import write
from calaudit.reading.lock import MANIFEST, verify

from .authoring.answerable import check_archives
from .authoring.archives import SEED, write_lab, write_lecture
from .authoring.bundle import Software, kept_software, new_software, write_bundle
from .authoring.notebooks import write_sources
from .authoring.questions import loose_ends, questions_in, refresh
from .authoring.release import release
from .cells import cell_name, is_test, printed
from .folder import NOTEBOOK, PRACTICE, Course
from .running.execute import run_solution
from .running.failures import FailedRun
from .story import Story

STAMP = re.compile(rb'(?<=lab\.start\(archives=\\")\w+')  # As it stands in the notebook's JSON.


def init(
    folder: Path, seed: int | None = None, story: Story | None = None, short: bool = False
) -> Course:
    """Make a course and its bundle. With no seed, its archives have the public ones' numbers."""
    story = story or Story.load()
    course = Course.create(folder, seed=seed, short=short, story=story.model_dump())
    try:
        write_lecture(course.source(PRACTICE) / "archives" / "lecture", story)
        write_lab(course.source() / "archives" / "lab", story, SEED if seed is None else seed)
        write_sources(course, short)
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
    _accept_archives(course)
    if ends := loose_ends(course):
        raise InputError("\n".join(ends))
    refresh(course)
    return _publish(course, software)


def _accept_archives(course: Course) -> None:
    """Check any change to the archives, and have the notebook's first cell expect them.

    Archives that are already released stand, since an earlier calaudit may have judged them.
    """
    archives, released = course.source() / "archives/lab", course.release() / "archives/lab"
    path = course.source() / f"{NOTEBOOK}.ipynb"
    verify(archives)
    if not (released / MANIFEST).is_file() or stamp(released) != stamp(archives):
        check_archives(archives, nbformat.read(path, 4), course.story)
    write(path, STAMP.sub(stamp(archives).encode(), path.read_bytes()))


def _publish(course: Course, software: Software) -> Path:
    """Try the solution, release the notebooks, and write the bundle."""
    _try_solution(course, software)
    return write_bundle(course, software, release(course))


def _try_solution(course: Course, software: Software) -> None:
    """Refuse a notebook unless its solution runs with no error, and earns each test's points."""
    try:
        notebook = run_solution(course, software.wheel)
    except FailedRun as failure:
        raise InputError(f"The solution does not run. {failure}") from None
    labels = {cell.id: q.label for q in questions_in(notebook) for cell in q.cells}
    for number, cell in enumerate(notebook.cells, 1):
        place = labels.get(cell.id, f"Cell {number}")
        errors = [f"{o.ename}: {o.evalue}" for o in cell.get("outputs", []) if "ename" in o]
        said = " ".join([printed(cell).strip(), *errors]).strip()
        if missing := re.search(r"name '(\w+)' is not defined", said):
            raise InputError(
                f"{place} depends on `{missing[1]}`, which no cell defines. If you deleted the "
                f"question that defined it, put that back, or change {place} to do without it."
            )
        if is_test(cell) and not _earns_its_points(cell):
            points = cell.metadata.nbgrader.points
            raise InputError(
                f"{cell_name(cell)} has points={points:g}, but for the solution it says: {said}"
            )
        if errors:
            raise InputError(f"The solution does not run. {place} says: {said}")


def _earns_its_points(cell: NotebookNode) -> bool:
    """Did a test give full marks, and do its parts, if it has any, add up to them?"""
    earned, points = utils.determine_grade(cell)
    adds_up = ".total()" not in cell.source or f"Earned {points:g} of {points:g}." in printed(cell)
    return earned == points and adds_up
