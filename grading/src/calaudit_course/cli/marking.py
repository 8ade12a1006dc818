"""Commands for marking the written answers."""

from pathlib import Path

import click

from calaudit.cli import PATH, option
from calaudit.errors import InputError
from calaudit.words import count

from .shared import course_folder, open_course, print_list, summarise


@click.command()
@course_folder
@option("--markers", type=click.IntRange(1), metavar="N", help="How many people mark. Default: 1.")
@option("--out", type=PATH, required=True, metavar="FOLDER")
def pack(folder: Path, markers: int | None, out: Path) -> None:
    """Share out the unmarked written answers, as one offline page for each marker."""
    from ..review.pack import write_packs
    from ..review.standing import disagreements, standings
    from ..review.summary import write_summary

    if out.is_file():
        raise InputError(f"{out} is a file. --out names a folder for the packs.")
    course = open_course(folder)
    found = standings(course)
    if not any(own.auto_points is not None for own in found.students):
        raise InputError("No submission has run yet. First: calaudit course grade")
    done = write_packs(course, found, markers or 1, out)
    for path, answers in done.answers.items():
        print(f"Wrote {path}, with {count(answers, 'answer')}.")
    if 0 < len(done.answers) < (markers or 1):
        print(f"There are too few answers for {markers} markers.")
    if done.answers:
        print(
            "Each marker opens one in a browser. Give the files that they save to `course merge`."
        )
    else:
        print("No written answer needs marking, so no pack was written.")
    print_list("Left from an earlier run, and not to be sent", [str(p) for p in done.left_over])
    print_list(
        "Not packed", [f"{s.student}: {s.status}" for s in found.students if not s.can_be_marked]
    )
    disputed = [f"{s.student}, {line}" for s in found.markable for line in disagreements(s.record)]
    print_list("Markers disagree on these, which are not packed again", disputed)
    write_summary(course, found)  # It now says whose each code is.


@click.command()
@course_folder
@click.argument("files", type=PATH, nargs=-1, required=True, metavar="FILE...")
@click.option("--replace", is_flag=True, help="Settle disagreements in favour of these files.")
def merge(folder: Path, files: tuple[Path, ...], replace: bool) -> None:
    """Put the marks that were saved from packs into the gradebook, and update the feedback."""
    from ..review import merge

    course = open_course(folder)
    done = merge.merge(course, list(files), replace)
    print(f"Merged {count(done.applied, 'mark')}. The gradebook already had {done.already}.")
    print_list("Overwritten", done.overwritten)
    print_list("Not applied", done.not_applied)
    print_list("Disagreements", done.disagreements)
    if done.disagreements:
        print("To settle them, merge the right file alone with --replace, or use `course mark`.")
    summarise(course)


@click.command()
@course_folder
def mark(folder: Path) -> int:
    """Open Formgrader, for a closer look at a notebook or to override a mark."""
    from calaudit.lab.kit import open_lab

    from .. import migration
    from ..folder import ASSIGNMENT, NOTEBOOK

    course = migration.open_course(folder)  # With no lock, so other commands can run meanwhile.
    return open_lab(course.root, f"/formgrader/gradebook/{ASSIGNMENT}/{NOTEBOOK}")


COMMANDS = [pack, merge, mark]
