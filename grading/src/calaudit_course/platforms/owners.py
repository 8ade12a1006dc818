"""Whose each file of a download is. A download follows one naming, or it is refused."""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from calaudit.errors import InputError

from .downloads import Entry

CANVAS, MOODLE, FOLDER = "Canvas", "Moodle", "folder"
ANONYMOUS = "anon-"
MOODLE_NAME = re.compile(r"(?P<name>.+?)(_(?P<id>\d{1,20}))?_assignsubmission_.*")
ANONYMOUS_NAME = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[^\W_]{1,20})_(?P<attachment>\d+)_.+")
DATE = re.compile(r"(?<!\d)(20\d\d[_-]\d\d?[_-]\d\d?|\d\d?[_-]\d\d?[_-]20\d\d)(?!\d)")
WORK = re.compile(r"(copy of )?(week.?12|2.audit|audit|lab|untitled)(?![a-z])", re.IGNORECASE)
CLASS = re.compile(r"(submission|download|student|notebook)s?|all|class|late", re.IGNORECASE)
COPY = re.compile(r"( ?\(\d\d?\)|-Copy\d\d?)$")
Declares = Callable[[Entry, str], bool]  # Does this notebook give this name as its student id?


@dataclass(frozen=True)
class Owner:
    platform: str
    id: str
    name: str
    uploaded: str = ""  # The file or folder, as the platform named it.
    late: bool = False
    attachment: int = 0  # Canvas numbers its uploads in order.


def owners(found: list[Entry], declares: Declares) -> list[Owner | None]:
    """Find the owner of each file, or None where its name does not say."""
    work = [entry for entry in found if entry.is_notebook or entry.is_zip] or found
    named = {entry.path: moodle_owner(entry.path) for entry in found}
    wrapper = _wrapper(work, declares) if not any(named.values()) else ""
    parts = {entry.path: entry.path.removeprefix(wrapper).split("/") for entry in found}
    plain = {entry.path: _folder_owner(parts[entry.path], entry, declares) for entry in found}
    if not any(named.values()):
        named = _canvas_owners({path: own[0] for path, own in parts.items()})

    ours = [entry.path for entry in work if named[entry.path]]
    others = [entry.path for entry in work if not named[entry.path] and plain[entry.path]]
    if not ours and (others or not any(named.values())):
        return list(plain.values())
    if ours and others:
        raise InputError(
            f"{ours[0]} is named as a platform names its downloads, but {others[0]} is not, so it "
            "is unclear whose each file is. Collect the platform's download as it came. Put any "
            "other notebooks in a folder of their own, each as STUDENT.ipynb, and collect that."
        )
    _check_attachments([owner for owner in named.values() if owner])
    return list(named.values())


def moodle_owner(path: str) -> Owner | None:
    """Read a Moodle name. Its id is a participant's or a group's, or absent for Default group."""
    for part in path.split("/"):
        if found := MOODLE_NAME.fullmatch(part):
            return Owner(MOODLE, found["id"] or _safe(found["name"]), found["name"], part)
    return None


def _canvas_owners(names: dict[str, str]) -> dict[str, Owner | None]:
    """Read each of Canvas's names, and refuse one that stays in doubt.

    A group's name can end in a number, and a file's name can begin with one. Then more than one
    pair of numbers could be the two ids. An attachment's id is the larger, and as long as those of
    the other uploads. Neither id is as short as a group's number.
    """
    readings = {path: _canvas_readings(name) for path, name in names.items()}
    lengths = {len(str(own[0].attachment)) for own in readings.values() if len(own) == 1}
    signs: list[Callable[[Owner], bool]] = [
        lambda owner: owner.attachment > max(int(owner.id), 99),
        lambda owner: len(str(owner.attachment)) in lengths,
        lambda owner: int(owner.id) > 99,
    ]
    for path, own in readings.items():
        for sign in signs:
            if len(own) > 1:
                own = [owner for owner in own if sign(owner)] or own
        if len(own) > 1:
            raise InputError(
                f"In {path}, Canvas's user id could be {own[0].id} or {own[1].id}. Rename the file "
                "so that only the user's id and the attachment's id stand between underscores."
            )
        readings[path] = own
    return {path: own[0] if own else None for path, own in readings.items()}


