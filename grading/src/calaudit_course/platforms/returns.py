"""The whole class's feedback as one zip, under the names that Canvas or Moodle expects."""

import re
from dataclasses import dataclass

from ..authoring.wheel import zipped
from ..folder import Course
from ..review.standing import BLANK, Standings
from .owners import ANONYMOUS, CANVAS, FOLDER, MOODLE
from .uploads import Upload


@dataclass(frozen=True)
class Returns:
    files: dict[str, bytes]  # One for each student, by its name in the zip.
    left: list[str]  # A line on each student whose feedback is not in the zip.

    @property
    def content(self) -> bytes:
        return zipped(self.files)


def feedback_zip(
    course: Course, found: Standings, uploads: dict[str, Upload], notebooks: dict[str, bytes]
) -> Returns:
    """Choose each student's file: their page in the course, or their entry in `notebooks`."""
    has_platform = any(upload.platform != FOLDER for upload in uploads.values())
    files, left = {}, []
    for own in found.students:
        student, upload = own.student, uploads.get(own.student)
        page = course.feedback(student)
        if own.total is None and not (own.reason or own.status == BLANK):
            left.append(f"{student}: {own.status}")  # It would show a mark that is not final.
        elif not has_platform:
            files[f"{student}.html"] = page.read_bytes()
        elif not upload or upload.platform == FOLDER:
            left.append(f"{student}: did not hand in on the platform. Send them {page}")
        elif upload.platform == MOODLE and not upload.user.isdigit():
            left.append(f"{upload.name}: Moodle takes no feedback for it by zip. Send them {page}")
        elif upload.platform == MOODLE:
            files[_moodle_name(upload)] = page.read_bytes()
        # Canvas shows a returned file under the name of the upload, so it must be of that kind.
        elif upload.platform == CANVAS and ".ipynb" in upload.uploaded.lower():
            files[_canvas_name(upload)] = notebooks[student]
        elif upload.uploaded.lower().endswith(".zip"):
            files[_canvas_name(upload)] = zipped({"feedback.html": page.read_bytes()})
        else:
            left.append(f"{student}: their latest upload is not a notebook. Send them {page}")
    return Returns(files, left)


def _moodle_name(upload: Upload) -> str:
    """Name a page for Moodle, which splits at underscores. Before 4.1 it needs the last one."""
    name = upload.name.replace("_", " ")
    return f"{name}_{upload.user}_assignsubmission_file_/feedback.html"


def _canvas_name(upload: Upload) -> str:
    """Name a file as it was downloaded, unless Canvas would misread that.

    It takes the first two numbers between underscores for the ids, and ignores a file whose last
    word starts with "link".
    """
    name = re.sub(r"_(link[^_]*)$", r"_feedback-\1", upload.uploaded)
    if upload.user.startswith(ANONYMOUS) or not any(map(str.isdigit, upload.name.split("_"))):
        return name
    return "group" + upload.name.replace("_", "") + name.removeprefix(upload.name)
