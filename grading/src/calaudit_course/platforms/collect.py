"""Place each student's notebook in submitted/. What it replaces is kept in replaced/."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calaudit.errors import InputError
from calaudit.reading.files import write

from ..course import Course
from ..running.failures import MAX_UPLOAD, FailedRun
from ..running.repair import Template, parse_upload
from .downloads import DAMAGED, Entry, Owner, entries, inside, owners

MAX_NOTEBOOKS = 30  # Looked at for one student.
OTHER_NOTEBOOK, BLANK_LAB, DAMAGED_FILE, WORKED_ON = range(4)  # In rising order of worth.


@dataclass(frozen=True)
class Collected:
    placed: int
    unchanged: int
    unplaced: list[str]


def collect(course: Course, source: Path) -> Collected:
    found, unplaced = entries(source)
    files: dict[str, list[tuple[Owner, Entry]]] = defaultdict(list)
    for entry, owner in zip(found, owners(found), strict=True):
        if owner:
            files[owner.id].append((owner, entry))
        else:
            unplaced.append(f"{entry.path}: its name does not say whose it is")
    if not files:
        listed = "".join(f"\n  {line}" for line in unplaced[:20])
        raise InputError(f"{source} holds no file that names a student.{listed}")

    template, uploads, placed = Template(course), course.uploads(), 0
    try:
        for student, own in files.items():
            upload, data, left = _choose(own, template)
            unplaced += left
            earlier = uploads.get(student)
            if earlier and not _supersedes(upload, earlier):
                if data and upload["sha256"] != earlier["sha256"]:
                    unplaced.append(f"{upload['file']}: older than the upload already collected")
                continue
            _place(course, student, data)
            uploads[student], placed = upload, placed + 1
    finally:
        course.store("uploads.json", students=uploads)
    return Collected(placed, len(files) - placed, unplaced)


def _choose(
    own: list[tuple[Owner, Entry]], template: Template
) -> tuple[dict[str, Any], bytes | None, list[str]]:
    """One student's newest notebook that is the lab and has been worked on."""
    ranked: list[tuple[tuple, Owner, Entry]] = []
    queue, left, too_large = list(own), [], False
    for number, (owner, entry) in enumerate(queue):
        name, uploaded = entry.path.rpartition("/")[2].lower(), number < len(own)
        try:
            if not (".ipynb" in name or name.endswith(".zip") and uploaded):
                left += [f"{entry.path}: not a notebook"] * (
                    uploaded and "/archives/" not in entry.path
                )
            elif entry.size > MAX_UPLOAD or len(ranked) >= MAX_NOTEBOOKS:
                too_large = True
                left.append(
                    f"{entry.path}: over the limit of 50 MB a file and 30 notebooks a student"
                )
            elif name.endswith(".zip"):
                queue += [(owner, inner) for inner in inside(entry)]
            else:
                copy = re.search(r"(?:-|\(|copy)(\d{1,2})\)?\.ipynb", name)
                newest = owner.attachment, entry.modified, int(copy[1]) if copy else 0
                ranked.append(((_worth(entry.read(), template), *newest), owner, entry))
        except DAMAGED as error:
            left.append(f"{entry.path}: damaged ({error})")

    upload: dict[str, Any] = {"name": own[0][0].name, "late": own[0][0].late, "notes": []}
    if not ranked:
        return (
            upload | {"file": "", "sha256": "", "attachment": 0, "too_large": too_large},
            None,
            left,
        )
    ranked.sort(key=lambda item: item[0])
    (_, owner, entry), others = ranked[-1], ranked[:-1]
    left += [
        f"{other.path}: {entry.path.rpartition('/')[2]} was taken instead" for _, _, other in others
    ]
    if any(rank[0] in (DAMAGED_FILE, WORKED_ON) for rank, _, _ in others) or too_large:
        upload["notes"].append(f"Handed in several notebooks. {entry.path} was taken.")
    data = entry.read()
    details = {"file": entry.path, "sha256": hashlib.sha256(data).hexdigest()}
    return upload | details | {"late": owner.late, "attachment": owner.attachment}, data, left


def _worth(data: bytes, template: Template) -> int:
    try:
        cells = template.recognise(parse_upload(data))
    except FailedRun as failure:
        return OTHER_NOTEBOOK if failure.status == "not-the-lab" else DAMAGED_FILE
    return BLANK_LAB if all(map(template.is_untouched, cells)) else WORKED_ON


def _supersedes(upload: dict[str, Any], earlier: dict[str, Any]) -> bool:
    """The same upload again changes nothing, so a notebook mended by hand stays mended."""
    fresh = upload["sha256"] not in ("", earlier["sha256"])
    return fresh and upload["attachment"] >= earlier["attachment"]


def _place(course: Course, student: str, data: bytes | None) -> None:
    path = course.submitted(student)
    path.parent.mkdir(parents=True, exist_ok=True)
    if data is None:
        return
    if path.is_file() and (old := path.read_bytes()) != data:
        write(
            course.root / "replaced" / student / f"{hashlib.sha256(old).hexdigest()[:12]}.ipynb",
            old,
        )
    write(path, data)
