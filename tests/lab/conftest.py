import re

import pytest
from playwright.sync_api import expect
from support import serving

from calaudit.lab import student
from calaudit.lab.kit import copy_kit
from calaudit.reading.files import write

SAVING = "lab/user-settings/@jupyterlab/docmanager-extension/plugin.jupyterlab-settings"


@pytest.fixture
def kit(tmp_path):
    copy_kit(tmp_path / "kit")
    return tmp_path / "kit"


@pytest.fixture
def run_all(page, kit, tmp_path, monkeypatch):
    write(tmp_path / "home" / SAVING, '{"autosave": false}')  # It could catch a reader midway.
    with serving(["lab", kit], tmp_path / "home", monkeypatch) as address:

        def run(name):
            """Return only when the last cell has run, so that no test races the kernel."""
            page.goto(f"{address}/lab/tree/{name}?token=test")
            expect(page.get_by_text("| Idle")).to_be_visible(timeout=180_000)
            page.get_by_role("menuitem", name="Run", exact=True).click()
            page.get_by_text("Run All Cells", exact=True).click()
            last_prompt = page.locator(".jp-CodeCell .jp-InputPrompt").last
            expect(last_prompt).to_have_text(re.compile(r"\d"), timeout=300_000)

        yield run


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The notebook's folder, empty: the archives then come from the package."""
    (tmp_path / "notebook").mkdir()
    monkeypatch.setattr(student, "HOME", tmp_path / "notebook")
    return student.HOME
