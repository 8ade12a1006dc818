"""Finding the header row, and the plan's columns in it."""

import re
import unicodedata
from collections.abc import Sequence

from ..errors import InputError
from .plan import suggestion

SEARCH_ROWS = 50
PERCENT = re.compile(r"[ _]*[(\[]?(in )?(%|(?<![a-z])(percent(age)?|pct)(?![a-z]))[)\]]?")


def name_key(name: object) -> str:
    """A column's name without its letter case or stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split()).strip('"')


def says_percent(name: str) -> bool:
    return bool(PERCENT.search(name_key(name)))


def matches(wanted: str, header: Sequence[str]) -> list[int]:
    """The places of a column. "probability" also finds "Probability (%)", if nothing is nearer."""
    if wanted in header:
        return [place for place, name in enumerate(header) if name == wanted]
    keys = [name_key(name) for name in header]
    for names in (keys, [PERCENT.sub("", key).strip(" _") for key in keys]):
        if found := [place for place, key in enumerate(names) if key == name_key(wanted)]:
            return found
    return []


def score(row: Sequence[str], wanted: Sequence[str]) -> tuple[int, int]:
    """How much a row looks like the header: the wanted names in it, then its words."""
    words = sum(any(letter.isalpha() for letter in cell) for cell in row)
    named = sum(bool(matches(name, row)) for name in wanted)
    return named, words


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> int:
    """The first of the best-scoring rows. What stands above it is a title."""
    return max(range(min(len(rows), SEARCH_ROWS)), key=lambda i: score(rows[i], wanted))


def locate(wanted: str, header: Sequence[str], source: str) -> int:
    places = matches(wanted, header)
    if len(places) > 1:
        raise InputError(
            f"{source} has {len(places)} columns named {wanted!r}. Rename all but one."
        )
    if not places:
        names = [name.strip() for name in header if name.strip()]
        listed = ", ".join(repr(name[:40])[1:-1] for name in names[:200])
        flag = f"\nName yours with --{wanted}." if wanted in ("probability", "outcome") else ""
        raise InputError(
            f"{source} has no column {wanted!r}.{suggestion(wanted, names)}\n"
            f"Its columns are: {listed}{', ...' * (len(names) > 200)}{flag}"
        )
    return places[0]
