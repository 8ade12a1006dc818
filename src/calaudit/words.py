"""Numbers and lists as a reader would say them."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple


class Paragraph(NamedTuple):
    """A part of a statement. The first is its opening. Each other has one item on each line."""

    heading: str
    text: str


def statement_text(paragraphs: list[Paragraph]) -> str:
    """Set a statement out as plain text: its opening, and then each list under its heading."""
    opening, *lists = paragraphs
    blocks = [f"{heading}\n{textwrap.indent(text, '  ')}" for heading, text in lists]
    return "\n\n".join([opening.text, *blocks])


def percent(value: float, decimals: int = 0) -> str:
    """Write a whole percentage. Near 0% and 100%, add the decimals that tell it from the end."""
    return f"{_number(100 * value, max(decimals, _needed(min(value, 1 - value))))}%"


def percents(*values: float) -> list[str]:
    """Write percentages with just enough decimals that different values do not read the same."""
    different = len({round(value, 5) for value in values})
    for decimals in range(4):
        shown = [percent(value, decimals) for value in values]
        if len(set(shown)) >= different:
            break
    return shown


def span(lower: float, upper: float) -> str:
    """Write a range such as "60–70%", or only "80%" where its two ends are the same."""
    low, high = percents(lower, upper)
    return high if low == high else f"{low.removesuffix('%')}–{high}"


def points(value: float, decimals: int = 0) -> str:
    """Write a distance between two probabilities, in percentage points."""
    number = _number(abs(100 * value), max(decimals, _needed(abs(value))))
    return "1 point" if number == "1" else f"{number} points"


def _needed(distance: float) -> int:
    """Give the decimals for a percentage this near to an end: none from 2%, else two figures."""
    if not 1e-9 < distance < 0.02:
        return 0
    return min(5, -1 - math.floor(math.log10(distance + 1e-12)))


def _number(value: float, decimals: int) -> str:
    text = f"{value:z.{decimals}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def word_count(text: str) -> int:
    """Count the words of an answer. "20–40%" is one word, and a bullet is none."""
    return sum(any(map(str.isalnum, piece)) for piece in text.split())


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def short(labels: Iterable[str], most: int) -> dict[str, str]:
    """Leave out the middle of each long label, and number any that then read alike."""
    cut = {}
    for label in labels:
        cut[label] = (
            label if len(label) <= most else f"{label[: most // 2]}…{label[1 - most // 2 :]}"
        )
    repeats = Counter(cut.values())
    return {
        label: text if repeats[text] == 1 else f"{number}. {text}"
        for number, (label, text) in enumerate(cut.items(), 1)
    }


def roughly(number: float) -> str:
    """Round a number up to two figures, and to at least the next ten."""
    step = max(10, 10 ** (len(str(int(number))) - 2))
    return f"{math.ceil(number / step) * step:,}"


def listing(items: Iterable[str], most: int = 8, joined: str = "and") -> str:
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return f"{', '.join(names[:-1])} {joined} {names[-1]}" if len(names) > 1 else "".join(names)


def figure(value: float, digits: int = 4) -> str:
    if math.isnan(value):
        return "n/a"
    return "infinite" if math.isinf(value) else f"{value:z.{digits}f}"