def _check_attachments(named: list[Owner]) -> None:
    """Refuse names like hw_12_1_ann.ipynb, which share a number that Canvas never repeats."""
    first: dict[int, str] = {}
    for owner in named:
        other = first.setdefault(owner.attachment, owner.uploaded)
        if owner.platform == CANVAS and Path(other).stem != Path(owner.uploaded).stem:
            raise InputError(
                f"{other} and {owner.uploaded} look like Canvas's names, but have one attachment "
                "id. If they are not from Canvas, rename each file as STUDENT.ipynb."
            )


def _canvas_readings(name: str) -> list[Owner]:
    """List each way to read NAME_[LATE_]USER_ATTACHMENT_FILE. A date is not a pair of ids."""
    if found := ANONYMOUS_NAME.fullmatch(name):
        late, attachment = bool(found["late"]), int(found["attachment"])
        return [Owner(CANVAS, ANONYMOUS + found["id"], "", name, late, attachment)]
    words, readings = DATE.sub("date", name).split("_"), []
    for place in range(1, len(words) - 2):
        before, pair = words[:place], words[place : place + 2]
        if all(re.fullmatch(r"[1-9][0-9]{0,19}", word) for word in pair):
            late = len(before) > 1 and before[-1].upper() == "LATE"
            person = "_".join(before[:-1] if late else before)
            readings.append(Owner(CANVAS, pair[0], person, name, late, int(pair[1])))
            if late:
                return readings[-1:]
        elif readings:
            break
    return readings


def _wrapper(work: list[Entry], declares: Declares) -> str:
    """Find the folders around the whole class. One student's own folder is not one of them."""
    wrapper = ""
    while True:
        paths = [entry.path.removeprefix(wrapper).split("/") for entry in work]
        if len({parts[0] for parts in paths}) != 1 or min(map(len, paths)) == 1:
            return wrapper
        folder, inner = paths[0][0], {parts[1] for parts in paths}
        if _canvas_readings(folder) or all(declares(entry, folder) for entry in work):
            return wrapper
        if not _names_no_one(folder) and not any(map(_canvas_readings, inner)):
            if all(map(_is_the_work, inner)):
                return wrapper
            (student, *more), entry = {_student_name(name) for name in inner}, work[0]
            if not (more or _names_no_one(student) or declares(entry, student)):
                raise InputError(
                    f"In {entry.path}, the student could be {folder} or {student}. Put their "
                    "notebook in a folder of its own as STUDENT.ipynb, and collect that folder."
                )
        wrapper += f"{folder}/"


def _folder_owner(parts: list[str], entry: Entry, declares: Declares) -> Owner | None:
    name = parts[0] if len(parts) > 1 else _student_name(parts[0])
    is_other_file = name == parts[0] and len(parts) == 1
    if ".." in parts or not name or is_other_file:
        return None
    if _is_the_work(name) and not declares(entry, name):
        return None
    return Owner(FOLDER, _safe(name), name)


def _student_name(file: str) -> str:
    return COPY.sub("", re.sub(r"(?i)\.(ipynb.*|zip)$", "", file))


def _is_the_work(name: str) -> bool:
    """Say whether this is a name like week12.zip or audit_2027_01_15.ipynb, with no student id."""
    return bool(WORK.match(name)) and not re.search(r"\d{4}", DATE.sub("", name))


def _names_no_one(name: str) -> bool:
    return _is_the_work(name) or bool(CLASS.fullmatch(name))


def _safe(name: str) -> str:
    """Make a folder's name. Two names that differ only in what is replaced must not share it."""
    safe = re.sub(r"[^\w.@-]+", "-", name).strip(".-")[:60]
    return safe if safe == name else f"{safe or 'student'}-{zlib.crc32(name.encode()):08x}"
