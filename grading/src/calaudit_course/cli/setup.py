"""Commands that make a course and its lecture."""

from pathlib import Path

import click

from calaudit.cli import PATH, option
from calaudit.words import count

from .shared import course_folder, open_course


@click.command()
@course_folder
@option("--seed", type=click.IntRange(0), metavar="N", help="Generate fresh lab archives.")
def init(folder: Path, seed: int | None) -> None:
    """Make a configured course, and a student bundle for a learning platform."""
    from .. import setup
    from ..authoring.bundle import BUNDLE

    setup.init(folder, seed)
    print(f"Made the course. Give students {folder / BUNDLE}, and keep the rest private.")


@click.command()
@course_folder
def bundle(folder: Path) -> None:
    """Release the notebooks in source/ again after an edit, and remake the bundle.

    Its wheel keeps the code that the course began with.
    """
    from .. import setup

    print(f"Released source/, and wrote {setup.bundle(open_course(folder))}.")


@click.command()
@course_folder
@option("--students", type=int, metavar="N", help="Default: one of each kind.")
def simulate(folder: Path, students: int | None) -> None:
    """Add simulated submissions: correct ones, and one for each misconception."""
    from ..authoring import simulate

    names = simulate.simulate(open_course(folder), students)
    print(f"Wrote {count(len(names), 'simulated submission')}.")


@click.command()
@option("--out", type=PATH, required=True, metavar="FILE")
def slides(out: Path) -> None:
    """Build the lecture deck as one offline HTML file."""
    from ..authoring.slides import save_deck

    save_deck(out)
    print(f"Wrote {out}. Press S for speaker notes; add ?print-pdf to its address to print.")


COMMANDS = [init, bundle, simulate]
