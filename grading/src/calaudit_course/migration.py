"""Open a course, and first bring it up to date if an earlier release made it.

Format 1 is from release 0.1.0, and format 2 from 0.2.0. In both, only the gradebook said which
marks count. Each of those marks is now put into its student's record, and no total changes.
"""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from pydantic import TypeAdapter, ValidationError

from calaudit.reading.files import files_under, write

from .cells import cell_name, printed
from .folder import FORMAT, Course, DamagedFile, read_notebook
from .running import records
from .running.gradebook import Row, bring_in_step, class_entries, name_student, rows_of, typed_mark
from .running.records import UNKNOWN, Answer, Record, Stamps
from .running.results import record_of
from .running.saved_marks import STORED, Codes, SavedMark
from .running.template import Template

PRINTED_ID = re.compile(r"Student id: (.*)\nArchive: (variant-\d\d\.csv)")


def open_course(folder: Path) -> Course:
    course = Course.open(folder)
    if _format(course, "course.json") < FORMAT:
        with course.locked():
            _migrate(course)
    return course


def _format(course: Course, name: str) -> int:
    """Give the format of one of the course's files. One that is not there needs making anew."""
    return json.loads((course.root / name).read_bytes())["format"] if course.load(name) else 1


def _migrate(course: Course) -> None:
    """Rewrite each record, and then course.json. If that is cut short, it is simply done again."""
    config = course.root / "nbgrader_config.py"
    write(config, config.read_bytes().replace(b"calaudit.course.layout", b"calaudit_course.course"))
    template, codes, merged = Template(course), Codes.load(course), _merged_marks(course)
    stamps = Stamps(template)
    with course.gradebook() as book:
        entries = class_entries(book)
        for student in course.students():
            record = _old_record(template, stamps, student)
            if record is None:
                continue
            record.points = record.points or template.points
            rows = rows_of(entries[student], template) if student in entries else {}
            for saved in merged:
                if saved.code == codes.of(student) and saved.question in template.points:
                    mark = saved.as_mark(template.points[saved.question], STORED)
                    record.version(saved.question, saved.digest).merge([mark])
            for name in rows.keys() & record.answers.keys():
                _take_row(record, name, rows[name])
            record.store(course, student)
            if rows and record.answers:
                name_student(course, book, student)
                bring_in_step(course, book, student, record, rows)
    course.store("course.json", **(course.load("course.json") or {}))


def _merged_marks(course: Course) -> list[SavedMark]:
    """Read the marks that release 0.2.0 merged from packs, which have the ticks."""
    try:
        stored = (course.load(STORED) or {}).get("marks", [])
        return TypeAdapter(list[SavedMark]).validate_python(stored)
    except ValidationError:
        raise DamagedFile(course.root / STORED, "its marks cannot be read") from None


def _old_record(template: Template, stamps: Stamps, student: str) -> Record | None:
    """Read a record of an earlier format. A damaged one is left, for `grade` to make again."""
    course, name = template.course, f"records/{student}.json"
    with suppress(DamagedFile, KeyError, TypeError):
        if _format(course, name) == 1:
            return _from_format_1(template, stamps, student)
        if _format(course, name) == 2:
            return _from_format_2(course.load(name) or {})
    return None


def _take_row(record: Record, name: str, row: Row) -> None:
    """Give the gradebook's mark to its version. One that waits for Resolve is the earlier one's."""
    boxes, version = row.read(), record.answers[name]
    if boxes.score is None:
        record.earlier.pop(name, None)
    elif boxes.needs_a_look:
        earlier = record.earlier.get(name, UNKNOWN)
        version = record.earlier[name] = UNKNOWN if earlier.digest == version.digest else earlier
    marking = record.marking(name, version)
    if (mark := typed_mark(boxes, marking.counted)) != marking.counted:
        marking.override(mark)
    record.is_in_gradebook = False


def _from_format_2(old: dict[str, Any]) -> Record:
    scores, answers, earlier = old.pop("scores"), old.pop("answers"), old.pop("earlier")
    record = Record(**old)
    record.answers = {name: Answer(**own, auto_score=scores[name]) for name, own in answers.items()}
    for name, own in earlier.items():
        record.earlier[name] = Answer(own["text"], own["attachments"], own["archive"])
    return record


def _from_format_1(template: Template, stamps: Stamps, student: str) -> Record:
    """Make a record from the graded notebook. What was current stays current."""
    course = template.course
    old, data = course.load(f"records/{student}.json") or {}, records.upload(course, student)
    stamp = upload = ""
    if old.get("stamp") == _old_stamp(course, template, student, data):
        stamp, upload = stamps.of(student, data), records.sha256(data)
    path = course.autograded(student)
    if not path.is_file():
        failure = old.get("failure")
        return Record(stamp if failure else "", failure=failure, reason=old.get("reason", ""))
    notebook = read_notebook(path)
    said = "".join(printed(cell) for cell in notebook.cells if cell_name(cell) == "declared-id")
    ids = [[student_id[:80], archive] for student_id, archive in PRINTED_ID.findall(said)]
    notebook.metadata["calaudit"] = {"declared": ids[:1]}
    write(path, nbformat.writes(notebook))
    return record_of(notebook, stamp, upload)


def _old_stamp(course: Course, template: Template, student: str, data: bytes | None) -> str:
    settings = [template.notebook, "0.1.0", course.config.Run]
    stamp = hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode())
    for name, path in files_under(course.source()).items():
        if not name.endswith(".ipynb"):
            stamp.update(name.encode() + path.read_bytes())
    stamp.update((data or b"") + records.hand_in_time(course, student))
    return stamp.hexdigest()
