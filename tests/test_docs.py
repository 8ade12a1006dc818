"""The manual's examples run, and its links and lists are whole."""

import re
import shlex
import shutil
from dataclasses import fields

import pytest
from support import ROOT

import calaudit
from calaudit_course.running.failures import REASONS

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "grading/guide.md"]
TEXT = {page.name: page.read_text(encoding="utf-8") for page in PAGES}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, cli, tmp_path, monkeypatch):
    for folder in ("labs", "archives"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", TEXT[page.name], re.M | re.S):
        if kind == "python":
            exec(block, {})
        for line in block.splitlines():
            if kind == "console" and line.startswith("$ calaudit "):
                said = " ".join(cli(*shlex.split(line)[2:]).split())
            elif kind == "console":
                assert " ".join(line.split()) in said
            elif kind == "sh" and (found := re.search(r"(?:^|uv run |&& )calaudit (.*)", line)):
                assert "Usage:" in cli(*shlex.split(found[1], comments=True), "--help")
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", TEXT[page.name]):
        assert (page.parent / link).exists(), link


def test_every_option_and_status_is_listed():
    assert all(f"`{item.name}`" in TEXT["files.md"] for item in fields(calaudit.AuditPlan))
    assert all(f"`{status}`" in TEXT["grading.md"] for status in REASONS)
