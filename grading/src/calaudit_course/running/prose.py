"""Gather a written answer from wherever it was typed, so that all of it reaches a marker."""

import keyword
import re
from dataclasses import dataclass

from nbformat import NotebookNode

from ..step import is_test, is_written
from .template import Attachments, Cell, Template

ELSEWHERE = "[Typed elsewhere in the notebook]"
COMMENT = re.compile("#.*")
WORD_PAIR = re.compile(r"(\w+) (?=(\w+))")
SENTENCE_PAIRS = 4
COMMENT_WORDS = 25  # Amid code, fewer words than this are a comment, and no answer.
TITLE_WORDS = 12  # Above the first check, fewer words than this are a name or a date.


@dataclass(frozen=True)
class Piece:
    """What a student added in one cell."""

    cell: Cell
    text: str
    place: int  # The number of the template's cell that it is in, or follows.

    @property
    def amid_code(self) -> bool:
        """Is it more than a quarter code? Any prose in it is then probably about that code."""
        return self.cell.is_code and _words_in_sentences(self.text) < 0.75 * len(self.text.split())


def takes_prose(cell: NotebookNode) -> bool:
    return is_written(cell) and cell.cell_type == "markdown"


def gather(template: Template, cells: list[Cell]) -> dict[str, Cell]:
    """Each written answer, as one cell. An answer to which no text belongs is left out."""
    places = {name: place for place, name in enumerate(template.cells)}
    questions = {name: places[name] for name, cell in template.cells.items() if takes_prose(cell)}
    pieces = _pieces(template, cells, places)
    # A question's own space is the cell that asks it, its answer cell, and any cells after them.
    spaces = {name: (place - 1, place) for name, place in questions.items()}
    inside = {name: [p for p in pieces if p.place in space] for name, space in spaces.items()}
    taken = [piece for own in inside.values() for piece in own]
    stray = [
        piece
        for piece in pieces
        if piece not in taken
        and (_may_be_an_answer(piece, template) or any(_names(piece, name) for name in questions))
    ]

    def nearest(piece: Piece) -> str:
        return min(questions, key=lambda name: abs(questions[name] - piece.place))

    answers = {}
    for name, own in inside.items():
        if own:
            prose = [piece for piece in stray if not piece.amid_code]
            further = [piece for piece in prose if nearest(piece) == name or _names(piece, name)]
        else:  # It would score 0 unseen, so anything that could be the answer is offered.
            further = [piece for piece in taken if _names(piece, name)] + stray
        if own or further:
            answers[name] = _joined(own, further)
    return answers


def _pieces(template: Template, cells: list[Cell], places: dict[str, int]) -> list[Piece]:
    pieces, place = [], -1
    for cell in cells:
        place = places.get(cell.name or "", place)
        if template.is_untouched(cell):
            continue
        text = _added(cell.source, template.released.get(cell.name or "", ""))
        if text:
            pieces.append(Piece(cell, text, place))
    return pieces


def _added(source: str, released: str) -> str:
    """A cell's text, without the lines that it had when it was released."""
    given = [line.strip() for line in released.splitlines() if line.strip()]
    kept = []
    for line in source.splitlines():
        # They may have typed on at the end of a given line.
        before = max((old for old in given if line.startswith(old)), key=len, default="")
        if line.strip() not in given:
            kept.append(line.removeprefix(before).lstrip() if before else line)
    return "\n".join(kept).strip("\n").rstrip()


def _may_be_an_answer(piece: Piece, template: Template) -> bool:
    if piece.cell.is_code:
        given = set(COMMENT.findall("\n".join(template.released.values())))
        own = COMMENT.sub(lambda comment: "" if comment[0] in given else comment[0], piece.text)
        words = _words_in_sentences(own)
        return words >= COMMENT_WORDS if piece.amid_code else words > 0
    above = template.notebook.cells[: piece.place + 1]
    is_title = not any(map(is_test, above)) and len(piece.text.split()) < TITLE_WORDS
    return bool(piece.cell.attachments) or not is_title


def _words_in_sentences(code: str) -> int:
    """Code never has two words in a row unless one is a keyword. Prose has many such pairs."""
    total = 0
    for line in code.splitlines():
        pairs = [pair for pair in WORD_PAIR.findall(line) if not any(map(keyword.iskeyword, pair))]
        if len(pairs) >= SENTENCE_PAIRS:
            total += len(line.split())
    return total


def _names(piece: Piece, question: str) -> bool:
    """Does it say "Q8" or "question 8", for the cell named q8-cancellation?"""
    number = re.match(r"q(\d+)", question)
    return bool(number and re.search(rf"\bq(uestion)? ?{number[1]}\b", piece.text, re.IGNORECASE))


def _joined(own: list[Piece], further: list[Piece]) -> Cell:
    texts: list[str] = []
    pictures: Attachments = {}
    for number, piece in enumerate([*own, *further]):
        text = piece.text
        for name, picture in piece.cell.attachments.items():
            # Two cells may each have an image.png.
            unique = name if pictures.get(name, picture) == picture else f"{number}-{name}"
            pictures[unique] = picture
            text = text.replace(f"attachment:{name}", f"attachment:{unique}")
        texts.append(text if number < len(own) else f"{ELSEWHERE}\n\n{text}")
    return Cell(False, "\n\n".join(texts), pictures)
