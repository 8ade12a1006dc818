"""Text as it was typed. Markdown would turn 299*0.49 and 300*0.5 into 2990.49 and 3000.5."""

import re
from collections.abc import Collection, Iterable
from itertools import groupby

from markupsafe import Markup, escape

from ..running.template import Attachments

PICTURE = re.compile(
    r"!\[[^\]\n]{0,300}\]"
    r"\(<?((?:attachment|data):(?:[^()<>\n\"]|\([^()\n]*\))+?)>?(?: \"[^\"\n]*\")?\)"
    r"|<img\b[^<>]{0,300}?src=[\"']((?:attachment|data):[^\"'<>]+)[\"'][^<>]*>"
)
# A browser runs nothing that is in an <img>, not even in an SVG.
SAFE_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|bmp|svg\+xml);base64,[A-Za-z0-9+/=\s]+")
TABLE = re.compile(r"(?:^ *\|.*(?:\n|\Z)){2,}", re.MULTILINE)
ROW, COLUMN = re.compile(r".+\n?"), re.compile(r" *\|[^|]*")


def find_all(pattern: re.Pattern, text: str) -> list[re.Match]:
    """Find each match of a pattern in a text, outside the links to its pictures."""
    return list(pattern.finditer(PICTURE.sub(lambda link: " " * len(link[0]), text)))


def as_typed(
    text: str, attachments: Attachments | None = None, marked: Collection[int] = ()
) -> Markup:
    """Show every character, and each pasted picture. `marked` has the places to highlight."""
    unplaced = _pictures(attachments or {})
    known, parts, start = dict(unplaced), [], 0
    for found in PICTURE.finditer(text):
        parts += _with_tables(text, start, found.start(), marked)
        address, start = (found[1] or found[2]).replace("%20", " "), found.end()
        unplaced.pop(address, None)
        source = known.get(address, address)
        parts.append(_picture(source) if SAFE_PICTURE.fullmatch(source) else escape(found[0]))
    parts += _with_tables(text, start, len(text), marked)
    parts += [_picture(source) for source in unplaced.values()]
    return Markup('<div class="typed tex2jax_ignore">{}</div>').format(Markup().join(parts))


def inline_pictures(attachments: Attachments) -> list[str]:
    """Give a cell's pictures as Markdown that holds them. Colab draws no attached picture."""
    sources = ["".join(source.split()) for source in _pictures(attachments).values()]
    return [f"![A pasted picture]({source})" for source in sources]


def _pictures(attachments: Attachments) -> dict[str, str]:
    """Give a cell's pictures as data addresses, under the addresses that its text uses."""
    found = {}
    for name, kinds in attachments.items():
        for kind, content in kinds.items():
            if SAFE_PICTURE.fullmatch(source := f"data:{kind};base64,{content}"):
                found[f"attachment:{name}".replace("%20", " ")] = source
    return found


def _picture(source: str) -> Markup:
    return Markup('<img alt="A pasted picture" src="{}">').format("".join(source.split()))


def _with_tables(text: str, start: int, end: int, marked: Collection[int]) -> list[Markup]:
    """Show a stretch of text. Rows typed between bars get their columns lined up, and keep them."""
    parts = []
    for table in TABLE.finditer(text, start, end):
        rows = []
        for row in ROW.finditer(text, *table.span()):
            cells = COLUMN.finditer(text, *row.span())
            rows.append(_spans(_highlighted(text, *cell.span(), marked) for cell in cells))
        parts.append(_highlighted(text, start, table.start(), marked))
        parts.append(Markup('<span class="columns">{}</span>').format(_spans(rows)))
        start = table.end()
    return [*parts, _highlighted(text, start, end, marked)]


def _highlighted(text: str, start: int, end: int, marked: Collection[int]) -> Markup:
    parts = []
    for is_marked, places in groupby(range(start, end), lambda place: place in marked):
        piece = "".join(text[place] for place in places)
        parts.append(Markup("<mark>{}</mark>").format(piece) if is_marked else piece)
    return Markup().join(parts)


def _spans(parts: Iterable[Markup]) -> Markup:
    return Markup().join(Markup("<span>{}</span>").format(part) for part in parts)
