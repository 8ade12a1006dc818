"""Commands that take work from a learning platform, and give marks back to it."""

from pathlib import Path

import click

from calaudit.cli import PATH, option
from calaudit.errors import InputError
from calaudit.words import count

from .shared import course_folder, open_course, print_list, summarise


@click.command()
@course_folder
@click.argument("download", type=PATH, metavar="ZIP_OR_FOLDER")
def collect(folder: Path, download: Path) -> None:
    """Take in a Canvas or Moodle zip, or a folder, as downloaded."""
    from ..platforms import collect

    done = collect.collect(open_course(folder), download)
    print(f"Collected {count(done.placed, 'student')}, and left {done.unchanged} unchanged.")
    print_list("Not placed", done.unplaced)


@click.command()
@course_folder
@option("--out", type=PATH, required=True, metavar="FILE")
@option("--sheet", type=PATH, metavar="CSV", help="A Canvas or Moodle sheet to fill in.")
@option("--column", metavar="TEXT", help="Part of the Canvas assignment's name.")
@click.option("--replace", is_flag=True, help="Replace marks that the sheet has.")
def export(folder: Path, out: Path, sheet: Path | None, column: str | None, replace: bool) -> None:
    """Write the marks as a CSV, or into your own sheet, and bring the feedback up to date."""
    from ..platforms.export import fill_sheet, plain_sheet, save_export
    from ..review.feedback import refresh_graded

    course = open_course(folder)
    if not course.students():
        raise InputError("There are no submissions to export.")
    refresh_graded(course)
    found = summarise(course)
    if not sheet:
        save_export(course, out, plain_sheet(found))
        print(f"Wrote {out}.")
        return
    filled = fill_sheet(found, sheet, column, replace)
    save_export(course, out, filled.text)
    print(f"Wrote {out}. {filled.what}")
    print_list("No mark was filled in for", filled.left)


COMMANDS = [collect, export]
