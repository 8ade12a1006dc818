import io
import zipfile
from functools import cache
from itertools import count

import nbformat
import pytest

from calaudit_course.authoring.simulate import submission


@pytest.fixture
def course(new_course):
    return new_course()


@pytest.fixture(scope="session")
def work(blank_course):
    """A simulated student's notebook. Each version of it has another written answer."""

    @cache
    def notebook(student_id, version=1):
        cells = {"q12-statement": f"SIMULATED answer, version {version}."}
        return nbformat.writes(submission(blank_course, student_id, cells)).encode()

    return notebook


@pytest.fixture
def download(tmp_path):
    """A zip of the given files, made on the given day of March."""
    numbers = count()

    def make(files, day=1):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name, (2027, 3, day, 12, 0, 0)), content)
        path = tmp_path / f"download-{next(numbers)}.zip"
        path.write_bytes(packed.getvalue())
        return path

    return make
