"""Text as it was typed. Markdown would turn 299*0.49 and 300*0.5 into 2990.49 and 3000.5."""

import re
from collections.abc import Collection
from itertools import groupby

from markupsafe import Markup, escape

from ..running.template import Attachments

WORD = re.compile(r"\w+(?:[.,’']\w+)*")
PICTURE = re.compile(
    r"!\[[^\]\n]{0,300}\]"
    r"\(<?((?:attachment|data):(?:[^()<>\n\"]|\([^()\n]*\))+?)>?(?: \"[^\"\n]*\")?\)"
    r"|<img\b[^<>]{0,300}?src=[\"']((?:attachment|data):[^\"'<>]+)[\"'][^<>]*>"
)
# A browser runs nothing that is in an <img>, not even in an SVG.
SAFE_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|bmp|svg\+xml);base64,[A-Za-z0-9+/=\s]+")
TABLE = re.compile(r"((?:^ *\|.*(?:\n|\Z)){2,})", re.MULTILINE)


def words(text: str) -> list[str]:
    return [word.casefold() for word in WORD.findall(PICTURE.sub(" ", text))]


def as_typed(
    text: str, attachments: Attachments | None = None, marked: Collection[int] = ()
) -> Markup:
    """Every character stays, and a pasted picture shows. `marked` numbers words to highlight."""
    unplaced = _pictures(attachments or {})
    known, parts, start, counted = dict(unplaced), [], 0, 0

    def add_text(piece: str) -> None:
        nonlocal counted
        for number, block in enumerate(TABLE.split(piece)):
            parts.append(_table(block) if number % 2 else _highlighted(block, marked, counted))
            counted += len(WORD.findall(block))

    for found in PICTURE.finditer(text):
        add_text(text[start : found.start()])
        address, start = (found[1] or found[2]).replace("%20", " "), found.end()
        unplaced.pop(address, None)
        source = known.get(address, address)
        parts.append(_picture(source) if SAFE_PICTURE.fullmatch(source) else escape(found[0]))
    add_text(text[start:])
    parts += [_picture(source) for source in unplaced.values()]
    return Markup('<div class="typed tex2jax_ignore">{}</div>').format(Markup().join(parts))


def _pictures(attachments: Attachments) -> dict[str, str]:
    """A cell's pictures as data addresses, under the addresses that its text uses for them."""
    found = {}
    for name, kinds in attachments.items():
        for kind, content in kinds.items():
            if SAFE_PICTURE.fullmatch(source := f"data:{kind};base64,{content}"):
                found[f"attachment:{name}".replace("%20", " ")] = source
    return found


def _picture(source: str) -> Markup:
    return Markup('<img alt="A pasted picture" src="{}">').format("".join(source.split()))


def _highlighted(text: str, marked: Collection[int], first: int) -> Markup:
    html, start = [], 0
    numbered = enumerate(WORD.finditer(text), first)
    for is_marked, group in groupby(numbered, lambda pair: pair[0] in marked):
        if is_marked:
            run = [word for _, word in group]
            left, right = run[0].start(), run[-1].end()
            html.append(Markup("{}<mark>{}</mark>").format(text[start:left], text[left:right]))
            start = right
    return Markup().join([*html, text[start:]])


def _table(text: str) -> Markup:
    """Rows typed between bars, with their columns lined up. The bars stay."""
    rows = [
        Markup().join(
            Markup("<span>{}</span>").format(cell) for cell in re.findall(r" *\|[^|]*", line)
        )
        for line in re.findall(r".+\n?", text)
    ]
    lines = Markup().join(Markup("<span>{}</span>").format(row) for row in rows)
    return Markup('<span class="columns">{}</span>').format(lines)
