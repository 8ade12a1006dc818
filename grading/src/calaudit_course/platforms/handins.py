"""Sort a download into what each student handed in, before anything is written."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from calaudit.errors import InputError
from calaudit.lab.student import id_key
from calaudit.words import listing

from ..running.failures import MAX_UPLOAD
from ..running.template import Template
from .downloads import DAMAGED, Entry, inside
from .owners import CANVAS, FOLDER, Owner, owners
from .uploads import Contents, Worth, contents, fingerprint

MAX_NOTEBOOKS = 30  # Looked at for one student.
SECTION = re.compile(r"section|sec(?![a-z])", re.IGNORECASE)
COPY_NUMBER = re.compile(r"(?:-|\(|copy)(\d{1,2})\)?\.ipynb", re.IGNORECASE)


@dataclass(frozen=True)
class Notebook:
    owner: Owner
    entry: Entry
    contents: Contents
    fingerprint: str

    def rank(self) -> tuple:
        """Rank work on the lab first, and then by whatever says that a file is newer."""
        copy = COPY_NUMBER.search(self.entry.name)
        newness = self.owner.attachment, self.entry.modified, int(copy[1]) if copy else 0
        return self.contents.worth, *newness


@dataclass
class HandIn:
    """One student's files in one download."""

    owner: Owner  # As their newest file names them.
    path: str
    notebooks: list[Notebook] = field(default_factory=list)
    too_large: bool = False

    @property
    def file(self) -> str:
        """The file to name in a message."""
        return self.best.entry.path if self.best else self.path

    @property
    def best(self) -> Notebook | None:
        return max(self.notebooks, key=Notebook.rank, default=None)

    @property
    def ids(self) -> dict[str, str]:
        """Each student id that their work declares, and the file that declares it."""
        worked = [book for book in self.notebooks if book.contents.worth == Worth.A_WORKED_LAB]
        return {b.contents.declared_id: b.entry.path for b in worked if b.contents.declared_id}


def hand_ins(
    source: Path, found: list[Entry], links: list[str], template: Template
) -> tuple[list[HandIn], list[str]]:
    """Give each student's files, and a line on each file that is of no use."""

    def declares(entry: Entry, name: str) -> bool:
        with suppress(*DAMAGED):
            return contents(entry.read(), template).declared_id == id_key(name)
        return False

    left = list(links)
    students: dict[str, HandIn] = {}
    for entry, owner in zip(found, owners(found, declares), strict=True):
        if not owner:
            left.append(f"{entry.path}: its name does not say whose it is")
            continue
        own = students.setdefault(owner.id.casefold(), HandIn(owner, entry.path))
        if (own.owner.id, own.owner.name) != (owner.id, owner.name):
            raise InputError(
                f"{own.path} and {entry.path} give one id, {owner.id}, but two names, so they may "
                "be two students' work. Rename or remove one of them."
            )
        if owner.attachment > own.owner.attachment:
            own.owner, own.path = owner, entry.path
        if entry.is_notebook or entry.is_zip:
            left += _add(own, owner, entry, template)
        elif "/archives/" not in entry.path:
            left.append(f"{entry.path}: not a notebook")
    if not students:
        listed = "".join(f"\n  {line!r}" for line in left[:20])
        raise InputError(f"{source} holds no file that names a student.{listed}")
    # Where all begin alike, as in lab_12_20261234_final.ipynb, the names may not be Canvas's.
    alike = len({own.owner.name for own in students.values()}) == 1
    by_ids = any(id_key(own.owner.name) in own.ids for own in students.values())
    for own in students.values():
        if own.owner.platform == FOLDER or (own.owner.platform == CANVAS and alike):
            _check_one_student(own, named_by_id=by_ids)
    return list(students.values()), left


def _add(own: HandIn, owner: Owner, entry: Entry, template: Template) -> list[str]:
    """Add a notebook, or those in a student's own zip. Return a line on each that is left."""
    if entry.size > MAX_UPLOAD or len(own.notebooks) >= MAX_NOTEBOOKS:
        own.too_large = True
        return [f"{entry.path}: over the limit of 50 MB a file and 30 notebooks a student"]
    try:
        if not entry.is_zip:
            data = entry.read()
            own.notebooks.append(
                Notebook(owner, entry, contents(data, template), fingerprint(data))
            )
            return []
        notebooks = [inner for inner in inside(entry) if inner.is_notebook]
    except DAMAGED as error:
        return [f"{entry.path}: damaged ({error})"]
    if not notebooks:
        return [f"{entry.path}: holds no notebook"]
    return [line for inner in notebooks for line in _add(own, owner, inner, template)]


def _check_one_student(own: HandIn, named_by_id: bool) -> None:
    """Refuse a folder that may be a section, judging by its ids and by how others are named."""
    name, ids = own.owner.name or own.owner.id, own.ids
    inner = {id_key(part.removesuffix(".ipynb")) for part in own.file.split("/")}
    if len(ids) > 1:
        sign = f"holds work under different student ids ({listing(ids.values(), most=3)})"
    elif id_key(name) not in ids and (SECTION.match(name) or (named_by_id and inner & set(ids))):
        sign = f"is named like a section, and holds {own.file}"
    else:
        return
    raise InputError(
        f"{name} {sign}, so it may not be one student. If it is a section, collect each section's "
        "folder on its own. Otherwise, give each student one notebook, named STUDENT.ipynb."
    )
