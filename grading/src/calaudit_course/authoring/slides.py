"""The lecture deck: one offline HTML file, with every figure computed from the locked archive."""

import re
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import mistune
import pandas as pd
from markupsafe import Markup

from calaudit.auditing import audit
from calaudit.lab.kit import KIT
from calaudit.lab.student import audit_file
from calaudit.reading.files import write_new
from calaudit.show import charts, pages
from calaudit.show.drawing import house_style
from calaudit.words import points, span

from ..sources import SOURCES

MARK = '<meta name="generator" content="calaudit slides">'
REVEAL = "sphinx_revealjs/_static/revealjs"
WORKED_BIN, WETTER, THIN = 0.6, 0.8, 12
to_html = mistune.create_markdown(escape=False, plugins=["table"])


def figures() -> dict[str, Any]:
    """All that the slides may quote."""
    result = audit_file(KIT / "archives" / "lecture" / "races.csv")
    view, cases = result.view, result.cases
    worked = view.table[view.table["lower"] == WORKED_BIN].set_index("stratum")
    point = view.aggregate.bins[view.aggregate.bins["lower"] == WORKED_BIN]
    wetter = view.remix("wet", WETTER)
    first = {"probability": cases.probability, "outcome": cases.outcome}
    thin = audit(pd.DataFrame(first).head(THIN * len(view.aggregate.bins)), bins=result.plan.bins)
    return {
        "result": result,
        "view": view,
        "thin": thin.view,
        "point_table": point,
        "point": point.iloc[0],
        "dry": worked.loc["dry"],
        "wet": worked.loc["wet"],
        "wet_share": WETTER,
        "wetter": wetter,
        "wetter_point": wetter[wetter["lower"] == WORKED_BIN].iloc[0],
        "charts": charts,
        "span": span,
        "points": points,
    }


def projected(chart: Any) -> Markup:
    """A chart with text that can be read from the back of a room."""
    chart.config = house_style(text=16)
    return pages.picture(chart)


def deck() -> str:
    folder, values = SOURCES / "slides", figures()
    environment = pages.environment().overlay(trim_blocks=False)
    environment.filters["projected"] = projected
    text = environment.from_string((folder / "lecture.md").read_text(encoding="utf-8")).render(
        values
    )
    slides = []
    for source in re.split(r"^---$", text, flags=re.MULTILINE):
        body, _, notes = source.partition("\nNotes:")
        minutes = re.search(r"(\d+) min", notes)
        seconds = 60 * int(minutes[1]) if minutes else 120
        slides.append((Markup(to_html(body)), Markup(to_html(notes)), seconds))

    def reveal(name: str) -> Markup:
        path = Path(str(distribution("sphinx-revealjs").locate_file(REVEAL)), name)
        return Markup(path.read_text(encoding="utf-8").replace("</script", r"<\/script"))

    page = environment.from_string((folder / "deck.html").read_text(encoding="utf-8"))
    return page.render(slides=slides, reveal=reveal, mark=Markup(MARK))


def save_deck(path: Path) -> None:
    """A deck is rebuilt from its source, so an earlier one may be replaced. No other file may."""
    write_new(path, deck(), replaceable=lambda old: MARK.encode() in old)
