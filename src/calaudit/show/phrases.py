"""The phrases that an audit's statement and a check's statement share."""

from collections.abc import Iterable, Sequence

from ..extras.claims import Claim
from ..method.events import TOP_LABEL
from ..method.misses import CONFIDENCE, Miss
from ..method.ranges import Range
from ..words import Paragraph, count, listing, percents, span

MOST_ITEMS = 6  # A list names this many, and leaves the others to the table.
HANDFUL = 20  # With fewer cases, "3 times" is plainer than "100% of the time".


def forecasts(of_class: str | None, ends: Iterable[tuple[float, float]] = ()) -> str:
    """Name some forecasts: "forecasts of 5–19% and 80–94%", or "forecasts of 30% for H"."""
    spans = [span(lower, upper) for lower, upper in sorted(ends)]
    text = f"forecasts of {listing(spans, most=len(spans))}" if spans else "the forecasts"
    if of_class == TOP_LABEL:
        return f"{text} for the favourite"
    return f"{text} for “{of_class}”" if of_class else text


def when(conditions: Sequence[str], label: str | None) -> str:
    """Say which cases are meant, as in " when weather is wet". No label means all of them."""
    if not conditions:
        return ""
    name = " / ".join(conditions)
    return f", taking every {name} together" if label is None else f" when {name} is {label}"


def too(gap: float) -> str:
    """Say which way forecasts miss. If the event happened more often, they were too low."""
    return "too low" if gap > 0 else "too high"


def direction(miss: Miss) -> str:
    """Say which way the forecasts are wrong, such as "too high"."""
    if miss.kind == CONFIDENCE:
        return "overconfident" if miss.gap < 0 else "underconfident"
    return too(miss.gap)


def figures(of_class: str | None, found: Miss | Range | Claim) -> str:
    """Set what was stated beside what happened, as the end of a sentence about some forecasts."""
    said, seen = percents(found.stated, found.observed)
    event = {None: "the event happened", TOP_LABEL: "the favourite was right"}
    text = event.get(of_class, f"the outcome was “{of_class}”")
    if found.n < HANDFUL:
        text += f" in {round(found.n * found.observed)} of {count(found.n, 'case')}"
    else:
        text += f" {seen} of the time ({count(found.n, 'case')})"
    return text if found.lower == found.upper else f"they averaged {said}, and {text}"


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def at_most(items: list[str], rest: str) -> list[str]:
    """Keep the first few items of a long list, and say where the others are."""
    items = list(dict.fromkeys(items))
    return items if len(items) <= MOST_ITEMS else [*items[: MOST_ITEMS - 1], rest]


def paragraphs(opening: list[str], lists: dict[str, list[str]]) -> list[Paragraph]:
    """Put a statement together from its opening sentences and its lists, leaving out empty ones."""
    found = [Paragraph("In short", " ".join(" ".join(opening).split()))]
    for heading, items in lists.items():
        if items:  # A label may hold a line break, but an item takes one line.
            found.append(Paragraph(heading, "\n".join(" ".join(item.split()) for item in items)))
    return found
