"""The `calaudit course` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..cli import Arguments, command
from ..errors import InputError
from ..kit import open_lab
from ..words import count

if TYPE_CHECKING:
    from .layout import Course


def add_course_commands(group: Any) -> None:
    course = group.add_parser("course", help="Run the lab for a class, on nbgrader.")
    steps = course.add_subparsers(required=True, metavar="STEP")
    subs = {}
    for run in (_init, _bundle, _simulate, _collect, _grade, _mark, _export):
        name = run.__name__.lstrip("_")
        subs[name] = command(steps, name, run)
        subs[name].add_argument("folder", type=Path, metavar="COURSE_DIR")
        subs[name].set_defaults(teaching=True)
    subs["init"].add_argument(
        "--seed", type=int, help="Generate fresh lab archives from this seed."
    )
    subs["simulate"].add_argument(
        "--students", type=int, metavar="N", help="Default: one of each kind."
    )
    subs["collect"].add_argument("download", type=Path, metavar="ZIP_OR_FOLDER")
    sub = subs["grade"]
    sub.add_argument("--jobs", type=int, metavar="N", help="Notebooks at once. Default: cores + 1.")
    sub.add_argument("--force", action="store_true", help="Run unchanged notebooks again too.")
    sub.add_argument(
        "--no-isolation", action="store_true", help="Run student code with your rights."
    )
    sub = subs["export"]
    sub.add_argument("--out", type=Path, required=True, metavar="FILE")
    sub.add_argument(
        "--sheet", type=Path, metavar="CSV", help="A Canvas or Moodle sheet to fill in."
    )
    sub.add_argument("--column", metavar="TEXT", help="Part of the Canvas assignment's name.")
    sub.add_argument("--replace", action="store_true", help="Replace marks that the sheet has.")


def _course(arguments: Arguments) -> "Course":
    from .layout import Course

    return Course.open(arguments.folder)


def _init(arguments: Arguments) -> None:
    """Make a configured course, and a student bundle for a learning platform."""
    from .setup import BUNDLE, init

    if (arguments.seed or 0) < 0:
        raise InputError("--seed must be 0 or more.")
    init(arguments.folder, arguments.seed)
    print(f"Made the course. Give students {arguments.folder / BUNDLE}, and keep the rest private.")


def _bundle(arguments: Arguments) -> None:
    """Release the notebooks in source/ again after an edit, and remake the bundle."""
    from .setup import bundle

    print(f"Released source/, and wrote {bundle(_course(arguments))}.")


def _simulate(arguments: Arguments) -> None:
    """Add simulated submissions: correct ones, and one for each misconception."""
    from .simulate import simulate

    print(f"Wrote {len(simulate(_course(arguments), arguments.students))} simulated submissions.")


def _collect(arguments: Arguments) -> None:
    """Take in a Canvas or Moodle zip, or a folder, as downloaded."""
    from .collect import collect

    done = collect(_course(arguments), arguments.download)
    print(f"Collected {count(done.placed, 'student')}, and left {done.unchanged} unchanged.")
    _list("Not placed", done.unplaced)


def _grade(arguments: Arguments) -> None:
    """Run each new or changed notebook in isolation, and write the feedback."""
    from .grade import grade

    if arguments.jobs is not None and arguments.jobs < 1:
        raise InputError("--jobs must be 1 or more.")
    course = _course(arguments)
    ran = grade(
        course, isolate=not arguments.no_isolation, jobs=arguments.jobs, force=arguments.force
    )
    print(f"Graded {ran} of {len(course.students())} submissions, and wrote their feedback.")
    _summarise(course)


def _mark(arguments: Arguments) -> int:
    """Open Formgrader, with the key and the rubric beside each written answer."""
    from .layout import ASSIGNMENT, NOTEBOOK

    return open_lab(_course(arguments).root, f"/formgrader/gradebook/{ASSIGNMENT}/{NOTEBOOK}")


def _export(arguments: Arguments) -> None:
    """Write the marks as a CSV, or into your own sheet, and bring the feedback up to date."""
    from .export import fill_sheet, plain_sheet, save_export
    from .feedback import refresh_graded

    course = _course(arguments)
    if not course.students():
        raise InputError("There are no submissions to export.")
    refresh_graded(course)
    found = _summarise(course)
    if not arguments.sheet:
        save_export(course, arguments.out, plain_sheet(found))
        print(f"Wrote {arguments.out}.")
        return
    filled = fill_sheet(found, arguments.sheet, arguments.column, arguments.replace)
    save_export(course, arguments.out, filled.text)
    print(f"Wrote {arguments.out}. {filled.what}")
    _list("No mark was filled in for", filled.left)


def _summarise(course: "Course") -> Any:
    from .standing import standings
    from .summary import status_line, write_summary

    found = standings(course)
    print(f"Status: {status_line(found)}. The class summary is {write_summary(course, found)}.")
    return found


def _list(heading: str, lines: list[str]) -> None:
    if lines:
        print(f"{heading}:", *(repr(line)[1:-1] for line in lines), sep="\n  ")
