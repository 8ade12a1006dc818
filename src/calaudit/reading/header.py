"""Finding the header row, and the plan's columns in it."""

import re
from collections.abc import Mapping, Sequence
from statistics import median_high

import numpy as np
import pandas as pd

from ..errors import InputError
from . import cells
from .plan import suggestion

SEARCH_ROWS = 50
PERCENT = re.compile(r"[ _]*[(\[]?(in )?(%|(?<![a-z])(percent(age)?|pct)(?![a-z]))[)\]]?")
# Words in a column's name that make it likely to hold the probabilities, or the outcomes.
LIKELY_NAMES = {
    "probability": r"prob|chance|confiden|likel|forecast\b|risk|^p$",
    "outcome": r"outcome|result|resolution$|happened|won$|^obs|correct|^y$",
}
Grid = Sequence[Sequence[str]]


def name_key(name: object) -> str:
    """Give a column's name without its letter case or stray spaces."""
    return cells.tidy(str(name)).casefold().strip('"')


def says_percent(name: str) -> bool:
    """Say whether a column's name, such as "Chance (%)", marks it as percentages."""
    return bool(PERCENT.search(name_key(name)))


def matches(wanted: str, header: Sequence[str]) -> list[int]:
    """Find a column's places. "probability" also finds "Probability (%)", if nothing is nearer."""
    if wanted in header:
        return [place for place, name in enumerate(header) if name == wanted]
    keys = [name_key(name) for name in header]
    for names in (keys, [PERCENT.sub("", key).strip(" _") for key in keys]):
        if found := [place for place, key in enumerate(names) if key == name_key(wanted)]:
            return found
    return []


def named(row: Sequence[str], wanted: Sequence[str]) -> int:
    """Count the wanted columns that a row names."""
    keys = {name_key(cell) for cell in row if len(cell) < 500}
    keys |= {PERCENT.sub("", key).strip(" _") for key in keys}
    return sum(name_key(name) in keys for name in wanted)


def filled(row: Sequence[str]) -> int:
    """Count a row's cells that are not blank."""
    return sum(bool(cell.strip()) for cell in row)


def find_header(rows: Grid, wanted: Sequence[str]) -> int:
    """Find the first row that names the most columns or, where none does, the top of the table."""
    rows = rows[:SEARCH_ROWS]
    names = [named(row, wanted) for row in rows]
    if wanted and max(names) >= min(2, len(wanted)):
        return names.index(max(names))
    usual = median_high([filled(row) for row in rows if filled(row)] or [0])
    wide = [place for place, row in enumerate(rows) if 2 * filled(row) > usual] or [0]
    data = next((place for place in wide[1:] if any(map(_is_number, rows[place]))), len(rows))
    width = median_high(len(rows[place]) for place in wide)
    return max(
        (place for place in wide if place < data),
        key=lambda place: (names[place], len(rows[place]) == width),
    )


def check_titles(rows: Grid, above: int, wanted: Sequence[str], name: str) -> None:
    """Refuse a row of data above the header, where it would be taken for a title."""
    places = [found[0] for column in wanted[:2] if (found := matches(column, rows[above]))]
    for number, row in enumerate(rows[:above], 1):
        found_cells = [row[place] for place in places if place < len(row)]
        if places and filled(found_cells) == len(places) and _is_number(found_cells[0]):
            raise InputError(
                f"{name}, row {number}, holds data, but stands above the header in row "
                f"{above + 1}. Keep one header, at the top."
            )


def from_grid(rows: Grid, wanted: Sequence[str], name: str) -> pd.DataFrame:
    """Take the cells below the header, indexed by the row numbers that a spreadsheet shows."""
    above = find_header(rows, wanted)
    check_titles(rows, above, wanted, name)
    header = column_names(rows, above)
    numbered = dict(enumerate(rows[above + 1 :], above + 2))
    return fitted(numbered, header, name)


def column_names(rows: Grid, above: int, quoted: bool = False) -> list[str]:
    """Name the columns. R puts no name over its row names, which are quoted or count from 1."""
    header, below = list(rows[above]), [row for row in rows[above + 1 : SEARCH_ROWS] if filled(row)]
    longer = all(len(row) == len(header) + 1 and filled(row) > filled(header) for row in below)
    counted = all(cells.key(row[0]) == str(n) for n, row in enumerate(below, 1))
    if below and longer and (quoted or counted):
        return ["", *header]
    return header


def fitted(rows: Mapping[int, Sequence[str]], header: list[str], name: str) -> pd.DataFrame:
    """Pad short rows. A long one is refused, since its values may sit in the wrong columns."""
    for number, row in rows.items():
        if len(row) > len(header) and filled(row[len(header) :]):
            if list(map(name_key, row[: len(header)])) != list(map(name_key, header)):
                raise InputError(
                    f"{name}, row {number}, has {len(row)} cells, but the header has "
                    f"{len(header)}. A value that holds the separator, such as a decimal comma, "
                    'needs "quotes" around it.'
                )
            header = [*header, *row[len(header) :]]  # The header again, with more columns.
    padded = [[*row[: len(header)], *[""] * (len(header) - len(row))] for row in rows.values()]
    return pd.DataFrame(padded, index=list(rows), columns=header, dtype=cells.TEXT)


def locate(wanted: str, table: pd.DataFrame, source: str) -> int:
    """Find the one place of a column in a table, or refuse and say which columns there are."""
    header = [str(name) for name in table.columns]
    places = matches(wanted, header)
    if len(places) == 1:
        return places[0]
    if places:
        raise InputError(f"{source} has {len(places)} columns named {wanted!r}. Rename the others.")
    names = [name.strip() for name in header if name.strip()]
    advice = suggestion(wanted, names)
    if wanted in LIKELY_NAMES:
        if not advice and (likely := likely_column(wanted, table)):
            advice = f" Did you mean {likely!r}?"
        advice += f" Name yours with --{wanted}."
    listed = [repr(name[:40])[1:-1] for name in names[:200]] + ["..."] * (len(names) > 200)
    raise InputError(
        f"{source} has no column {wanted!r}.{advice}\nIts columns are: {', '.join(listed)}"
    )


def likely_column(role: str, table: pd.DataFrame) -> str | None:
    """Name the one column that seems to hold the "probability" or the "outcome", if one does."""
    by_name, by_values = [], []
    for name, column in table.iloc[:200, :200].items():
        value = cells.numbers(column).value
        value = value[~np.isnan(value)]
        if role == "probability":
            possible = bool(np.isfinite(value).sum() > len(value) / 2)
            fits = bool(np.all((value >= 0) & (value <= 1)) and np.any(value % 1 > 0))
        else:
            labels = cells.labels(column).categories
            possible, fits = (
                True,
                len(labels) > 1 and all(cells.among(labels, cells.YES + cells.NO)),
            )
        if possible and re.search(LIKELY_NAMES[role], name_key(name)):
            by_name.append(str(name))
        if fits:
            by_values.append(str(name))
    both = [name for name in by_name if name in by_values]
    found = both or by_name or by_values
    return found[0] if len(found) == 1 else None


def _is_number(cell: str) -> bool:
    """Say whether a cell could be a probability or a price. A year, as in a title, is neither."""
    pattern = rf"(?!(19|20)\d\d$){cells.NUMBER} ?%?|\d+/\d+"
    return bool(re.fullmatch(pattern, cell.strip().replace(",", ".")))
