"""Gather a written answer from wherever it was typed, so that all of it reaches a marker."""

import keyword
import re
from dataclasses import dataclass, replace

from nbformat import NotebookNode

from ..step import is_test, is_written
from .template import Attachments, Cell, Template

ELSEWHERE = "[Typed elsewhere in the notebook]"
COMMENT = re.compile(r"(?<!\S)#.*")
STRING = re.compile(r"""(["']).*?\1""")
WORD_PAIR = re.compile(r"(\w+) (?=(\w+))")
UNSPACED = re.compile(r"[^\x00-\x7f]{6}")  # Some scripts put no spaces between words.
SHORT = 12  # Words. Above the first check or in code, fewer are taken for a name or a remark.


@dataclass(frozen=True)
class Piece:
    """What a student added in one cell."""

    cell: Cell
    text: str
    place: int  # The number of the template's cell that it is in, or follows.


def takes_prose(cell: NotebookNode) -> bool:
    return is_written(cell) and cell.cell_type == "markdown"


def gather(template: Template, cells: list[Cell]) -> tuple[dict[str, Cell], str]:
    """Each written answer that has any text, and the asides: the prose that belongs to none."""
    places = {name: place for place, name in enumerate(template.cells)}
    questions = {name: places[name] for name, cell in template.cells.items() if takes_prose(cell)}
    pieces = _pieces(template, cells, places)
    # A question's own space is the cell that asks it, its answer cell, and any cells after them.
    spaces = {name: (place - 1, place) for name, place in questions.items()}
    inside = {name: [p for p in pieces if p.place in space] for name, space in spaces.items()}
    taken = [piece for own in inside.values() for piece in own]
    stray, asides = _sort([piece for piece in pieces if piece not in taken], template)
    # A notebook with only a name in it is blank, and so gets no mark at all.
    is_worked = any(p.cell.is_code and p.cell.name != "student-id" for p in pieces)

    def nearest(piece: Piece) -> str:
        return min(questions, key=lambda name: abs(questions[name] - piece.place))

    answers = {}
    for name, own in inside.items():
        if own:
            further = [piece for piece in stray if nearest(piece) == name or _names(piece, name)]
        else:  # It would score 0 unseen, so anything that could be the answer is offered.
            further = [piece for piece in taken if _names(piece, name)] + stray
            further += asides if is_worked else []
        if own or further:
            answers[name] = _joined(own, further)
    return answers, "\n\n".join(piece.text for piece in asides)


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


def _sort(pieces: list[Piece], template: Template) -> tuple[list[Piece], list[Piece]]:
    """The pieces that read as part of an answer, and the prose in all the others."""
    released = "\n".join(template.released.values())
    given = {"", *map(_prose_in, released.splitlines())}
    stray, asides = [], []
    for piece in pieces:
        text, words = piece.text, len(piece.text.split())
        if piece.cell.is_code:
            lines = [line for line in map(_prose_in, text.splitlines()) if line not in given]
            text = "\n".join(lines)
            in_sentences = sum(len(line.split()) for line in lines if _has_words(line))
            is_answer = in_sentences >= max(0.75 * words, SHORT)
        else:
            is_past_title = any(map(is_test, template.notebook.cells[: piece.place + 1]))
            is_answer = is_past_title or words >= SHORT or bool(piece.cell.attachments)
        if is_answer:
            stray.append(piece)
        elif text:
            asides.append(replace(piece, text=text))
    return stray, asides


def _prose_in(line: str) -> str:
    """A line of a code cell if it has words outside its comment, and otherwise that comment."""
    is_magic = line.lstrip().startswith(("%", "!"))
    if _has_words(COMMENT.sub("", line)) and not is_magic:
        return line.strip()
    return "".join(COMMENT.findall(line)).strip()


def _has_words(line: str) -> bool:
    """Code never has two words in a row, unless one is a keyword or both are in a short label."""
    bare = STRING.sub(lambda text: text[0] if text[0].count(" ") > 2 else "''", line)
    pairs = [pair for pair in WORD_PAIR.findall(bare) if not any(map(keyword.iskeyword, pair))]
    return bool(pairs or UNSPACED.search(line))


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
        texts.append(f"{ELSEWHERE}\n\n{text}" if number == len(own) else text)
    return Cell(False, "\n\n".join(texts), pictures)
