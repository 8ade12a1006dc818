"""The zip that students download: the released files, the course's wheel and a README."""

import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from calaudit.errors import InputError
from calaudit.reading.files import write

from ..folder import ASSIGNMENT, Course
from .wheel import Wheel, installed_wheel, unzipped, zipped

BUNDLE = "week12-student-bundle.zip"
SPARE = f"backup/{BUNDLE}"  # The bundle itself is often moved away, to be uploaded.


@dataclass(frozen=True)
class Software:
    """What a bundle keeps for the life of its course: the wheel, and how to install it."""

    wheel: Wheel
    readme: bytes


def new_software() -> Software:
    """Make the software of a new course, from the calaudit that is installed."""
    wheel = installed_wheel()
    readme = Path(__file__).with_name("bundle-readme.md").read_text(encoding="utf-8")
    return Software(wheel, readme.format(wheel=wheel.name).encode())


def kept_software(course: Course) -> Software:
    """Read the software back from a course's bundle, or else from its spare copy."""
    for path in (course.root / BUNDLE, course.root / SPARE):
        try:
            files = unzipped(path.read_bytes())
            (name,) = (
                name
                for name in files
                if name.startswith(f"{ASSIGNMENT}/calaudit-") and name.endswith(".whl")
            )
            return Software(Wheel(Path(name).name, files[name]), files[f"{ASSIGNMENT}/README.md"])
        except (FileNotFoundError, zipfile.BadZipFile, zlib.error, ValueError, KeyError):
            continue
    raise InputError(
        f"{course.root / BUNDLE} is missing or damaged. It holds the code that your students have, "
        "which the course is graded with. Put it back: the copy that you gave them will do."
    )


def course_wheel(course: Course) -> Wheel:
    """Return the wheel that this course's students have."""
    return kept_software(course).wheel


def write_bundle(course: Course, software: Software, kit: dict[str, bytes]) -> Path:
    """Zip the files of a student's folder with the software, and keep a spare copy."""
    wheel = software.wheel.carrying(kit)
    files = kit | {wheel.name: wheel.content, "README.md": software.readme}
    content = zipped({f"{ASSIGNMENT}/{name}": files[name] for name in sorted(files)})
    for name in (BUNDLE, SPARE):
        write(course.root / name, content)
    return course.root / BUNDLE
