"""Place each student's notebook in submitted/. It stands until a usable newer one replaces it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from calaudit.errors import InputError

from ..folder import Course
from ..running.records import sha256
from ..running.template import Template
from .downloads import DAMAGED, Entry, entries
from .export import exported
from .handins import HandIn, Notebook, hand_ins
from .owners import ANONYMOUS, CANVAS, FOLDER
from .uploads import Upload, Worth, held, load_uploads, place, store_uploads, was_replaced

STANDS = "so the notebook already collected stands"
FORCE = "--replace would take this one"


@dataclass(frozen=True)
class Collected:
    placed: int
    unchanged: int
    unplaced: list[str]


def collect(course: Course, source: Path, replace: bool = False) -> Collected:
    """Collect a download. With `replace`, a notebook is taken even if it seems the older one."""
    files, links = entries(source)
    if _is_feedback(course, files):
        raise InputError(f"{source} is this course's own feedback, and holds no new work.")
    template, uploads, placed = Template(course), load_uploads(course), 0
    found, unplaced = hand_ins(source, files, links, template)
    try:
        for own in found:
            student = _course_id(own, uploads)
            earlier = uploads.get(student)
            before = earlier.sha256 if earlier else None
            upload = uploads.setdefault(student, Upload("", own.owner.platform, own.owner.id))
            unplaced += _update(course, student, own, upload, template, replace)
            placed += upload.sha256 != before
    finally:
        store_uploads(course, uploads)
    return Collected(placed, len(found) - placed, unplaced)


def _is_feedback(course: Course, files: list[Entry]) -> bool:
    """Say whether these are exported files. Feedback has the names of the uploads themselves."""
    ours = exported(course)
    with suppress(*DAMAGED):
        return bool(files) and all(sha256(file.read()) in ours for file in files)
    return False


def _update(
    course: Course, student: str, own: HandIn, upload: Upload, template: Template, replace: bool
) -> list[str]:
    """Bring one student up to date, and return a line on each notebook that is not taken."""
    best, standing = own.best, held(course, student, template)
    worth = best.contents.worth if best else Worth.NO_NOTEBOOK
    if not replace and _is_someone_else(own, upload):
        return [f"{own.file}: the id {student} came earlier as {upload.name}, {STANDS}. {FORCE}"]
    older = "" if replace else _why_older(course, student, own, upload)
    if older and worth <= standing:
        return [f"{own.file}: older, {older}, {STANDS}. {FORCE}"]
    _follow_platform(upload, own)
    if worth < standing and not _is_same(best, upload):
        _note(upload, f"Another upload, {own.file}, gave {worth}, and was not taken.")
        return [f"{own.file}: this upload gives {worth}, {STANDS}"]

    upload.late = best.owner.late if best else own.owner.late
    if not best:
        upload.too_large = own.too_large
        course.submitted(student).parent.mkdir(parents=True, exist_ok=True)
        return []
    if _is_same(best, upload) and standing != Worth.NO_NOTEBOOK:
        return []  # It may have been mended by hand since.
    return _take(course, student, own, best, upload)


def _course_id(own: HandIn, uploads: dict[str, Upload]) -> str:
    """Find the student's id in the course, which stays the same once Canvas reveals names."""
    for student, upload in uploads.items():
        if student.startswith(ANONYMOUS) and own.owner.platform == CANVAS:
            if own.owner.id == upload.user or own.owner.attachment == upload.latest:
                return student
        elif student.casefold() == own.owner.id.casefold():  # One folder, on macOS and Windows.
            return student
    return own.owner.id


def _is_same(best: Notebook | None, upload: Upload) -> bool:
    return best is not None and upload.sha256.startswith(best.fingerprint)


def _is_someone_else(own: HandIn, upload: Upload) -> bool:
    """Say whether an id came with another name, as a Moodle group's and participant's can."""
    platforms = {own.owner.platform, upload.platform}
    if FOLDER in platforms or platforms == {CANVAS} or _is_same(own.best, upload):
        return False
    return upload.name not in ("", own.owner.name)


def _why_older(course: Course, student: str, own: HandIn, upload: Upload) -> str:
    """Say what shows that this is older than the upload already collected, if anything does."""
    best = own.best
    if own.owner.platform == upload.platform == CANVAS:
        return "by Canvas's numbering" if own.owner.attachment < upload.attachment else ""
    if not best or _is_same(best, upload):
        return ""
    if best.fingerprint in upload.seen or was_replaced(course, student, best.entry.read()):
        return "as it was in an earlier download"
    return "by its date" if best.entry.modified < upload.modified else ""


def _follow_platform(upload: Upload, own: HandIn) -> None:
    """Note the platform's latest upload. Feedback goes to it, whichever notebook is graded."""
    owner = own.best.owner if own.best else own.owner
    upload.seen = sorted({*upload.seen, *(book.fingerprint for book in own.notebooks)})
    from_folder = owner.platform == FOLDER and upload.platform != FOLDER
    still_anonymous = owner.id.startswith(ANONYMOUS) and not upload.user.startswith(ANONYMOUS)
    superseded = owner.platform == CANVAS and own.owner.attachment < upload.latest
    if not (from_folder or still_anonymous or superseded):
        upload.name, upload.platform, upload.user = owner.name, owner.platform, owner.id
        upload.uploaded, upload.latest = owner.uploaded, own.owner.attachment


def _take(course: Course, student: str, own: HandIn, best: Notebook, upload: Upload) -> list[str]:
    """Place a notebook, and return a line on each of the student's others."""
    data = best.entry.read()
    place(course, student, data)
    upload.file, upload.modified = best.entry.path, best.entry.modified
    upload.sha256 = sha256(data)
    upload.attachment, upload.too_large, upload.notes = best.owner.attachment, False, []
    others = [book for book in own.notebooks if book.fingerprint != best.fingerprint]
    if own.too_large or any(book.contents.worth >= Worth.AN_UNREADABLE_FILE for book in others):
        _note(upload, f"Handed in several notebooks. {best.entry.path} was taken.")
    return [f"{book.entry.path}: {best.entry.name} was taken instead" for book in others]


def _note(upload: Upload, note: str) -> None:
    if note not in upload.notes:
        upload.notes.append(note)
