"""What each student has handed in. A notebook that is replaced is kept in replaced/."""

import re
from dataclasses import asdict, dataclass, field
from enum import IntEnum
from typing import Any

from calaudit.lab.student import id_key
from calaudit.reading.files import write

from ..folder import Course
from ..running import records
from ..running.failures import FailedRun
from ..running.template import Template, parse_upload
from .owners import CANVAS, FOLDER, moodle_owner

STUDENT_ID = re.compile(r"""^STUDENT_ID *= *["']?([^"'#\n]*)""", re.MULTILINE)


@dataclass
class Upload:
    """One student's record in uploads.json."""

    name: str
    platform: str
    user: str  # The platform's id. The course's own differs if the student was first anonymous.
    uploaded: str = ""  # The platform's name for their latest upload, which feedback must follow.
    latest: int = 0  # Canvas's number for that upload.
    file: str = ""  # The notebook that was taken, which the next four describe.
    attachment: int = 0
    late: bool = False
    sha256: str = ""
    modified: list[int] = field(default_factory=list)
    seen: list[str] = field(default_factory=list)  # The fingerprint of each notebook so far.
    too_large: bool = False
    notes: list[str] = field(default_factory=list)


def load_uploads(course: Course) -> dict[str, Upload]:
    return {
        student: Upload(**_origin(student, stored) | stored)
        for student, stored in course.uploads().items()
    }


def store_uploads(course: Course, uploads: dict[str, Upload]) -> None:
    course.store("uploads.json", students={name: asdict(own) for name, own in uploads.items()})


def _origin(student: str, stored: dict[str, Any]) -> dict[str, Any]:
    """Work out the platform of a record from release 0.1.0, which has only its file's name."""
    if stored["attachment"]:
        ids = f"_{stored['attachment']}_"
        uploaded = next((part for part in stored["file"].split("/") if ids in part), "")
        latest = stored["attachment"]
        return {"platform": CANVAS, "user": student, "uploaded": uploaded, "latest": latest}
    if owner := moodle_owner(stored["file"]):
        return {"platform": owner.platform, "user": student, "uploaded": owner.uploaded}
    return {"platform": FOLDER, "user": student}


class Worth(IntEnum):
    """What a file is, from the least use to the most. The names are used in messages."""

    NO_NOTEBOOK = 0
    ANOTHER_NOTEBOOK = 1
    AN_UNANSWERED_LAB = 2
    AN_UNREADABLE_FILE = 3
    A_WORKED_LAB = 4

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class Contents:
    worth: Worth
    declared_id: str = ""


def contents(data: bytes | None, template: Template) -> Contents:
    if data is None:
        return Contents(Worth.NO_NOTEBOOK)
    try:
        cells = template.recognise(parse_upload(data))
    except FailedRun as failure:
        is_other = failure.status == "not-the-lab"
        return Contents(Worth.ANOTHER_NOTEBOOK if is_other else Worth.AN_UNREADABLE_FILE)
    declared = STUDENT_ID.findall("\n".join(cell.source for cell in cells)) or [""]
    blank = all(template.is_untouched(cell) or cell.name == "student-id" for cell in cells)
    worth = Worth.AN_UNANSWERED_LAB if blank else Worth.A_WORKED_LAB
    return Contents(worth, id_key(declared[-1]).strip("."))


def held(course: Course, student: str, template: Template) -> Worth:
    """Say what the course has from a student now, however it came there."""
    return contents(records.upload(course, student), template).worth


def fingerprint(data: bytes) -> str:
    return records.sha256(data)[:12]


def was_replaced(course: Course, student: str, data: bytes) -> bool:
    return (course.root / "replaced" / student / f"{fingerprint(data)}.ipynb").is_file()


def place(course: Course, student: str, data: bytes) -> None:
    path = course.submitted(student)
    if path.is_file() and (old := path.read_bytes()) != data:
        write(course.root / "replaced" / student / f"{fingerprint(old)}.ipynb", old)
    write(path, data)
