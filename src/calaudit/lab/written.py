"""Where a written answer is. `lab.ready()` and the marker both use this one rule.

An answer is all that the student added under its question: in the cell that asks it, in its answer
cell, and in any new cells before the next given one. If there is nothing there, it is the text
cells that they added elsewhere, wherever this is the nearest written question. Text up by the
student's id is never an answer, since that is where people type their name.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

PLACEHOLDER = "*Replace this line with your answer.*"


class Cell(Protocol):
    """A cell of a student's notebook."""

    name: str | None  # The released cell that this one is, or is a copy of. None if it is new.
    source: str
    is_code: bool


def find_answers(
    cells: Sequence[Cell], released: Mapping[str, str], questions: Collection[str]
) -> dict[str, dict[int, str]]:
    """Find each written answer, as the text that it takes from each cell, by the cell's index.

    `released` has the text of every released cell by its name, in the notebook's order.
    `questions` are the names of the answer cells of the written questions.
    """
    places = {name: place for place, name in enumerate(released)}
    under: dict[str, dict[int, str]] = {name: {} for name in questions}
    elsewhere: dict[str, dict[int, str]] = {name: {} for name in questions}
    place = -1  # Of the released cell that this cell is, or follows.
    for index, cell in enumerate(cells):
        place = places.get(cell.name or "", place)
        text = added_text(cell.source, released.get(cell.name or "", ""))
        if not text or not questions:
            continue
        distances = {name: abs(places[name] - 0.5 - place) for name in questions}
        nearest = min(distances, key=distances.__getitem__)
        if place in (places[nearest] - 1, places[nearest]):
            under[nearest][index] = text
        elif cell.name is None and not cell.is_code and place > places.get("student-id", -1):
            elsewhere[nearest][index] = text
    return {name: under[name] or elsewhere[name] for name in questions}


def added_text(source: str, released: str) -> str:
    """Take out of a cell's text the lines that it had when it was released."""
    given = [line.strip() for line in released.splitlines() if line.strip()]
    kept = []
    for line in source.splitlines():
        # The student may have typed on at the end of a given line.
        start = max((old for old in given if line.startswith(old)), key=len, default="")
        if line.strip() not in given:
            kept.append(line.removeprefix(start).lstrip() if start else line)
    return "\n".join(kept).strip("\n").rstrip()
