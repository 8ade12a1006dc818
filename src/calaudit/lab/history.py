"""Which archive each answer was given for, so that a change of id does not pass in silence.

It is kept in a hidden file beside the notebook, because a restart usually follows such a change.
"""

from contextlib import suppress
from typing import Any

from ..errors import InputError
from ..reading.files import json_text, read_stored, write
from . import student
from .marks import expect, unattended

FILE, FORMAT = ".calaudit-answers.json", 1
QUESTIONS = "Q3, Q8, Q10, Q11 and Q12"  # The ones whose answers depend on the archive.


def expect_own(student_id: str, table: str) -> None:
    own = student.archive(student_id).name
    opened = student.last_opened.get(table, own)
    expect(
        opened == own,
        f"`{table}` was made from {opened}, but your id picks {own}. Run the cells again from the "
        f"one that sets STUDENT_ID. Answers to {QUESTIONS} belong to the archive they came from.",
    )


def note(student_id: str, question: str, answer: Any, seen_late: bool = False) -> str:
    """Remember an answer. Return a warning if it is still the one given for another archive.

    An answer that is `seen_late` may have been given for any archive that was picked before.
    """
    own, notes = student.archive(student_id).name, _load()
    earlier = notes.get(question)
    if earlier is None or earlier.get("answer") != repr(answer):
        others = notes.get("id", {}).get("archives", []) if seen_late and not earlier else []
        _save(question, {"archives": [*others, own], "answer": repr(answer)})
    elif own not in earlier["archives"]:
        return (
            f"⚠ This is still your answer for the earlier archive, {earlier['archives'][-1]}. "
            f"Your id now picks {own}, so work it out again."
        )
    return ""


def note_id(student_id: str) -> str:
    """Remember the id's archive. Return a warning if it was another one."""
    own = student.archive(student_id).name
    picked = _load().get("id", {}).get("archives", [own])
    _save("id", {"archives": [*(name for name in picked if name != own), own]})
    if picked[-1] == own:
        return ""
    return (
        f"⚠ Your id picked {picked[-1]} before. Any answers to {QUESTIONS} that you gave then "
        "belong to that earlier archive: run the cells below again, and redo those. Your functions "
        "need no change."
    )


def _load() -> dict[str, dict[str, Any]]:
    with suppress(OSError, InputError):  # These notes are a courtesy, and must never stop the lab.
        stored = read_stored(student.HOME / FILE)
        if isinstance(stored, dict) and stored.get("format") == FORMAT:
            return stored["notes"]
    return {}


def _save(name: str, entry: dict[str, Any]) -> None:
    if not unattended():
        with suppress(OSError):
            notes = _load() | {name: entry}
            write(student.HOME / FILE, json_text({"format": FORMAT, "notes": notes}))
