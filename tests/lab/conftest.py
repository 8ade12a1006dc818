import pytest
from playwright.sync_api import expect
from support import serving

from calaudit.lab import student
from calaudit.lab.kit import copy_kit


@pytest.fixture
def kit(tmp_path):
    copy_kit(tmp_path / "kit")
    return tmp_path / "kit"


@pytest.fixture
def run_all(page, kit, tmp_path, monkeypatch):
    with serving(["lab", kit], tmp_path / "home", monkeypatch) as address:

        def run(name):
            page.goto(f"{address}/lab/tree/{name}?token=test")
            expect(page.get_by_text("| Idle")).to_be_visible()
            page.get_by_role("menuitem", name="Run", exact=True).click()
            page.get_by_text("Run All Cells", exact=True).click()

        yield run


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The notebook's folder, empty: the archives then come from the package."""
    (tmp_path / "notebook").mkdir()
    monkeypatch.setattr(student, "HOME", tmp_path / "notebook")
    monkeypatch.setattr(student, "last_opened", {})
    return student.HOME
