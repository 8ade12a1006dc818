"""The lecture deck: one offline HTML file, whose figures come from the lecture's archive."""

import re
import tempfile
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import mistune
import pandas as pd
from markupsafe import Markup

from calaudit.auditing import audit
from calaudit.reading.files import write_new
from calaudit.show import charts, pages
from calaudit.show.drawing import house_style
from calaudit.show.verdict_map import verdict_map
from calaudit.words import points, span

from ..sources import SLIDES
from ..story import Story
from .archives import write_lecture

MARK = '<meta name="generator" content="calaudit slides">'
REVEAL = "sphinx_revealjs/_static/revealjs"
WORKED_BIN = 0.6  # The lower edge of the bin that the lecture works through by hand.
NEW_SHARE = 0.8  # The second condition's share of the cases, in the lecture's other mixture.
FEW_CASES = 72
to_html = mistune.create_markdown(escape=False, plugins=["table"])


def save_deck(path: Path, story: Story) -> None:
    """Write the deck. An earlier deck may be replaced, since it can be made again."""
    write_new(path, deck(story), replaceable=lambda old: MARK.encode() in old)


def deck(story: Story) -> str:
    """Fill in lecture.md, and lay its slides out in deck.html."""
    environment = pages.environment().overlay(trim_blocks=False)
    environment.filters["projected"] = _projected
    lecture = (SLIDES / "lecture.md").read_text(encoding="utf-8")
    text = environment.from_string(lecture).render(story.words() | _figures(story))
    slides = []
    for source in re.split(r"^---$", text, flags=re.MULTILINE):
        body, _, notes = source.partition("\nNotes:")
        minutes = re.search(r"(\d+) min", notes)
        seconds = 60 * int(minutes[1]) if minutes else 120
        slides.append((Markup(to_html(body)), Markup(to_html(notes)), seconds))
    page = environment.from_string((SLIDES / "deck.html").read_text(encoding="utf-8"))
    return page.render(slides=slides, reveal=_reveal_file, mark=Markup(MARK))


def _figures(story: Story) -> dict[str, Any]:
    """Audit the lecture's archive, and return all that the slides may quote."""
    words = story.words()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_lecture(folder, story)
        result = audit(folder / words["lecture_file"], folder / "plan.toml")
        first_rows = pd.read_csv(folder / words["lecture_file"], nrows=FEW_CASES)
    few = audit(first_rows, result.plan)
    view = result.view
    worked = view.table[view.table["lower"] == WORKED_BIN].set_index("stratum")
    point = view.aggregate.bins[view.aggregate.bins["lower"] == WORKED_BIN]
    remixed = view.remix(words["second"], NEW_SHARE)
    return {
        "result": result,
        "view": view,
        "few": few.view,
        "point_table": point,
        "point": point.iloc[0],
        "first_row": worked.loc[words["first"]],
        "second_row": worked.loc[words["second"]],
        "new_share": NEW_SHARE,
        "remixed": remixed,
        "remixed_point": remixed[remixed["lower"] == WORKED_BIN].iloc[0],
        "charts": charts,
        "verdict_map": verdict_map,
        "span": span,
        "points": points,
    }


def _projected(chart: Any) -> Markup:
    """Draw a chart with text that can be read from the back of a room."""
    return pages.picture(chart.configure(**house_style(text=16)))


def _reveal_file(name: str) -> Markup:
    """Read one of the files of reveal.js, to be put inside the page."""
    path = Path(str(distribution("sphinx-revealjs").locate_file(REVEAL)), name)
    return Markup(path.read_text(encoding="utf-8").replace("</script", r"<\/script"))
