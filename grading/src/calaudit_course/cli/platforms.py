"""Commands that take work from a learning platform, and give marks and feedback back to it."""

from pathlib import Path

import click

from calaudit.cli import PATH, option
from calaudit.errors import InputError
from calaudit.words import count

from .shared import course_folder, open_course, print_list, summarise


@click.command()
@course_folder
@click.argument("download", type=PATH, metavar="ZIP_OR_FOLDER")
@click.option("--replace", is_flag=True, help="Take notebooks that seem older, too.")
def collect(folder: Path, download: Path, replace: bool) -> None:
    """Take in a Canvas or Moodle zip, or a folder, as downloaded."""
    from ..platforms import collect

    done = collect.collect(open_course(folder), download, replace)
    print(f"Collected {count(done.placed, 'student')}, and left {done.unchanged} unchanged.")
    print_list("Not placed", done.unplaced)


@click.command()
@course_folder
@option("--out", type=PATH, required=True, metavar="FILE", help="Where to write the marks.")
@option("--sheet", type=PATH, metavar="CSV", help="A Canvas or Moodle sheet to fill in.")
@option("--column", metavar="TEXT", help="The Canvas assignment: its name, part of it, or its id.")
@click.option("--replace", is_flag=True, help="Replace marks that the sheet has.")
@option("--feedback-zip", type=PATH, metavar="FILE", help="All the feedback, for one upload.")
def export(
    folder: Path,
    out: Path,
    sheet: Path | None,
    column: str | None,
    replace: bool,
    feedback_zip: Path | None,
) -> None:
    """Write the marks as a CSV, or into your own sheet, and bring the feedback up to date."""
    from ..platforms import returns
    from ..platforms.export import plain_sheet, save_exports
    from ..platforms.fill import fill
    from ..platforms.owners import MOODLE
    from ..platforms.sheets import read_sheet
    from ..platforms.uploads import load_uploads
    from ..review.feedback import feedback_notebooks

    if (column or replace) and not sheet:
        raise InputError("--column and --replace say how to fill a sheet, so they need --sheet.")
    if feedback_zip and feedback_zip.resolve() == out.resolve():
        raise InputError("--out and --feedback-zip need different names.")
    course = open_course(folder)
    if not course.students():
        raise InputError("There are no submissions to export.")
    theirs = read_sheet(sheet, column) if sheet else None
    found, uploads = summarise(course), load_uploads(course)

    files, in_zip = {out: plain_sheet(found)}, {}
    if theirs:
        filled = fill(theirs, found, uploads, replace)
        files[out] = theirs.content(filled.rows)
    if feedback_zip:
        returned = returns.feedback_zip(course, found, uploads, feedback_notebooks(course, found))
        files[feedback_zip], in_zip = returned.content, returned.files
    save_exports(course, files, in_zip.values())

    if theirs:
        scale = f", scaling {found.total_max:g} to {theirs.rows[0].out_of}" if theirs.rows else ""
        heading = theirs.headings[0][theirs.column]
        print(f"Wrote {out}, with {count(len(filled.rows), 'mark')} in “{heading}”{scale}.")
        print_list("No mark was filled in for", filled.left)
        print_list("Moodle takes marks from 0 to its maximum only", filled.limited)
    else:
        print(f"Wrote {out}.")
    if feedback_zip:
        print(f"Wrote {feedback_zip}, with the feedback of {count(len(in_zip), 'student')}.")
        print_list("It has no feedback for", returned.left)
        if any(upload.platform == MOODLE for upload in uploads.values()):
            print("Upload the worksheet before the zip, or Moodle will skip its marks as stale.")


COMMANDS = [collect, export]
