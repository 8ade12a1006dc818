"""Commands that make a course and its lecture."""

from pathlib import Path

import click

from calaudit.cli import PATH, option
from calaudit.words import count

from .shared import course_folder, open_course

story_option = option(
    "--story",
    metavar="NAME_OR_FILE",
    help="What the lab is about: racing (the default), hospital, invoices, or your own story file.",
)


@click.command()
@course_folder
@option("--seed", type=click.IntRange(0), metavar="N", help="Generate fresh lab archives.")
@story_option
@option("--short", is_flag=True, help="Make the 50-minute lab, which has fewer questions.")
def init(folder: Path, seed: int | None, story: str | None, short: bool) -> None:
    """Make a configured course, and a student bundle for a learning platform."""
    from .. import setup
    from ..authoring.bundle import BUNDLE
    from ..story import DEFAULT, Story

    setup.init(folder, seed, Story.load(story or DEFAULT), short)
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
@story_option
def slides(out: Path, story: str | None) -> None:
    """Build the lecture deck as one offline HTML file."""
    from ..authoring.slides import save_deck
    from ..story import DEFAULT, Story

    save_deck(out, Story.load(story or DEFAULT))
    print(f"Wrote {out}. Open it in a browser, where S shows the speaker notes.")


COMMANDS = [init, bundle, simulate]
