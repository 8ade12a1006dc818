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

from ..course import Course
from ..running.records import Earlier
from ..running.results import Standings
from . import likeness
from .answers import Written, class_answers
from .display import from_markdown
from .key import Key, archive_keys, is_statement, key_panel, own_what_if
from .marks import FORMAT, Ledger
from .pages import render
from .rubric import Question, questions
from .typed import as_typed, words

SCRIPTS = ("pack_marks.js", "pack_page.js", "pack_keys.js")
SIGNATURE = b'<meta name="generator" content="calaudit marking pack">'


@dataclass(frozen=True)
class Packed:
    answers: dict[Path, int]  # How many each pack holds.
    left_over: list[Path]  # Packs of an earlier run, with more markers.


def write_packs(course: Course, found: Standings, markers: int, folder: Path) -> Packed:
    asked, answers = questions(course), class_answers(course, found)
    waiting = [answer for answer in answers if answer.score is None]
    if not waiting:
        return Packed({}, [])
    if bare := sorted({a.question for a in waiting if not asked[a.question].boxes}):
        raise InputError(
            f"{course.root / 'rubric.md'} has no checklist for {listing(bare)}. Add the heading "
            f"“## {bare[0]}”, and under it a line “- [ ] …” for each point."
        )
    ledger, keys = Ledger.load(course), archive_keys(course)
    draft = {phrase for key in keys.values() for phrase in likeness.phrases(key.draft)}

    # Each marker takes one stretch of each question, and so meets few archives.
    shares: dict[int, list[dict[str, Any]]] = {}
    for question in asked.values():
        peers = [answer for answer in answers if answer.question == question.name]
        cards = _cards(course, ledger, question, peers, draft)
        for place, card in enumerate(cards):
            shares.setdefault(place * min(markers, len(cards)) // len(cards) + 1, []).append(card)

    packs = {folder / f"marker-{number}.html": cards for number, cards in shares.items()}
    for path in packs:
        check_free(path, lambda old: SIGNATURE in old)  # A pack holds no marks, so none are lost.
    ledger.store(course)
    for path, cards in packs.items():
        write(path, _page(keys, ledger, path.stem, asked, cards))
    left_over = sorted(set(folder.glob("marker-*.html")) - set(packs))
    return Packed({path: len(cards) for path, cards in packs.items()}, left_over)


def _cards(
    course: Course,
    ledger: Ledger,
    question: Question,
    peers: list[Written],
    draft: set[likeness.Phrase],
) -> list[dict[str, Any]]:
    """What the page shows of each unmarked answer: by archive, with like answers side by side."""
    cards, codes = [], [ledger.code(answer.student) for answer in peers]
    twins = likeness.twins(answer.text for answer in peers)
    for answer, code, places in zip(peers, codes, twins, strict=True):
        if answer.score is not None:
            continue
        earlier = answer.earlier
        borrowed, length = likeness.from_draft(answer.text, draft), len(words(answer.text))
        gone, new = likeness.changed(earlier.text, answer.text) if earlier else (set(), borrowed)
        card = {
            "code": code,
            "question": question.name,
            "digest": answer.digest,
            "archive": answer.archive,
            "html": as_typed(answer.text, answer.attachments, new),
            "words": word_count(answer.text),
            "asides": "" if answer.asides in answer.text else answer.asides,
            "own": own_what_if(course, answer.student) if is_statement(question.name) else "",
            "draft": round(100 * len(borrowed) / max(length, 1)),
            "twins": [codes[place] for place in places],
            "twin": as_typed(peers[places[0]].text) if places else "",
            "earlier": _earlier(ledger, question, answer, earlier, gone) if earlier else None,
        }
        group = min([code, *(codes[place] for place in places)])
        cards.append(((answer.archive, group, code), card))
    return [card for _, card in sorted(cards, key=lambda pair: pair[0])]


def _earlier(
    ledger: Ledger, question: Question, answer: Written, earlier: Earlier, gone: set[int]
) -> dict[str, Any]:
    mark = ledger.behind(answer.student, question, earlier.digest, earlier.mark)
    heading = "Earlier answer"
    if earlier.mark is not None:
        heading += f": {earlier.mark:g} of {question.points:g}"
    if earlier.archive != answer.archive:
        heading += f", for another archive ({earlier.archive or 'none'})"
    return {
        "heading": heading,
        "comment": earlier.comment,
        "html": as_typed(earlier.text, earlier.attachments, gone),
        "ticks": mark.ticks if mark and mark.boxes == question.boxes else None,
    }


def _page(
    keys: dict[str, Key],
    ledger: Ledger,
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
        "course": ledger.course_id,
        "marker": marker,
        "questions": shown,
        "answers": cards,
    }
    # The page allows this one script and no other, whatever a student's text might hold.
    templates = files(__package__) / "templates"
    script = "\n".join((templates / name).read_text(encoding="utf-8") for name in SCRIPTS)
    script_hash = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return render("pack.html", pack=pack, script=Markup(script), script_hash=script_hash)
