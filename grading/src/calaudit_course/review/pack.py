"""Marking packs: the unmarked written answers, shared out as one offline page for each marker."""

import hashlib
from base64 import b64encode
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from markupsafe import Markup

from calaudit.errors import InputError
from calaudit.reading.files import check_free, write
from calaudit.words import listing, word_count

from ..folder import Course
from ..running.records import Record
from ..running.saved_marks import FORMAT, Codes
from . import likeness
from .key import Key, archive_keys, is_statement, key_panel, own_what_if
from .pages import from_markdown, render
from .rubric import Question, questions
from .standing import Standing, Standings
from .typed import as_typed

SCRIPTS = ("pack_marks.js", "pack_page.js", "pack_keys.js")
SIGNATURE = b'<meta name="generator" content="calaudit marking pack">'


@dataclass(frozen=True)
class Packed:
    answers: dict[Path, int]  # How many each pack holds.
    left_over: list[Path]  # Packs of an earlier run, with more markers.


def write_packs(course: Course, found: Standings, markers: int, folder: Path) -> Packed:
    """Share out the answers that have no mark. One that markers disagree on is not among them."""
    asked = questions(course)
    waiting = [name for name in found.written if any(_waits(own, name) for own in found.markable)]
    if not waiting:
        return Packed({}, [])
    if bare := [name for name in waiting if not asked[name].boxes]:
        raise InputError(
            f"{course.root / 'rubric.md'} has no checklist for {listing(bare)}. Add the heading "
            f"“## {bare[0]}”, and under it a line “- [ ] …” for each point."
        )
    codes, keys = Codes.load(course), archive_keys(course)
    draft = {phrase for key in keys.values() for phrase in likeness.phrases(key.draft)}

    # Each marker takes one stretch of each question, and so meets few archives.
    shares: dict[int, list[dict[str, Any]]] = {}
    for name in waiting:
        cards = _cards(course, codes, asked[name], found.markable, draft)
        for place, card in enumerate(cards):
            shares.setdefault(place * min(markers, len(cards)) // len(cards) + 1, []).append(card)

    packs = {folder / f"marker-{number}.html": cards for number, cards in shares.items()}
    for path in packs:
        check_free(path, lambda old: SIGNATURE in old)  # A pack holds no marks, so none are lost.
    for path, cards in packs.items():
        write(path, _page(keys, codes, path.stem, asked, cards))
    left_over = sorted(set(folder.glob("marker-*.html")) - set(packs))
    return Packed({path: len(cards) for path, cards in packs.items()}, left_over)


def _waits(own: Standing, question: str) -> bool:
    return question not in own.marks and not own.record.marking(question).is_disputed


def _cards(
    course: Course,
    codes: Codes,
    question: Question,
    students: list[Standing],
    draft: set[likeness.Phrase],
) -> list[dict[str, Any]]:
    """Make a card for each unmarked answer: by archive, with like answers side by side."""
    name, cards = question.name, []
    answers = [own.record.answers[name] for own in students]
    texts = [answer.text if answer.is_written else "" for answer in answers]
    for own, answer, text, twins in zip(
        students, answers, texts, likeness.twins(texts), strict=True
    ):
        if not _waits(own, name):
            continue
        code, twin_codes = codes.of(own.student), [codes.of(students[n].student) for n in twins]
        share, highlighted = likeness.from_draft(text, draft)
        earlier = None
        if name in own.record.earlier:
            gone, highlighted = likeness.changed(own.record.earlier[name].text, answer.text)
            earlier = _earlier(own.record, question, gone)
        card = {
            "code": code,
            "question": name,
            "digest": answer.digest,
            "archive": answer.archive,
            "html": as_typed(answer.text, answer.attachments, highlighted),
            "words": word_count(text),
            "asides": _all_else(own.record, name) if answer.is_written else "",
            "own": own_what_if(course, own.student) if is_statement(name) else "",
            "draft": round(100 * share),
            "twins": twin_codes,
            "twin": as_typed(texts[twins[0]]) if twins else "",
            "earlier": earlier,
        }
        cards.append(((answer.archive, min([code, *twin_codes]), code), card))
    return [card for _, card in sorted(cards, key=lambda pair: pair[0])]


def _all_else(record: Record, question: str) -> str:
    """Join all that a student typed outside one answer, since a part of it may have strayed."""
    others = [a.text for name, a in record.answers.items() if a.is_written and name != question]
    return "\n\n".join([*others, record.asides]).strip()


def _earlier(record: Record, question: Question, gone: set[int]) -> dict[str, Any]:
    """Describe the earlier version of a resubmitted answer, and its mark."""
    answer = record.earlier[question.name]
    mark = record.marking(question.name, answer).counted
    heading = "Earlier answer"
    if mark.score is not None:
        heading += f": {mark.score:g} of {question.points:g}"
    if mark.extra_credit:
        heading += f" + {mark.extra_credit:g} extra"
    if answer.archive != record.answers[question.name].archive:
        heading += f", for another archive ({answer.archive or 'none'})"
    return {
        "heading": heading,
        "html": as_typed(answer.text, answer.attachments, gone),
        "ticks": mark.ticks if mark.boxes == question.boxes else None,
        "comment": mark.comment,
        "extra_credit": mark.extra_credit,
    }


def _page(
    keys: dict[str, Key],
    codes: Codes,
    marker: str,
    asked: dict[str, Question],
    cards: list[dict[str, Any]],
) -> str:
    shown = {}
    for name in dict.fromkeys(card["question"] for card in cards):
        question = asked[name]
        archives = {card["archive"] for card in cards if card["question"] == name}
        guidance = f"## {question.title}\n{question.wording}\n\n{question.examples}"
        shown[name] = {
            "title": question.title,
            "points": question.points,
            "boxes": question.boxes,
            "note": from_markdown(question.note),
            "guidance": from_markdown(guidance),
            "keys": {archive: key_panel(keys.get(archive), name) for archive in archives},
        }
    pack = {
        "format": FORMAT,
        "course": codes.course_id,
        "marker": marker,
        "questions": shown,
        "answers": cards,
    }
    # The page allows this one script and no other, whatever a student's text might hold.
    templates = files(__package__) / "templates"
    script = "\n".join((templates / name).read_text(encoding="utf-8") for name in SCRIPTS)
    script_hash = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return render("pack.html", pack=pack, script=Markup(script), script_hash=script_hash)
